import shutil
import struct

import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

import chamfer_eval as ce
from benchmarks.commands import TNT_GT, TNT_LOG, TNT_PRED
from benchmarks.make_workloads import carry, write_log
from chamfer_eval.datasets.tnt import Prism
from chamfer_eval.io.trajectories import read_centres
from tests.shapes import SQUARE, blob, similarity, voxel_means

# The lowest and highest of four unseeded runs of the official toolbox at 3c2c212, on Open3D 0.20.
REFERENCE = {"precision": (0.9096, 0.9109), "recall": (0.9510, 0.9520), "fscore": (0.9298, 0.9310)}
QUICK = {"metrics": "precision,recall,fscore", "floor": False}


@pytest.fixture(scope="module")
def official(workloads):
    return ce.evaluate(workloads / TNT_PRED, workloads / TNT_GT, "tnt", trajectory=workloads / TNT_LOG)


@pytest.fixture(scope="module")
def placed(official, workloads):
    """The prediction in the scan's frame."""
    return carry(ce.load(workloads / TNT_PRED).points, np.array(official.transform))


@pytest.fixture
def centres(workloads):
    return read_centres(workloads / TNT_LOG)


def start(workloads, trajectory, gt=None):
    """Only the cameras' fit."""
    options = QUICK | {"align": "none", "set": {"start.rounds": 500}, "trajectory": trajectory}
    return ce.evaluate(workloads / TNT_PRED, gt or workloads / TNT_GT, "tnt", **options)


def test_scores_match_the_official_toolbox(official):
    for name, span in REFERENCE.items():
        assert official.metrics[name] == pytest.approx(np.mean(span), abs=0.003)
    assert (official.fidelity, official.scene, official.unit) == ("verified", "Ignatius", "m")
    assert [step.id for step in official.steps if step.fit] == ["start", "icp-1", "icp-2", "icp-3"]


def test_the_signature_is_that_of_every_scene_and_tau_only_adds(official, placed, workloads, tmp_path):
    for file in (workloads / TNT_GT).parent.iterdir():
        shutil.copy(file, tmp_path / file.name.replace("Ignatius", "Truck"))
    truck = ce.evaluate(placed, tmp_path / "Truck.ply", "tnt", transform=np.eye(4), tau=0.02)
    assert "|tau:scene|" in official.signature
    assert (truck.signature, truck.fidelity) == (official.signature, "verified")
    assert (truck.profile["measure"]["tau"], truck.steps[-4].fit.limit) == (0.005, 0.01)
    assert truck.metrics["fscore@0.02"] > truck.metrics["fscore"]


@pytest.mark.parametrize("frame", ["scan's own", "official COLMAP"])
def test_without_cameras_the_two_known_frames_are_tried(frame, official, placed, workloads):
    to_scan = np.loadtxt(workloads / "tnt/Ignatius/Ignatius_trans.txt") if "COLMAP" in frame else np.eye(4)
    result = ce.evaluate(carry(placed, np.linalg.inv(to_scan)), workloads / TNT_GT, "tnt", **QUICK)
    assert frame in result.steps[2].fit.note
    assert result.metrics["fscore"] == pytest.approx(official.metrics["fscore"], abs=0.005)


def test_a_frame_that_is_neither_is_refused(workloads):
    with pytest.raises(ce.InputError, match=r"(?s)in neither.*--trajectory"):
        ce.evaluate(workloads / TNT_PRED, workloads / TNT_GT, "tnt")


def test_the_official_cameras_on_a_prediction_of_another_frame_are_refused(workloads):
    log = workloads / "tnt/Ignatius/Ignatius_COLMAP_SfM.log"
    with pytest.raises(ce.InputError, match=r"Ignatius_COLMAP_SfM.log"):
        ce.evaluate(workloads / TNT_PRED, workloads / TNT_GT, "tnt", trajectory=log, set={"start.rounds": 100})


@pytest.mark.parametrize("fault", ["noise", "a fifth of it", "floaters"])
def test_a_poor_reconstruction_in_the_right_frame_gets_its_score(fault, placed, workloads, rng):
    pred = {
        "noise": placed[::4] + rng.normal(0, 0.02, placed[::4].shape),
        "a fifth of it": placed[placed[:, 0] > 0.09],
        "floaters": np.vstack([placed[::8], rng.uniform(-0.2, 0.2, (20_000, 3))]),
    }[fault]
    assert 0 < ce.evaluate(pred, workloads / TNT_GT, "tnt", **QUICK).metrics["fscore"] < 0.7


def write_colmap(folder, centres, numbers, binary):
    folder.mkdir(parents=True)
    records, lines = [struct.pack("<Q", len(numbers))], ["# Image list"]
    for number in numbers:
        turn = Rotation.from_rotvec([number, 1, 2])
        pose, name = [*np.roll(turn.as_quat(), 1), *-turn.apply(centres[number - 1])], f"{number:06}.jpg"
        records += [struct.pack("<I7dI", 9, *pose, 1), name.encode(), struct.pack("<BQddq", 0, 1, 0.5, 0.5, -1)]
        lines += [f"9 {' '.join(map(str, pose))} 1 {name}", "0.5 0.5 -1" * (number % 2)]
    (folder / f"images.{'bin' if binary else 'txt'}").write_bytes(
        b"".join(records) if binary else "\n".join(lines).encode()
    )


@pytest.mark.parametrize("binary", [False, True])
def test_a_colmap_model_gives_the_logs_transform(binary, centres, workloads, tmp_path, rng):
    write_colmap(tmp_path / "sparse/0", centres, rng.permutation(len(centres)) + 1, binary)
    assert np.allclose(start(workloads, tmp_path).transform, start(workloads, workloads / TNT_LOG).transform)


def test_images_that_colmap_did_not_register_shift_no_others(centres, workloads, tmp_path):
    write_colmap(tmp_path / "model", centres, [n for n in range(1, 264) if n not in (1, 50, 51)], binary=True)
    assert start(workloads, tmp_path / "model").steps[2].fit.fitness > 0.93


def test_a_cut_colmap_model_is_refused(centres, workloads, tmp_path):
    write_colmap(tmp_path / "model", centres, range(1, 264), binary=True)
    file = tmp_path / "model/images.bin"
    file.write_bytes(file.read_bytes()[:-5])
    with pytest.raises(ce.InputError, match="is cut"):
        start(workloads, file)


def test_a_whole_videos_poses_go_through_the_mapping_file(centres, workloads, tmp_path, rng):
    scene = shutil.copytree((workloads / TNT_GT).parent, tmp_path / "Ignatius")
    (scene / "Ignatius_mapping_reference.txt").write_text(
        "263\n2630\n" + "".join(f"{i} {10 * i + 1}\n" for i in range(263))
    )
    poses = rng.normal(size=(2630, 4, 4))
    poses[::10, :3, 3] = centres
    np.save(tmp_path / "poses.npy", poses)
    assert (
        start(workloads, tmp_path / "poses.npy", scene / "Ignatius.ply").transform
        == start(workloads, workloads / TNT_LOG).transform
    )


@pytest.mark.parametrize(
    ("fault", "message"), [("short", "pose for 200 images"), ("shuffled", "cameras fit"), ("named", "names Truck")]
)
def test_another_scenes_trajectory_is_refused(fault, message, centres, workloads, tmp_path, rng):
    log = tmp_path / ("Truck.log" if fault == "named" else "poses.log")
    write_log(log, {"short": centres[:200], "shuffled": rng.permutation(centres), "named": centres}[fault])
    with pytest.raises(ce.ChamferEvalError, match=message):
        start(workloads, log)


def test_absent_companions_and_mixed_scenes_stop_the_run(workloads, tmp_path):
    with pytest.raises(ce.InputError, match=r"Barn.json was not found"):
        ce.evaluate("a.ply", tmp_path / "Barn.ply", "tnt")
    with pytest.raises(ce.UsageError, match="names the scene Barn"):
        ce.evaluate("barn/mesh.ply", workloads / TNT_GT, "tnt")


def test_other_data_gets_voxels_and_the_fscore(rng):
    pred, gt = blob(30_000, rng) * 1.01, blob(30_000, rng)
    with pytest.raises(ce.UsageError, match="--tau X"):
        ce.evaluate(pred, gt, "tnt")
    result, (pred, gt) = ce.evaluate(pred, gt, "tnt", tau=0.015), (voxel_means(side, 0.0075) for side in (pred, gt))
    assert result.metrics["precision"] == np.mean(cKDTree(gt).query(pred)[0] < 0.015)
    assert result.metrics["recall"] == np.mean(cKDTree(pred).query(gt)[0] < 0.015)
    assert "no benchmark scene" in result.title
    assert "crop:none" in result.signature


def test_2dgs_scores_merged_vertices_and_centroids():
    soup = np.vstack([SQUARE[0][SQUARE[1].ravel()], [[9, 9, 9]]]), np.arange(6).reshape(2, 3)
    result = ce.evaluate(soup, [*SQUARE[0], [2 / 3, 1 / 3, 0], [1 / 3, 2 / 3, 0]], "tnt-2dgs", tau=0.01)
    assert (result.steps[3].pred.points, result.metrics["hausdorff"]) == (6, pytest.approx(0))


def test_the_crops_far_sides_are_inside_and_its_near_sides_outside():
    prism = Prism("SelectionPolygonVolume", "Z", 0, 1, SQUARE[0].tolist())
    points = np.array([[1, 0.5, 0], [0.5, 1, 1], [0, 0.5, 0.5], [0.5, 0, 0.5], [0.5, 0.5, 1.1]])
    assert prism.contains(points).tolist() == [True, True, False, False, False]


def test_a_transform_stands_in_for_the_cameras(official, workloads):
    rough = similarity(1, (0.01, 0, 0)) @ official.transform
    result = ce.evaluate(workloads / TNT_PRED, workloads / TNT_GT, "tnt", transform=rough, **QUICK)
    assert result.metrics["fscore"] == pytest.approx(official.metrics["fscore"], abs=0.005)

"""What is particular to each of the other benchmarks, on cases that can be worked by hand."""

import json
from itertools import product

import numpy as np
import pytest

import chamfer_eval as ce
from benchmarks.make_workloads import Blob, carry, write_ply
from chamfer_eval import spatial
from chamfer_eval.profile import builtin_names
from tests.batches import make_folders, saved, write
from tests.shapes import ROOT, SQUARE, blob, box, similarity

P = np.array([[0, 0, 0], [1, 0, 0], [1, 0.5, 0], [4, 4, 0]])
G = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0.0]])


def project(folder, *scans):
    meshes = ""
    for number, (points, pose) in enumerate(scans):
        write_ply(folder / f"{number}.ply", np.array(points, float))
        meshes += (
            f'<MLMesh filename="{number}.ply"><MLMatrix44>{" ".join(map(str, pose.ravel()))}</MLMatrix44></MLMesh>'
        )
    (folder / "scans.mlp").write_text(f"<MeshLabProject><MeshGroup>{meshes}</MeshGroup></MeshLabProject>")
    return folder / "scans.mlp"


def test_the_manual_lists_every_profile():
    page = (ROOT / "docs/benchmarks.md").read_text(encoding="utf-8")
    assert [name for name in builtin_names() if f"`{name}`" not in page] == []


def test_the_table_shows_the_papers_row_and_the_result_stays_unmultiplied(shell, tmp_path):
    for name, shift in (("pred", 0.004), ("gt", 0)):
        write(tmp_path / name / "chair/a.npy", box()[0] + [1, 1, 1 + shift])
    pair = tmp_path / "pred/chair/a.npy", tmp_path / "gt/chair/a.npy"
    row = ["as", "published", "1.000", "4.000", "0.03200"]
    table = shell(*pair, "--profile", "pcn", "--json", tmp_path / "one.json")[1]
    assert "CD-L1 x1000" in table
    assert row in map(str.split, table.splitlines())
    assert json.loads((tmp_path / "one.json").read_text())["metrics"]["chamfer_l1"] == pytest.approx(0.004)
    table = shell("batch", tmp_path / "pred", tmp_path / "gt", "--profile", "pcn", "--out", tmp_path / "run")[1]
    assert row in map(str.split, table.splitlines())
    assert "| run | 4.00 | 4.00 |" in shell("compare", tmp_path / "run", "--format", "markdown")[1]


def test_fans_scores_are_sums():
    assert ce.evaluate(P, G, "psgn").metrics["chamfer_fan"] == pytest.approx(23.5)
    assert ce.evaluate(P[1:], G, "psgn").metrics["emd_fan"] == pytest.approx(3 * 1.863390, abs=1e-5)


def test_pointrs_padding_counts_for_the_fscore_but_not_for_chamfer():
    gt = box([1] * 3, [2] * 3)[0]
    scores = ce.evaluate(np.vstack([gt, [[0, 0, 0], [1, -2, 1]]]), gt, "pcn").metrics
    assert (scores["chamfer_l1"], scores["precision@0.01"]) == (0, 0.8)


def test_shapenet55_brings_only_the_ground_truth_to_its_unit_sphere(rng):
    gt = 7 * blob(900, rng) + 3
    pred = (gt - gt.mean(axis=0)) / np.linalg.norm(gt - gt.mean(axis=0), axis=1).max()
    assert ce.evaluate(pred, gt, "shapenet55").metrics["hausdorff"] < 1e-14


def test_deepsdf_needs_its_parameters(tmp_path, rng):
    gt, offset = blob(3000, rng) / 3 + 0.1, np.full(3, -0.1)
    write(file := tmp_path / "SurfaceSamples/a.npy", gt)
    np.savez(tmp_path / "a.npz", offset=offset, scale=[2.5])
    with pytest.raises(ce.InputError, match="NormalizationParameters"):
        ce.evaluate((gt + offset) * 2.5, file, "deepsdf")
    with pytest.raises(ce.InputError, match="--transform"):
        ce.evaluate((gt + offset) * 2.5, gt, "deepsdf")
    assert ce.evaluate((gt + offset) * 2.5, file, "deepsdf", transform=tmp_path / "a.npz").metrics["hausdorff"] < 1e-15


def test_middlebury_aligns_then_measures_vertices_to_triangles(rng):
    vertices, faces = Blob.random(50.0, rng).mesh(2)
    scores = ce.evaluate((carry(vertices, similarity(2, (1, -1, 2))), faces), (vertices, faces), "middlebury").metrics
    assert (scores["accuracy_p90"], scores["recall"]) == (pytest.approx(0, abs=1e-3), 1)


def test_a_wrong_unit_gets_a_warning(rng):
    assert "meant for 1 to 100 m" in ce.evaluate(*[4000 * blob(200, rng)] * 2, "scannet").warnings[0]


def test_a_frustum_keeps_the_faces_with_a_vertex_in_view(tmp_path):
    vertices = np.array([[0.0, 0, 2], [9, 0, 2], [9, 9, 2], [0, 9, 2], [0, 0, -2]])
    mesh = vertices, [[0, 1, 2], [1, 2, 3], [4, 1, 3]]
    np.savetxt(tmp_path / "traj.txt", np.eye(4).reshape(1, 16))
    options = {"samples": 100, "distance": "surface", "align": "none"}
    culled = ce.evaluate(mesh, (vertices, mesh[1][:1]), "replica", trajectory=tmp_path / "traj.txt", **options)
    assert culled.metrics["hausdorff"] == 0
    assert "cull:frustum" in culled.signature
    assert "cull:none" in ce.evaluate(mesh, mesh, "replica", **options).signature
    np.savetxt(tmp_path / "traj.txt", np.ones((1, 15)))
    with pytest.raises(ce.InputError, match="rigid poses"):
        ce.evaluate(mesh, mesh, "replica", trajectory=tmp_path / "traj.txt")


def test_lidar_drops_far_points_from_precision_too_and_clamps_completeness():
    gt = [[0, 0, 0], [3, 0, 0], [9, 0, 0]]
    pred = [[0, 0, 0.01], [3.1, 0, 0], [6, 0, 0], [0, 0, 0.03]]  # the last is outside the box
    scores = ce.evaluate(pred, gt, "lidar", set={"wrong_frame": "hint"}).metrics
    expected = {"accuracy": 0.055, "completeness": 0.61 / 3, "precision": 1 / 2, "recall": 1 / 3}
    expected["chamfer_rms"] = ((0.0101 / 2 + 0.2601 / 3) / 2) ** 0.5
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_eth3d_counts_only_what_a_beam_has_observed(tmp_path):
    pose = similarity(30, (1, 2, 3))
    gt = project(tmp_path, ([[2, 0, 0], [0, 2, 0], [0, 0, 2]], pose))
    accurate, in_front, behind, beside = [2.01, 0, 0], [0, 1, 0], [0, 3, 0], [0.015, 0, 2]
    pred = carry(np.array([accurate, accurate, in_front, behind, beside]), pose)
    result = ce.evaluate(pred, gt, "eth3d", set={"wrong_frame": "hint"})
    assert list(result.metrics.values())[:3] == pytest.approx([4 / 7, 1 / 2, 2 / 3])
    assert ce.evaluate(pred, ce.load(gt).points, metrics="eth3d_accuracy@0.02").metrics == {"eth3d_accuracy@0.02": None}
    (tmp_path / "0.ply").unlink()
    with pytest.raises(ce.InputError, match=r"0\.ply: cannot be read"):
        ce.load(gt)


def test_beams_agree_with_brute_force(rng):
    scan, queries, (radius, slope) = blob(3000, rng), rng.normal(size=(800, 3)) * rng.random((800, 1)), (0.02, 0.01)
    squares, passed = np.full(800, np.inf), np.zeros(800, bool)
    spatial.follow_beams(queries.T.copy(), scan, np.zeros(3), (radius, slope), squares, passed)
    ranges, reach = np.linalg.norm(scan, axis=1), np.linalg.norm(queries, axis=1)[:, None]
    along = queries @ (scan / ranges[:, None]).T
    covers = (along >= 0) & (reach**2 - along**2 <= (radius + slope * reach) ** 2)
    assert squares == pytest.approx(np.where(covers, ((queries[:, None] - scan) ** 2).sum(axis=2), np.inf).min(axis=1))
    assert (passed == (covers & (along < ranges)).any(axis=1)).all()


@pytest.fixture
def maps(rng):
    gt, valid = blob(2 * 20 * 30, rng).reshape(2, 20, 30, 3), rng.random((2, 20, 30)) < 0.8
    pred = carry(gt, similarity(70, (1, 2, 3), 0.3)) + 9 * ~valid[..., None]
    return pred, gt * valid[..., None], valid


def test_a_point_maps_mask_may_come_in_any_usual_way(maps, tmp_path):
    pred, gt, valid = maps
    np.savez(tmp_path / "gt.npz", pts3d=gt, valid_mask=valid)
    np.save(tmp_path / "mask.npy", valid[..., None] * np.uint8(255))
    for truth, mask in [
        (tmp_path / "gt.npz", None),
        (gt, tmp_path / "mask.npy"),
        (gt.reshape(-1, 3), valid),
        (np.where(valid[..., None], gt, np.nan), None),
    ]:
        result = ce.evaluate(pred[None], truth, "pointmap", masks=mask)
        assert (result.steps[-1].gt.points, result.metrics["hausdorff"]) == (valid.sum(), pytest.approx(0, abs=1e-12))


def test_a_predictions_missing_pixels_cost_completeness(maps):
    pred, gt, valid = maps
    pred[0] = np.nan
    result = ce.evaluate(pred, gt, "pointmap", masks=valid)
    assert result.metrics["accuracy"] < 1e-12 < 0.01 < result.metrics["completeness"]


def test_point_maps_that_cannot_be_paired_or_masked_are_refused(maps, rng):
    pred, gt, valid = maps
    for first, mask, cause in [
        (pred, None, "and no mask"),
        (pred.swapaxes(1, 2), valid, "cannot be paired"),
        (pred, valid.swapaxes(1, 2), "mask of shape"),
        (pred, rng.random(valid.shape), "more than two values"),
    ]:
        with pytest.raises(ce.InputError, match=cause):
            ce.evaluate(first, gt, "pointmap", masks=mask)


def test_image_to_3d_forgives_pose_and_size(rng):
    vertices, faces = Blob.random(3.0, rng).mesh(0.2)
    pred = carry(vertices, similarity(130, (5, 0, 1), 40)), faces
    result = ce.evaluate(pred, (vertices, faces), "image-to-3d", samples=20_000)
    assert result.metrics["chamfer_l1"] == pytest.approx(result.floor["chamfer_l1"], rel=0.05)
    assert (result.gt_edge, result.unit) == (pytest.approx(1), "edge")


def test_class_lists_name_the_split(shell, tmp_path):
    for kind, item in product("ab", "123"):
        (folder := tmp_path / "gt" / kind / item).mkdir(parents=True)
        np.savez(folder / "pointcloud.npz", points=SQUARE[0])
        np.savez(folder / "points.npz", points=SQUARE[0], occupancies=np.ones(4, bool))
        (folder.parent / "test.lst").write_text("1\n2\n")
    write(tmp_path / "pred/a/1.npy", SQUARE[0])
    pairs = shell("batch", tmp_path / "pred", tmp_path / "gt", "--profile", "occnet", "--dry-run")[1]
    assert [line.split()[0] for line in pairs.splitlines()] == ["a/1", "a/2", "b/1", "b/2"]


def test_shapenet55s_flat_names_give_the_classes(shell, tmp_path):
    folders = make_folders(tmp_path, {"02691156-a": 1, "02691156-b": 1, "03001627-c": 4})
    (split := tmp_path / "test.txt").write_text("02691156-a.npy\n02691156-b.npy\n03001627-c.npy\n")
    shell("batch", *folders, "--set", "report.mean_by=class", "--split", split, "--out", tmp_path / "run")
    assert saved(tmp_path / "run")["summary"]["metrics"]["chamfer_l1"] == 2.5


def test_an_alignment_waits_for_a_normalisation_of_one_side(rng):
    gt = 7 * blob(2000, rng) + 3
    pred = (gt - gt.mean(axis=0)) / np.linalg.norm(gt - gt.mean(axis=0), axis=1).max()
    assert ce.evaluate(pred + 0.01, gt, "shapenet55", align="icp-scale").metrics["hausdorff"] < 1e-3


def test_a_trajectory_that_was_found_is_in_the_digest_but_not_in_the_saved_profile(tmp_path):
    write_ply(gt := tmp_path / "room_mesh.ply", *box([-1, -1, 4], [1, 1, 6]))
    (tmp_path / "room").mkdir()
    results = []
    for shift in (0, 0.1):
        np.savetxt(tmp_path / "room/traj.txt", similarity(0, (shift, 0, 0)).reshape(1, 16))
        results.append(ce.evaluate(gt, gt, "replica", samples=100))
    assert results[0].inputs["gt"].digest != results[1].inputs["gt"].digest
    assert "cull:frustum" in results[0].signature
    assert "traj.txt" not in json.dumps(results[0].profile)


def test_a_hopeless_point_map_still_gets_its_score(maps, rng):
    _, gt, valid = maps
    result = ce.evaluate(rng.random(gt.shape), gt, "pointmap", masks=valid)
    assert result.metrics["accuracy"] > 0.3
    assert "moves nothing" in result.warnings[0]


def test_a_loaded_cloud_serves_as_a_point_map(rng):
    points = blob(300, rng)
    assert ce.evaluate(ce.Geometry(2 * points), points, "pointmap").metrics["hausdorff"] < 1e-12


def test_a_step_that_would_undo_the_sampling_is_refused():
    profile = {"steps": [{"step": "sample", "count": 10}, {"step": "merge-vertices"}]}
    with pytest.raises(ce.ProfileError, match="would undo that"):
        ce.evaluate(box(), box(), profile)


def test_a_cropped_contour_keeps_its_whole_segments():
    profile = {"inputs": "outlines", "steps": [{"step": "crop-box"}]}
    pred, gt = [np.array([[9, 9], [0, 0], [0, 1], [1, 1]])], [SQUARE[0][:, :2]]
    assert ce.evaluate(pred, gt, profile, distance="surface").metrics["hausdorff"] == 1

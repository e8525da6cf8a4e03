import shutil

import numpy as np
import pytest
from scipy.io import savemat

import chamfer_eval as ce
from benchmarks.commands import DTU_CLOUD, DTU_GT, DTU_MESH
from benchmarks.make_workloads import write_ply
from tests.shapes import SAMPLES, SQUARE, torus

# The lowest and highest of four unseeded runs of DTUeval-python at 45b4fec.
REFERENCE = {
    DTU_MESH: {"accuracy": (0.6328, 0.6333), "completeness": (0.6027, 0.6039), "chamfer_l1": (0.6180, 0.6184)},
    DTU_CLOUD: {"accuracy": (0.3511, 0.3515), "completeness": (0.2270, 0.2272), "chamfer_l1": (0.2891, 0.2893)},
}
GT = np.array([[0.0, 0, 10], [30, 0, 10], [10, 0, 0], [-0.75, 0, 20]])  # the third is on the plane, so not above it


@pytest.mark.parametrize("pred", REFERENCE)
def test_scores_match_dtueval_python(pred, workloads):
    result = ce.evaluate(workloads / pred, workloads / DTU_GT, "dtu")
    for name, span in REFERENCE[pred].items():
        assert result.metrics[name] == pytest.approx(np.mean(span), rel=0.0025)
    assert (result.fidelity, result.scene, result.unit) == ("verified", "scan24", "mm")
    assert result.steps[-1].gt.points == result.inputs["gt"].points


def test_the_thread_count_changes_no_bit_and_the_seed_does(workloads):
    def score(**options):
        return ce.evaluate(workloads / DTU_MESH, workloads / DTU_GT, "dtu", **options)

    assert score(threads=1) == score(threads=5)
    assert score(seed=1).metrics != score().metrics


def write_scan(root, clouds="Points/stl", masks="ObsMask"):
    """Scan 7: a box from 0 to 40 in voxels of 2, observed only where x < 21; the plane is z = 0."""
    observed = np.zeros((21, 21, 21), bool)
    observed[:11] = True
    (root / masks).mkdir(parents=True)
    box = np.array([[0, 0, 0], [40, 40, 40]], np.uint8)
    savemat(root / masks / "ObsMask7_10.mat", {"ObsMask": observed, "BB": box, "Res": np.uint8(2)})
    savemat(root / masks / "Plane7.mat", {"P": [[0.0, 0, 1, 0]]})
    write_ply(root / clouds / "stl007_total.ply", GT)
    return root / clouds / "stl007_total.ply"


@pytest.fixture
def scan(tmp_path):
    return write_scan(tmp_path / "a/b/c/d/dtu")


def test_filters_pick_the_queries_but_not_the_targets(scan):
    pred = [[10, 0, 1], [30, 0, 13], [0, 0, 10], [0, 39, 39]]  # nearest to the table; unobserved; exact; past 20 mm
    result = ce.evaluate(pred, scan, "dtu")
    assert result.metrics["accuracy"] == (1 + 0) / 2
    assert result.metrics["completeness"] == pytest.approx((0 + 3 + np.hypot(0.75, 10)) / 3)
    assert result.cut_off == {"accuracy": 1 / 3, "completeness": 0}


def test_the_box_is_60_below_and_120_above(scan):
    pred = [[0, 0, 10], [-60, 0, 0], [-60.3, 0, 0], [159.7, 0, 0], [160, 0, 0]]
    assert ce.evaluate(pred, scan, "dtu").steps[-1].pred.points == 3


@pytest.mark.parametrize(("profile", "pred_scored", "gt_scored"), [("dtu", 3, 3), ("dtu-matlab", 1, 2)])
def test_where_matlab_differs(profile, pred_scored, gt_scored, scan):
    pred = [[0, 0, 10], [21, 0, 10], [-0.5, 0, 10]]  # plain; half-way between voxels 10 and 11; just below the box
    last = ce.evaluate(pred, scan, profile).steps[-1]
    assert (last.pred.scored, last.gt.scored) == (pred_scored, gt_scored)


def test_a_huge_background_face_is_sampled_only_near_the_box(scan):
    backdrop = (SQUARE[0] - [0.5, 0.5, 0]) * 1e7 + [0, 0, 10], SQUARE[1]
    result = ce.evaluate(backdrop, scan, "dtu", metrics="completeness")
    assert result.steps[2].pred.points == pytest.approx((224 / 0.2) ** 2, rel=0.01)
    assert result.metrics["completeness"] == pytest.approx(10 / 3, abs=0.2)


@pytest.mark.parametrize(
    ("clouds", "masks"),
    [
        ("SampleSet/MVS Data/Points/stl", "SampleSet/MVS Data/ObsMask"),
        ("Points/stl", "SampleSet/MVS Data/ObsMask"),
        ("Points/Points/stl", "SampleSet/SampleSet/MVS_Data/ObsMask"),
        ("points/stl", "mvs_data/obsmask"),
        ("flat", "flat"),
    ],
)
def test_masks_are_found_in_real_layouts(clouds, masks, tmp_path):
    result = ce.evaluate(GT, write_scan(tmp_path, clouds, masks), "dtu")
    assert result.companions == [str(tmp_path / masks / name) for name in ("ObsMask7_10.mat", "Plane7.mat")]


@pytest.mark.parametrize("folder", [".", "ObsMask", "Points/stl"])
def test_dataset_and_scene_serve_an_array(folder, scan):
    assert ce.evaluate(GT, GT, "dtu", scene="scan7", dataset=scan.parents[2] / folder).scene == "scan7"


def test_absent_masks_stop_the_run_before_anything_is_read(scan):
    shutil.rmtree(scan.parents[2] / "ObsMask")
    with pytest.raises(ce.InputError, match=r"(?s)ObsMask7_10.mat was not found.*SampleSet.zip"):
        ce.evaluate("no such file.ply", scan, "dtu")


def test_a_damaged_mask_is_named(scan):
    mask = scan.parents[2] / "ObsMask/ObsMask7_10.mat"
    mask.write_bytes(mask.read_bytes()[:300])
    with pytest.raises(ce.InputError, match=r"ObsMask7_10.mat: is not a readable MATLAB file"):
        ce.evaluate(GT, scan, "dtu")


@pytest.mark.parametrize(
    "pred", ["scan24/train/ours_30000/fuse_post.ply", "mvsnet024_l3.ply", "scan24mesh.ply", "DTU_Scan_24/x/a.ply"]
)
def test_a_prediction_that_names_a_scan_needs_that_scan(pred, scan):
    for gt in (scan, SAMPLES[1]):
        with pytest.raises(ce.UsageError, match=r"(?s)names DTU scan 24.*--scene none"):
            ce.evaluate(pred, gt, "dtu")


def test_a_scene_that_contradicts_the_ground_truth_is_refused(scan):
    with pytest.raises(ce.UsageError, match="which is scan 7"):
        ce.evaluate(GT, scan, "dtu", scene=24)


def test_without_a_scan_both_sides_are_thinned_and_the_result_says_so(scan):
    twice = np.vstack([GT, GT])
    for result in (ce.evaluate(twice, twice, "dtu"), ce.evaluate(twice, scan, "dtu", scene="none")):
        assert (result.steps[-1].pred.scored, result.steps[-1].gt.scored) == (4, 4)
        assert "masks:none" in result.signature
        assert "no masks" in result.title
        assert result.fidelity == "specified"


def test_another_profile_on_a_scan_points_to_dtu(scan):
    assert "--profile dtu" in ce.evaluate(GT, scan).warnings[0]


def test_data_in_metres_is_refused_and_the_remedy_works(rng):
    pred, gt = 0.1 * torus(2000, rng), 0.1 * torus(2000, rng)
    with pytest.raises(ce.InputError, match="--scale 1000 --gt-scale 1000"):
        ce.evaluate(pred, gt, "dtu")
    assert (
        ce.evaluate(pred, gt, "dtu", scale=1000, gt_scale=1000).metrics
        == ce.evaluate(1000 * pred, 1000 * gt, "dtu").metrics
    )


@pytest.mark.parametrize("option", [{"gt_scale": 2}, {"normalize": "cube"}, {"samples": 10}])
def test_options_that_would_break_the_protocol_are_refused(option, scan):
    with pytest.raises(ce.UsageError):
        ce.evaluate(GT, scan, "dtu", **option)


def test_on_a_scan_tau_adds_thresholds(scan):
    assert {"fscore@0.5", "fscore@3"} <= ce.evaluate(GT, scan, "dtu", tau=3).metrics.keys()


def test_one_far_point_does_not_pass_metres_for_millimetres(rng):
    with pytest.raises(ce.InputError, match="does not seem to be in mm"):
        ce.evaluate(torus(5000, rng), np.vstack([torus(5000, rng), [[30, 0, 0]]]), "dtu")

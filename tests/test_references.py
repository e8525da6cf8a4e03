"""Profiles against the scores that their reference programs gave on the small stand-ins."""

import json

import numpy as np
import pytest

from benchmarks import make_benchmarks, make_workloads
from benchmarks.profiles import CASES
from chamfer_eval.profile import builtin_names, read_document

# The relative gap allowed, and the scores. Where a program draws unseeded samples, they are means of several runs.
RECORDED = {
    # autonomousvision/convolutional_occupancy_networks at 838bea5
    "occnet": (0.003, {"chamfer_l1": 0.007487, "normal_consistency": 0.97669, "fscore@0.01": 0.7101, "iou": 0.9485}),
    # facebookresearch/DeepSDF at 48c19b8
    "deepsdf": (0.01, {"chamfer_sq_added": 0.0001563271}),
    # facebookresearch/meshrcnn at 2c6ecbe
    "meshrcnn": (
        0.01,
        {
            "chamfer_sq_added": 0.02652732,
            "normal_consistency": 0.9838038,
            "normal_signed": 0.9837704,
            "fscore@0.1": 0.4712025,
            "fscore@0.3": 0.9998791,
            "fscore@0.5": 1.0,
        },
    ),
    # lmb-freiburg/what3d at a182b68, whose precision and recall have each other's names
    "what3d": (
        1e-06,
        {
            "fscore@0.005": 0.1780777,
            "recall@0.005": 0.1777496,
            "precision@0.005": 0.178421,
            "fscore@0.01": 0.6934624,
            "recall@0.01": 0.6925812,
            "precision@0.01": 0.6943665,
            "fscore@0.02": 0.998909,
            "recall@0.02": 0.9989471,
            "precision@0.02": 0.9988708,
        },
    ),
    # facebookresearch/pytorch3d at 9381c40
    "pytorch3d": (1e-06, {"chamfer_sq_added": 0.0001633506}),
    # cvg/nice-slam at 7af15cc, after its cull_mesh.py on both meshes
    "replica": (0.005, {"accuracy": 0.01930242, "completeness": 0.02152661, "recall": 0.96747}),
    # magicleap/Atlas at bee3ddb, whose precision and recall have each other's names
    "scannet": (
        1e-06,
        {
            "accuracy": 0.0255751,
            "completeness": 0.02982444,
            "precision": 0.9383193,
            "recall": 0.9031713,
            "fscore": 0.9204099,
        },
    ),
    # PRBonn/SHINE_mapping at 0fbaf8a
    "lidar": (
        0.002,
        {
            "accuracy": 0.03572072,
            "completeness": 0.05410986,
            "chamfer_l1": 0.04491529,
            "chamfer_rms": 0.09305988,
            "precision": 0.9254007,
            "recall": 0.8439413,
            "fscore": 0.8827958,
        },
    ),
    # ETH3D/multi-view-evaluation at 0daa4f4
    "eth3d": (
        1e-05,
        {
            "eth3d_accuracy@0.01": 0.793569,
            "eth3d_accuracy@0.02": 0.974303,
            "eth3d_accuracy@0.5": 0.999955,
            "eth3d_completeness@0.01": 0.745171,
            "eth3d_completeness@0.02": 0.969673,
            "eth3d_completeness@0.5": 1.0,
            "eth3d_fscore@0.01": 0.768609,
            "eth3d_fscore@0.02": 0.971983,
            "eth3d_fscore@0.5": 0.999978,
        },
    ),
    # yyfz/Pi3 at 97ce97b
    "pointmap": (
        1e-05,
        {
            "accuracy": 0.02389533,
            "accuracy_median": 0.02224395,
            "completeness": 0.02366234,
            "completeness_median": 0.02228692,
            "normal_accuracy": 0.996685,
            "normal_completeness": 0.9966671,
            "normal_median": 0.9974925,
        },
    ),
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    out = tmp_path_factory.mktemp("references")
    make_workloads.shapes(out, False, np.random.default_rng([0, 3]))
    for name in make_benchmarks.MAKERS:
        make_benchmarks.make(name, out)
    return out


@pytest.mark.parametrize("profile", RECORDED)
def test_a_profile_gives_its_references_scores(profile, data, shell, tmp_path):
    (tolerance, recorded), pred, gt = RECORDED[profile], data / CASES[profile].pred, data / CASES[profile].gt
    command = ("batch", pred, gt, "--out", tmp_path) if pred.is_dir() else (pred, gt)
    code, printed, _ = shell(*command, "--profile", profile, "--json", "-")
    saved = json.loads(printed)
    scores = saved.get("summary", saved)["metrics"]
    assert (code, saved["fidelity"]) == (0, "verified")
    assert {name: scores[name] for name in recorded} == pytest.approx(recorded, rel=tolerance)


def test_only_profiles_with_recorded_scores_claim_to_be_verified():
    verified = {name for name in builtin_names() if read_document(name).data["fidelity"] == "verified"}
    assert verified == {*RECORDED, "dtu", "tnt"}


def test_an_empty_mesh_is_counted_and_not_dropped_from_the_mean(data, shell, tmp_path):
    for number, file in enumerate(sorted((data / "shapes-results").glob("*/*.off"))):
        (copy := tmp_path / "results" / file.parent.name / file.name).parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(file.read_text() if number else "OFF\n0 0 0\n")
    options = "--profile", "occnet", "--out", tmp_path / "run", "--samples", 2000
    code, table, warnings = shell("batch", tmp_path / "results", data / "shapes", *options)
    assert code == 3
    assert "7 of 8 items, 1 failed" in table
    assert "as published*" in table
    assert "holds no points" in warnings


def test_eth3d_scenes_pair_with_their_projects(data, shell):
    pairs = shell("batch", data / "eth3d-results", data / "eth3d", "--profile", "eth3d", "--dry-run")[1]
    assert pairs == "hall\thall.ply\thall/dslr_scan_eval/scan_alignment.mlp\n"

import json
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import chamfer_eval as ce
from benchmarks.make_workloads import Blob, carry
from tests.shapes import SQUARE, blob, similarity


def error(result, truth, pred):
    """How far the transform found leaves the points from where the true one puts them."""
    return np.linalg.norm(carry(pred, np.array(result.transform)) - carry(pred, truth), axis=1).mean()


def align(pred, gt, how, **options):
    return ce.evaluate(pred, gt, align=how, metrics="chamfer_l1", floor=False, **options)


def flawed(fault, rng):
    """A prediction and its ground truth, in one frame."""
    pred, gt = blob(20_000, rng) + rng.normal(0, 0.003, (20_000, 3)), blob(30_000, rng)
    if fault in ("partial", "all"):
        pred, gt = pred[pred[:, 0] > -0.4], gt[gt[:, 0] < 0.5]
    if fault == "patch":
        pred = pred[pred[:, 0] > 0.3]
    floaters = rng.uniform(-2, 2, (len(pred) // 4 if fault in ("floaters", "all") else 0, 3))
    return np.vstack([pred, floaters]), gt


@pytest.mark.parametrize("fault", ["none", "floaters", "partial", "patch", "all"])
@pytest.mark.parametrize(("how", "scale"), [("icp", 1), ("icp-scale", 1.15), ("icp-scale", 0.85)])
def test_a_bare_icp_recovers_a_modest_offset(how, scale, fault, rng):
    pred, gt = flawed(fault, rng)
    truth = similarity(10, (0.08, -0.05, 0.06), scale)
    moved = carry(pred, np.linalg.inv(truth))
    assert error(align(moved, gt, how), truth, moved) < 0.003


@pytest.mark.parametrize(("unit", "origin"), [(1e-4, 0), (1e4, 0), (20, 5e6)])
def test_a_bare_icp_works_at_any_unit_and_far_from_the_origin(unit, origin, rng):
    pred, gt = flawed("all", rng)
    moved = carry(pred, similarity(8, (0.05, 0.05, 0))) * unit + origin
    found = carry(moved, np.array(align(moved, gt * unit + origin, "icp").transform))
    assert np.linalg.norm(found - (pred * unit + origin), axis=1).mean() < 0.003 * unit


def test_a_moved_copy_comes_back_exactly(rng):
    gt = rng.random((3000, 3))
    assert align(carry(gt, similarity(4, (0.02, 0, 0.01))), gt, "icp").metrics["chamfer_l1"] < 1e-6


def test_meshes_are_aligned_by_their_surfaces(rng):
    vertices, faces = Blob.random(1.0, rng).mesh(0.1)
    truth = similarity(7, (0.05, 0, 0.1))
    moved = carry(vertices, np.linalg.inv(truth))
    assert error(align((moved, faces), (vertices, faces), "icp"), truth, moved) < 0.002


def test_a_plane_does_not_slide(rng):
    transform = np.array(align((SQUARE[0] + [0, 0, 0.05], SQUARE[1]), SQUARE, "icp").transform)
    assert np.allclose(transform, similarity(0, (0, 0, -0.05)), atol=0.003)


@pytest.mark.parametrize("how", ["icp-scale", "global"])
def test_an_unrelated_shape_is_not_shrunk_onto_a_patch(how, rng):
    fit = align(rng.normal(size=(5000, 3)) * 0.5, blob(20_000, rng), how).steps[1].fit
    assert 0.5 < fit.scale < 2


def test_explicit_icp_refuses_to_collapse(rng):
    profile = {"steps": [{"step": "icp", "limit": 100, "scale": True}]}
    with pytest.raises(ce.InputError, match="would shrink it"):
        ce.evaluate(blob(3000, rng) + [5, 0, 0], blob(3000, rng), profile)


@pytest.mark.parametrize("error_kind", ["point", "plane"])
def test_explicit_icp_in_stages_recovers_a_moved_copy(error_kind, rng):
    gt, truth = blob(4000, rng), similarity(3, (0.02, 0.01, 0), 1.02)
    stage = {"step": "icp", "error": error_kind, "scale": True, "iterations": 200, "rmse_change": 1e-12}
    stages = [stage | {"id": "rough", "limit": 0.3, "using": [{"step": "voxel", "size": 0.05}]}, stage | {"limit": 0.1}]
    result = ce.evaluate(carry(gt, np.linalg.inv(truth)), gt, {"steps": stages})
    assert np.allclose(result.transform, truth, atol=1e-9)
    assert (result.steps[-1].fit.fitness, result.steps[-1].pred.points) == (1, 4000)


@pytest.mark.parametrize("fault", ["none", "floaters"])
@pytest.mark.parametrize(("degrees", "scale"), [(170, 0.01), (75, 30)])
def test_global_alignment_finds_any_pose_and_scale(degrees, scale, fault, rng):
    pred, gt = flawed(fault, rng)
    truth = similarity(degrees, (3, -8, 2), scale, axis=rng.normal(size=3))
    moved = carry(pred, np.linalg.inv(truth))
    assert error(align(moved, gt, "global"), truth, moved) < 0.003


def test_partial_overlap_without_open3d_names_the_extra(rng, monkeypatch):
    monkeypatch.setitem(sys.modules, "open3d", None)
    pred, gt = flawed("patch", rng)
    assert "[open3d]" in align(carry(pred, similarity(120)), gt, "global").warnings[0]


@pytest.mark.parametrize(("how", "degrees"), [("icp-scale", 6), ("global", 140), ("paired", 140)])
def test_contours_stay_in_their_plane(how, degrees):
    turns = np.linspace(0, 2 * np.pi, 800, endpoint=False)
    gt = (1 + 0.2 * np.sin(2 * turns) + 0.1 * np.cos(3 * turns + 1)) * np.array(
        [np.cos(turns), np.sin(turns), 0 * turns]
    )
    truth = similarity(degrees, (0.05, 0.02, 0), 1.1, axis=(0, 0, 1))
    moved = carry(gt.T, np.linalg.inv(truth))
    assert error(align(moved[:, :2], gt.T[:, :2], how), truth, moved) < 1e-4


@given(st.floats(-180, 180), st.floats(1e-3, 1e3), st.integers(4, 50))
def test_paired_rows_give_the_exact_similarity(degrees, scale, count):
    pred, truth = np.random.default_rng(count).normal(size=(count, 3)), similarity(degrees, (1, 2, 3), scale)
    assert np.allclose(align(pred, carry(pred, truth), "paired").transform, truth, atol=1e-9 * max(scale, 1))


def test_rows_stay_paired_around_points_that_are_not_finite(rng):
    pred, truth = rng.normal(size=(30, 3)), similarity(50, (1, 2, 3), 2)
    gt = carry(pred, truth)
    pred[3], gt[[7, 20]] = np.nan, np.inf
    assert np.allclose(align(pred, gt, "paired").transform, truth)


def test_rows_that_do_not_pair_are_refused(rng):
    with pytest.raises(ce.InputError, match="cannot be paired"):
        align(blob(50, rng), blob(60, rng), "paired")
    with pytest.raises(ce.InputError, match="do not seem to correspond"):
        align(blob(500, rng), blob(500, rng), "paired")


def test_the_thread_count_changes_no_bit(rng):
    pred, gt = flawed("all", rng)
    assert align(pred + 0.03, gt, "icp", threads=1) == align(pred + 0.03, gt, "icp", threads=3)


MATRIX = similarity(30, (1, 2, 3), 2)
WRITERS = {
    "plain.txt": lambda path: np.savetxt(path, MATRIX, header="a comment"),
    "commas.csv": lambda path: np.savetxt(path, MATRIX[:3], delimiter=","),
    "printed.txt": lambda path: path.write_text(np.array2string(MATRIX, precision=17)),
    "list.json": lambda path: path.write_text(json.dumps(MATRIX.tolist())),
    "result.json": lambda path: path.write_text(json.dumps({"unit": "mm", "transform": MATRIX.tolist()})),
    "matrix.npy": lambda path: np.save(path, MATRIX),
    "cameras.npz": lambda path: np.savez(path, world_mat_0=np.eye(4), scale_mat_0=MATRIX, note=np.array([{}])),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_transform_file_moves_the_prediction_after_its_scale(name, tmp_path):
    WRITERS[name](tmp_path / name)
    result = ce.evaluate(SQUARE[0] / 5, carry(SQUARE[0], MATRIX), scale=5, transform=tmp_path / name)
    assert result.metrics["hausdorff"] < 1e-12
    assert np.allclose(result.transform, MATRIX @ np.diag([5, 5, 5, 1]))
    assert result.signature == ce.evaluate(SQUARE[0], SQUARE[0]).signature


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (MATRIX.T, "transposed"),
        (np.eye(3), "not 4 x 4"),
        (np.diag([1, 1, 0, 1]), "singular"),
        (MATRIX * np.nan, "not finite"),
    ],
)
def test_a_bad_matrix_is_refused(matrix, message, tmp_path):
    np.savetxt(tmp_path / "bad.txt", matrix)
    for transform in (matrix, tmp_path / "bad.txt"):
        with pytest.raises(ce.ChamferEvalError, match=message):
            ce.evaluate(SQUARE, SQUARE, transform=transform)

"""The floor against a simulation: SciPy's distances from fresh points of the true surface to the samples."""

import re

import numpy as np
import pytest
from scipy.spatial import cKDTree

import chamfer_eval as ce
from tests.shapes import SQUARE, greedy_thinning, torus, voxel_means


def thinned(rng):
    points = torus(150_000, rng)
    return points[greedy_thinning(points, 0.012, range(len(points)))]


def uneven(rng, ratio=4):
    points = torus(80_000, rng)
    return points[(points[:, 0] > 0) | (rng.random(len(points)) < 1 / ratio)]


PATTERNS = {
    "random": lambda rng: torus(30_000, rng),
    "sparse": lambda rng: torus(2048, rng),
    "thinned": thinned,
    "voxel": lambda rng: voxel_means(torus(400_000, rng), 0.015),
    "uneven": uneven,
    "very uneven": lambda rng: uneven(rng, 25),
}


@pytest.mark.parametrize("pattern", PATTERNS)
def test_the_floor_is_within_5_percent_of_a_simulation(pattern, rng):
    pred, gt = torus(50_000, rng), PATTERNS[pattern](rng)
    a, c = cKDTree(gt).query(pred)[0], cKDTree(pred).query(gt)[0]
    tau = float(f"{np.median(a):.3g}")
    simulated = {
        "accuracy": a.mean(),
        "completeness": c.mean(),
        "accuracy_median": np.median(a),
        "chamfer_sq_added": np.mean(a**2) + np.mean(c**2),
        "chamfer_fan": np.sum(a**2) + np.sum(c**2),
        "chamfer_manhattan": cKDTree(gt).query(pred, p=1)[0].mean() + cKDTree(pred).query(gt, p=1)[0].mean(),
        f"precision@{tau:g}": np.mean(a < tau),
    }
    assert ce.evaluate(pred, gt, metrics=list(simulated)).floor == pytest.approx(simulated, rel=0.05)


@pytest.mark.parametrize("pattern", ["random", "thinned", "voxel", "uneven"])
@pytest.mark.parametrize("fault", ["floaters", "holes", "both"])
def test_floaters_and_holes_move_the_floor_by_under_10_percent(pattern, fault, rng):
    def covered(points):
        return (np.sin(9 * points).sum(axis=1) < 1) | (fault == "floaters")

    clean, gt = PATTERNS[pattern](rng), torus(50_000, rng)
    floaters = torus(0 if fault == "holes" else len(clean) // 20, rng)
    pred = np.vstack([clean[covered(clean)], floaters + rng.normal(0, 0.1, floaters.shape)])
    c = cKDTree(clean).query(gt[covered(gt)])[0]
    simulated = {"completeness": c.mean(), "completeness_rms": np.sqrt(np.mean(c**2))}
    assert ce.evaluate(pred, gt, metrics=list(simulated)).floor == pytest.approx(simulated, rel=0.1)


def test_noise_is_an_error_and_not_part_of_the_floor(rng):
    clean, gt = torus(20_000, rng), torus(20_000, rng)
    result = ce.evaluate(clean + rng.normal(0, 0.012, clean.shape), gt)
    assert result.floor["completeness"] == pytest.approx(cKDTree(clean).query(gt)[0].mean(), rel=0.1)


@pytest.mark.parametrize(("spacing", "mean_gap"), [("random", 1 / 2), ("regular", 1 / 4)])
def test_a_curve_has_a_floor(spacing, mean_gap, rng):
    def circle(turns):
        return np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])

    gt = circle(rng.random(5000) if spacing == "random" else np.arange(5000) / 5000)
    floor = ce.evaluate(circle(rng.random(8000)), gt).floor
    assert floor["accuracy"] == pytest.approx(mean_gap * 2 * np.pi / 5000, rel=0.05)


def test_a_volume_a_handful_of_points_and_a_maximum_have_no_floor(rng):
    assert ce.evaluate(rng.random((20_000, 3)), rng.random((20_000, 3))).floor == {}
    assert ce.evaluate(torus(100, rng), torus(100, rng)).floor == {}
    assert ce.evaluate(np.zeros((1000, 3)), np.ones((1000, 3))).floor == {}
    floor = ce.evaluate(
        torus(100, rng), torus(9000, rng), metrics="accuracy,completeness,chamfer_l1,accuracy_max"
    ).floor
    assert list(floor) == ["accuracy"]


def test_the_floor_can_be_skipped():
    assert ce.evaluate(SQUARE, SQUARE, floor=False).floor == {}


def test_shared_samples_are_named(rng):
    points = torus(9000, rng)
    assert "share samples" in ce.evaluate(points + rng.normal(0, 1e-3, points.shape), points).warnings[0]


def test_the_advised_sample_count_lifts_the_ceiling():
    at_floor, too_strict = ce.evaluate(SQUARE, SQUARE, samples=2000, tau=0.005).warnings
    assert "at its sampling floor" in at_floor
    advised = int(re.search(r"--samples (\d+)", too_strict)[1])
    assert 0.98 < ce.evaluate(SQUARE, SQUARE, samples=advised, tau=0.005).metrics["fscore@0.005"] < 0.997


def test_a_score_clear_of_its_floor_gets_no_advice():
    assert ce.evaluate((SQUARE[0] + [0, 0, 0.01], SQUARE[1]), SQUARE, tau=0.02).warnings == []


def test_scan_lines_and_heaps_of_copies_have_no_floor(rng):
    lines = np.column_stack([rng.random(50_000), rng.integers(20, size=50_000) / 20, np.zeros(50_000)])
    assert ce.evaluate(SQUARE, lines, metrics="accuracy").floor == {}
    assert ce.evaluate(torus(9000, rng), np.tile(torus(9000, rng), (10, 1)), metrics="accuracy").floor == {}


def test_a_cloud_too_sparse_for_the_threshold_is_named(rng):
    warning = ce.evaluate(SQUARE, rng.random((2000, 3)) * [1, 1, 0], metrics="fscore", tau=0.005).warnings[-1]
    assert warning.endswith("the points of gt are too far apart for it")

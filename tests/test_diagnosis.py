import re

import numpy as np
import pytest

import chamfer_eval as ce
from benchmarks.commands import DTU_GT, DTU_MESH
from benchmarks.make_views import TO_WORLD
from benchmarks.make_workloads import carry
from tests.shapes import SAMPLES, blob, similarity, torus


@pytest.fixture(scope="module")
def mesh(workloads):
    return ce.load(workloads / DTU_MESH)


MISTAKES = {
    "metres": (np.diag([1e-3, 1e-3, 1e-3, 1]), r"multiplied by 1000\b.*--scale 1000\."),
    "inches": (np.diag([1 / 25.4] * 3 + [1]), r"--scale 25\.4\."),
    "tenths": (np.diag([10, 10, 10, 1]), r"--scale 0\.1\."),
    "normalised": (np.linalg.inv(TO_WORLD), r"around \(20, -35, 63\d.*looks normalised.*--transform"),
    "y up": (similarity(-90, axis=(1, 0, 0)), r"taken as \(x, -z, y\)"),
    "mirrored": (np.diag([1, 1, -1, 1]), r"taken as \(x, y, -z\)"),
    "elsewhere": (similarity(40, (500, 0, 0)), r"spans.*(--align|--transform)"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_benchmark_refuses_a_wrong_frame_and_default_hints(mistake, mesh, workloads):
    matrix, message = MISTAKES[mistake]
    pred = carry(mesh.points, matrix), mesh.faces
    with pytest.raises(ce.InputError, match=f"(?s){message}"):
        ce.evaluate(pred, workloads / DTU_GT, "dtu")
    result = ce.evaluate(pred, workloads / DTU_GT, metrics="completeness", samples=20_000)
    assert result.metrics["completeness"] > 100
    assert re.search(message, result.warnings[0])


def test_the_matrix_that_a_hint_offers_mends_the_frame(rng, tmp_path):
    pred, gt = carry(blob(9000, rng), similarity(90, axis=(1, 0, 0))), blob(9000, rng)
    (tmp_path / "axes.txt").write_text(ce.evaluate(pred, gt).warnings[0].partition("holds: ")[2])
    assert ce.evaluate(pred, gt, transform=tmp_path / "axes.txt").metrics["fscore@2%"] > 0.98


def test_a_normalised_mesh_inside_its_ground_truth_is_refused():
    pred = ce.load(SAMPLES[0])
    with pytest.raises(ce.InputError, match=r"around the origin.*looks normalised"):
        ce.evaluate((pred.points / 17, pred.faces), SAMPLES[1], "dtu")


def test_another_scenes_cameras_are_recognised_by_the_fit_or_the_path(mesh, workloads, tmp_path):
    pred = carry(mesh.points, np.linalg.inv(TO_WORLD)), mesh.faces
    np.savez(tmp_path / "cameras.npz", scale_mat_0=TO_WORLD @ similarity(0, (0.15, -0.1, 0.1), 1.2))
    with pytest.raises(ce.InputError, match=r"(?s)not where .*cameras.npz puts it.*another scene's"):
        ce.evaluate(pred, workloads / DTU_GT, "dtu", transform=tmp_path / "cameras.npz")
    with pytest.raises(ce.UsageError, match="names scan37, but the ground truth is scan24"):
        ce.evaluate(pred, workloads / DTU_GT, "dtu", transform="scan37/cameras.npz")


POOR = {
    "noise": lambda points, rng: points + rng.normal(0, 6, points.shape),
    "a patch": lambda points, rng: points[np.linalg.norm(points - [20, -35, 665], axis=1) < 8],
    "floaters": lambda points, rng: np.vstack([points[::10], rng.uniform(-60, 60, (60_000, 3)) + [20, -35, 640]]),
    "background": lambda points, rng: np.vstack([points[::10], rng.uniform(-900, 900, (60_000, 3))]),
    "swollen": lambda points, rng: (points - [20, -35, 640]) * 1.2 + [20, -35, 640],
    "drift": lambda points, rng: points + [4, -3, 4],
    "sparse": lambda points, rng: points[::300],
    "another shape": lambda points, rng: 30 * torus(20_000, rng) + [20, -35, 640],
}


@pytest.mark.parametrize("fault", POOR)
def test_a_poor_reconstruction_in_the_right_frame_gets_its_score(fault, mesh, workloads, rng):
    assert ce.evaluate(POOR[fault](mesh.points, rng), workloads / DTU_GT, "dtu").metrics["fscore@0.5"] < 0.4


def test_noise_and_holes_get_no_hint(rng):
    gt, pred = blob(9000, rng), blob(9000, rng)
    for poor in (pred + rng.normal(0, 0.15, pred.shape), pred[pred[:, 0] > 0.5]):
        assert not [warning for warning in ce.evaluate(poor, gt).warnings if "frame" in warning]

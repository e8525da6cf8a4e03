import numpy as np
import pytest
from scipy.spatial import cKDTree

import chamfer_eval as ce
from tests.shapes import SQUARE, blob, similarity, sphere

NAMES = "normal_consistency,normal_accuracy,normal_completeness,normal_median,normal_loss,normal_signed"
P, G = [[0, 0, 0], [1, 0, 0], [1, 0.5, 0], [4, 4, 0]], [[0, 0, 0], [1, 0, 0], [0, 2, 0]]


def cosines(a, normals_a, b, normals_b):
    return (normals_a * normals_b[cKDTree(b).query(a)[1]]).sum(axis=1)


def test_stored_normals_give_what_scipy_does(rng):
    a, b, na, nb = blob(900, rng), blob(500, rng), sphere(900, rng), sphere(500, rng)
    there, back = cosines(a, na, b, nb), cosines(b, nb, a, na)
    result = ce.evaluate(ce.Geometry(a, normals=3 * na), np.hstack([b, nb]), metrics=NAMES)
    first, second = np.abs(there).mean(), np.abs(back).mean()
    median = (np.median(np.abs(there)) + np.median(np.abs(back))) / 2
    expected = [(first + second) / 2, first, second, median, 2 - first - second, (there.mean() + back.mean()) / 2]
    assert list(result.metrics.values()) == pytest.approx(expected, abs=1e-12)
    assert result.normals == {"pred": "file", "gt": "file"}


@pytest.mark.parametrize("steps", [{}, {"sample.when": "never"}])
def test_a_tilted_square_scores_the_cosine_of_its_tilt(steps):
    flipped = SQUARE[0], SQUARE[1][:, ::-1]
    result = ce.evaluate(flipped, SQUARE, transform=similarity(60, axis=(1, 0, 0)), metrics=NAMES, set=steps)
    assert (result.metrics["normal_consistency"], result.metrics["normal_signed"]) == pytest.approx((0.5, -0.5))


def test_stored_normals_stay_across_a_sheared_surface(rng):
    flat, shear = np.column_stack([rng.random((50, 2)), np.zeros(50)]), np.eye(4)
    shear[2, 0] = 1  # the plane z = x
    cloud = ce.Geometry(flat, normals=np.tile([0.0, 0, 1], (50, 1)))
    result = ce.evaluate(cloud, cloud, transform=shear, metrics="normal_signed")
    assert result.metrics["normal_signed"] == pytest.approx(0.5**0.5)


@pytest.mark.parametrize("stored", [None, 0.0, np.nan])
def test_missing_or_blank_normals_are_estimated_from_30_neighbours(stored, rng):
    a, b = blob(700, rng), blob(600, rng)

    def estimated(points):
        patches = points[cKDTree(points).query(points, 30)[1]]
        return np.linalg.svd(patches - patches.mean(axis=1, keepdims=True))[2][:, 2]

    pred = ce.Geometry(a, normals=None if stored is None else np.full_like(a, stored))
    result = ce.evaluate(pred, b, metrics="normal_accuracy,normal_signed")
    assert result.metrics["normal_accuracy"] == pytest.approx(np.abs(cosines(a, estimated(a), b, estimated(b))).mean())
    assert (result.metrics["normal_signed"], result.normals["pred"]) == (None, "estimated")


def test_normals_in_2d_lie_in_the_plane():
    along = np.linspace(0, 1, 50)[:, None]
    scores = ce.evaluate(along * [1, 0], along * [1, 1], metrics="normal_consistency").metrics
    assert scores["normal_consistency"] == pytest.approx(0.5**0.5)


def test_normals_follow_their_points_through_a_filter(rng):
    points = sphere(4000, rng)
    profile = {"steps": [{"step": "thin", "spacing": 0.05}, {"step": "scale", "factor": 3}]}
    cloud = np.hstack([points, points])
    assert ce.evaluate(cloud, cloud, profile, metrics="normal_signed").metrics["normal_signed"] > 0.998


@pytest.mark.parametrize(
    ("settings", "expected"), [({}, 0.5), ({"dcd_alpha": 1}, 0.430254), ({"dcd_non_reg": True}, 0.416667)]
)
def test_dcd_on_the_worked_case(settings, expected):
    result = ce.evaluate(P, G, metrics="dcd", set={f"measure.{key}": value for key, value in settings.items()})
    assert result.metrics["dcd"] == pytest.approx(expected, abs=2e-6)


def test_dcd_sees_crowding_and_warns_of_a_wrong_unit(rng):
    gt = sphere(2000, rng) / 2
    assert ce.chamfer_distance(gt, gt, "dcd") == pytest.approx(1e-6, rel=1e-3)
    doubled = np.repeat(gt[:1], 2, axis=0)
    assert ce.chamfer_distance(doubled, [gt[0], gt[0] + 9], "dcd") == pytest.approx(0.5, abs=0.13)
    assert "unit size" in ce.evaluate(100 * gt, 100 * gt, metrics="dcd").warnings[0]


def test_gates_know_which_way_each_is_better(shell, tmp_path, rng):
    for name, noise in (("gt", 0), ("good", 0), ("bad", 0.02)):
        np.save(tmp_path / name, sphere(3000, rng) / 2 + rng.normal(0, noise, (3000, 3)))
    for metric in ("dcd", "normal_loss", "normal_consistency"):
        for name in ("good", "bad"):
            shell(tmp_path / f"{name}.npy", tmp_path / "gt.npy", "--metrics", metric, "--json", tmp_path / name)
        assert shell("check", tmp_path / "bad", "--baseline", tmp_path / "good", "--tolerance", "0.1%")[0] == 1
        assert shell("check", tmp_path / "good", "--baseline", tmp_path / "bad")[0] == 0

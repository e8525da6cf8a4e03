import json

import numpy as np
import open3d as o3d
import pytest

import chamfer_eval as ce
from benchmarks.make_workloads import carry
from chamfer_eval.datasets.tnt import Prism
from chamfer_eval.registration.features import match_features
from chamfer_eval.registration.surface import Surface
from tests.parity.test_peers import cloud
from tests.shapes import blob, similarity

registration = o3d.pipelines.registration


@pytest.mark.parametrize(("iterations", "rmse_change"), [(1, 1e-6), (30, 1e-6), (30, 20)])
@pytest.mark.parametrize(("error", "scale"), [("point", False), ("point", True), ("plane", False)])
def test_icp_equals_open3ds(error, scale, iterations, rmse_change, rng):
    gt = blob(30_000, rng) + [2, 1, -3]
    pred = np.vstack([carry(blob(20_000, rng), similarity(4, (2.03, 1, -3))), rng.normal(size=(500, 3)) + [2, 1, -3]])
    target = cloud(gt)
    target.estimate_normals()
    estimation = (
        registration.TransformationEstimationPointToPlane()
        if error == "plane"
        else registration.TransformationEstimationPointToPoint(scale)
    )
    criteria = registration.ICPConvergenceCriteria(1e-6, rmse_change, iterations)
    theirs = registration.registration_icp(cloud(pred), target, 0.05, np.eye(4), estimation, criteria)
    step = {
        "step": "icp",
        "limit": 0.05,
        "error": error,
        "scale": scale,
        "iterations": iterations,
        "rmse_change": rmse_change,
    }
    ours = ce.evaluate(pred, gt, {"steps": [step]}, metrics="accuracy")
    np.testing.assert_allclose(ours.transform, theirs.transformation, rtol=0, atol=1e-10)
    assert (ours.steps[1].fit.fitness, ours.steps[1].fit.rmse) == pytest.approx(
        (theirs.fitness, theirs.inlier_rmse), rel=1e-9
    )


@pytest.mark.parametrize("axis", ["X", "y", "Z"])
def test_the_crop_equals_open3ds_even_on_its_boundary(axis, rng, tmp_path):
    crop = {"class_name": "SelectionPolygonVolume", "orthogonal_axis": axis, "axis_min": 2.0, "axis_max": 8.0}
    crop["bounding_polygon"] = rng.integers(10, size=(9, 3)).astype(float).tolist()
    (tmp_path / "crop.json").write_text(json.dumps(crop))
    points = np.vstack([rng.uniform(0, 10, (50_000, 3)), rng.integers(20, size=(50_000, 3)) / 2])
    theirs = o3d.visualization.read_selection_polygon_volume(str(tmp_path / "crop.json")).crop_point_cloud(
        cloud(points)
    )
    assert len(theirs.points) > 1000
    assert np.array_equal(points[Prism(**crop).contains(points)], theirs.points)


@pytest.mark.parametrize(("cut", "scale"), [(0.0, 1), (0.2, 0.05), (-0.2, 7)])
def test_global_alignment_finds_a_part_within_the_whole(cut, scale, rng):
    pred, truth = blob(60_000, rng), similarity(130, (3, 1, 2), scale, axis=rng.normal(size=3))
    pred = pred[pred[:, 0] > cut]
    moved = carry(pred, np.linalg.inv(truth))
    result = ce.evaluate(moved, blob(60_000, rng), align="global", metrics="accuracy")
    assert np.linalg.norm(carry(moved, np.array(result.transform)) - pred, axis=1).mean() < 0.003


def test_features_alone_place_a_part_of_unknown_scale(rng):
    part, truth = blob(60_000, rng), similarity(130, (3, 1, 2), 0.1)
    source, target = Surface(carry(part[part[:, 2] > 0], np.linalg.inv(truth))), Surface(blob(60_000, rng))
    found = match_features(source, target, np.eye(4), rng, scale=True)
    assert np.abs(carry(source.points, found) - carry(source.points, truth)).max() < 0.01

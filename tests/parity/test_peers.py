"""Live peers, which `make parity` installs."""

import numpy as np
import open3d as o3d
import pytest
from pykdtree.kdtree import KDTree
from sklearn.neighbors import NearestNeighbors

import chamfer_eval as ce
from chamfer_eval import spatial
from tests.shapes import SAMPLES, in_order, torus


def cloud(points):
    return o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))


def test_neighbours_equal_pykdtrees(rng):
    queries, points = torus(200_000, rng) + rng.normal(0, 0.02, (200_000, 3)), torus(300_000, rng)
    (distances, rows), (their_distances, their_rows) = ce.nearest(queries, points), KDTree(points).query(queries)
    np.testing.assert_allclose(distances, their_distances, rtol=1e-15)
    assert np.array_equal(rows, their_rows)


def test_thinning_equals_the_rule_on_scikit_learns_neighbours_even_on_a_grid(rng):
    points = rng.integers(60, size=(40_000, 3)) * 0.1
    priorities = np.sort(rng.integers(2**32, size=len(points), dtype=np.uint32))
    neighbours = NearestNeighbors(algorithm="kd_tree").fit(points).radius_neighbors(points, 0.2, return_distance=False)
    kept = np.zeros(len(points), bool)
    for row, near in enumerate(neighbours):
        kept[row] = not kept[near].any()
    assert np.array_equal(spatial.thin(points, 0.2, priorities), kept)


def test_voxel_means_equal_open3ds(rng):
    points = torus(300_000, rng)
    theirs = np.asarray(cloud(points).voxel_down_sample(0.01).points)
    assert np.array_equal(in_order(spatial.voxel_means(points, points.min(axis=0) - 0.005, 0.01)), in_order(theirs))


def test_chamfer_and_hausdorff_equal_open3ds(rng):
    pred, gt = cloud(torus(5000, rng) * 1.1), cloud(torus(7000, rng))
    a, c = np.asarray(pred.compute_point_cloud_distance(gt)), np.asarray(gt.compute_point_cloud_distance(pred))
    expected = {"chamfer_l1_added": a.mean() + c.mean(), "hausdorff": max(a.max(), c.max())}
    assert ce.evaluate(pred, gt, metrics=list(expected)).metrics == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("io", [o3d.io, o3d.t.io])
def test_open3ds_objects_score_as_their_files_do(io):
    pred, gt = io.read_triangle_mesh(str(SAMPLES[0])), io.read_point_cloud(str(SAMPLES[1]))
    assert ce.evaluate(pred, gt, "dtu").metrics == ce.evaluate(*SAMPLES, "dtu").metrics

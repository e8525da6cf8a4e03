import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

import chamfer_eval as ce
from benchmarks.make_workloads import join
from chamfer_eval import spatial
from tests.shapes import box


def iou(pred, gt, **options):
    result = ce.evaluate(pred, gt, metrics="iou", samples=10, **options)
    return result.metrics["iou"], " ".join(result.warnings)


@given(st.integers(0, 2**32))
def test_the_inside_of_a_convex_hull_is_behind_all_its_planes(seed):
    rng = np.random.default_rng(seed)
    hull, points = ConvexHull(rng.normal(size=(30, 3))), rng.normal(size=(rng.integers(1, 3000), 3))
    expected = (points @ hull.equations[:, :3].T + hull.equations[:, 3] < 0).all(axis=1)
    assert (spatial.inside(points, hull.points, hull.simplices) == expected).all()


def test_a_line_through_edges_and_vertices_counts_once():
    octahedron = ConvexHull(np.vstack([np.eye(3), -np.eye(3)]) * 4.5)
    grid = np.mgrid[-5:6, -5:6, -5:6].reshape(3, -1).T.astype(float, order="C")
    assert (spatial.inside(grid, octahedron.points, octahedron.simplices) == (np.abs(grid).sum(axis=1) < 4.5)).all()


def test_boxes_overlap_as_by_hand():
    assert iou(box(), box())[0] == 1
    assert iou(box([0.5, 0, 0], [1.5, 1, 1]), box())[0] == pytest.approx(1 / 3, abs=1e-3)
    assert iou(join(box(), box([0.25] * 3, [0.75] * 3)), box())[0] == pytest.approx(7 / 8, abs=1e-3)  # a cavity
    assert iou(box([2, 0, 0], [3, 1, 1]), box())[0] == 0


def test_a_far_speck_does_not_spoil_the_estimate():
    assert iou(join(box(high=[1, 1, 0.5]), box([50] * 3, [50.01] * 3)), box())[0] == pytest.approx(0.5, abs=1e-3)


def test_a_soup_of_triangles_is_closed_too():
    vertices, faces = box()
    assert iou((vertices[faces].reshape(-1, 3), np.arange(36).reshape(-1, 3)), box())[0] == 1


def test_what_has_no_inside_gets_a_reason_and_no_number():
    vertices, faces = box()
    for pred, reason in [
        ((vertices, faces[:-2]), "pred is open along 4 edges"),
        (vertices, "pred is no mesh"),
        ((vertices, np.vstack([faces, faces])), "each face twice"),
    ]:
        value, warnings = iou(pred, box())
        assert value is None
        assert reason in warnings


def test_a_protocol_may_count_an_open_mesh():
    vertices, faces = box()
    half_a_lid = vertices, faces[:-1]  # under the gap, the count above is even
    assert iou(half_a_lid, box(), set={"measure.open_meshes": "counted"})[0] == pytest.approx(0.5, abs=2e-3)


@pytest.mark.parametrize("store", [np.packbits, np.asarray])
def test_stored_occupancies_are_found_beside_the_cloud_and_move_with_it(store, tmp_path):
    points = np.array([[0.2, 0.5, 0.5], [0.7, 0.4, 0.5], [0.8, 0.4, 0.5], [1.2, 0.5, 0.5], [3, 3, 3]])
    np.savez(tmp_path / "pointcloud.npz", points=box()[0])
    np.savez(tmp_path / "points.npz", points=points, occupancies=store([True, True, True, False, False]))
    pred = box([0.5, 0, 0], [1.5, 1, 1])
    assert iou(pred, tmp_path / "pointcloud.npz", normalize="sphere")[0] == 2 / 4
    assert iou(pred, box()[0], occupancies=tmp_path / "points.npz")[0] == 2 / 4


def test_occupancies_that_do_not_fit_their_points_are_refused(tmp_path):
    np.savez(tmp_path / "points.npz", points=np.ones((20, 3)), occupancies=np.ones(7, np.uint8))
    with pytest.raises(ce.InputError, match="each of its 20 points"):
        iou(box(), box(), occupancies=tmp_path / "points.npz")

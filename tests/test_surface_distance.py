from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import chamfer_eval as ce
from benchmarks.make_workloads import Blob
from chamfer_eval import spatial
from tests.shapes import SQUARE, box, similarity


def exact_distance(point, triangle):
    """In rational arithmetic: the nearest of the three sides, or the plane if the foot falls inside."""
    p, *corners = (np.array([Fraction(value) for value in row]) for row in (point, *triangle))
    squares = []
    for a, b in combinations(corners, 2):
        share = min(max((p - a) @ (b - a) / ((b - a) @ (b - a)), 0), 1) if (a != b).any() else 0
        squares.append(sum((p - a - share * (b - a)) ** 2))
    u, v, w = corners[1] - corners[0], corners[2] - corners[0], p - corners[0]
    if determinant := (u @ u) * (v @ v) - (u @ v) ** 2:
        s, t = (
            ((v @ v) * (w @ u) - (u @ v) * (w @ v)) / determinant,
            ((u @ u) * (w @ v) - (u @ v) * (w @ u)) / determinant,
        )
        if s >= 0 and t >= 0 and s + t <= 1:
            squares.append(sum((w - s * u - t * v) ** 2))
    return float(min(squares)) ** 0.5


def ours(points, vertices, faces):
    return spatial.nearest_triangles(points.T, spatial.index_triangles(vertices, np.array(faces, np.int32)))


@given(st.integers(0, 2**32), st.integers(0, 20), st.sampled_from([0, 1e-9, 0.3, 1 - 1e-12, 1]))
def test_slivers_of_any_thinness_agree_with_exact_arithmetic(seed, thinness, foot):
    rng = np.random.default_rng(seed)
    a, b, aside = rng.normal(size=(3, 3))
    triangle = rng.permutation([a, b, a + foot * (b - a) + aside * 10.0**-thinness])
    on_it = rng.dirichlet([1, 1, 1], 8) @ triangle
    points = np.vstack([triangle, on_it + rng.normal(size=(8, 3)) * 10.0 ** -np.arange(0, 24, 3)[:, None]])
    expected = [exact_distance(point, triangle) for point in points]
    assert ours(points, triangle, [[0, 1, 2]]).distances == pytest.approx(expected, abs=1e-14, rel=0)


@pytest.mark.parametrize("axis", np.eye(3))
def test_triangles_that_are_a_point_or_a_segment_count(axis):
    vertices = np.array([[0.0, 0, 0], axis, 2 * axis])
    points = np.array([3 * axis, axis + np.roll(axis, 1) / 2, axis + np.roll(axis, 2) / 4])
    assert ours(points, vertices, [[0, 1, 2]]).distances.tolist() == [1, 0.5, 0.25]
    assert ours(points[:1], vertices, [[1, 1, 1]]).distances.tolist() == [2]


def test_the_tree_finds_what_trying_every_triangle_does(rng):
    vertices, faces = Blob.random(1.0, rng).mesh(0.3)
    faces = np.vstack([faces, rng.integers(len(vertices), size=(20, 3))])
    points = rng.normal(size=(2000, 3))
    every = np.array([ours(points, vertices, [face]).distances for face in faces])
    distances, rows, _ = ours(points, vertices, faces)
    assert distances == pytest.approx(every.min(axis=0), abs=1e-15)
    assert (every[rows, np.arange(len(points))] == distances).all()


def test_a_mesh_against_itself_scores_zero_and_has_no_floor(rng):
    mesh = Blob.random(1.0, rng).mesh(0.2)
    result = ce.evaluate(mesh, mesh, distance="surface", samples=5000)
    assert result.metrics["hausdorff"] == 0
    assert (result.floor["chamfer_l1"], result.floor["fscore@1%"], result.warnings) == (0, 1, [])
    assert "|distance:surface|" in result.signature


def test_nested_boxes_are_their_gap_apart():
    result = ce.evaluate(box([1] * 3, [9] * 3), box(high=[10] * 3), distance="surface", transform=np.eye(4))
    assert result.metrics["accuracy"] == pytest.approx(1, abs=1e-12)
    assert result.metrics["hausdorff"] == pytest.approx(3**0.5, rel=0.02)


def test_only_the_direction_towards_a_mesh_is_exact(rng):
    cloud = np.column_stack([rng.random((2000, 2)), np.full(2000, 0.001)])
    exact, sampled = (ce.evaluate(cloud, SQUARE, distance=how) for how in ("surface", "points"))
    assert (exact.metrics["accuracy"], exact.floor["accuracy"]) == (pytest.approx(0.001), 0)
    assert exact.metrics["completeness"] == sampled.metrics["completeness"]
    assert exact.floor["completeness"] == sampled.floor["completeness"] > 0


def test_the_triangles_move_with_the_prediction():
    matrix = similarity(40, (1, 2, 3), 2)
    moved = (SQUARE[0] - matrix[:3, 3]) @ np.linalg.inv(matrix[:3, :3]).T, SQUARE[1]
    assert ce.evaluate(moved, SQUARE, transform=matrix, distance="surface").metrics["hausdorff"] < 1e-14


def test_the_floors_advice_points_to_it_and_the_1_norm_is_not_faked(rng):
    assert "--distance surface" in ce.evaluate(SQUARE, SQUARE, samples=2000).warnings[0]
    result = ce.evaluate(SQUARE, SQUARE, distance="surface", metrics="chamfer_manhattan")
    assert result.metrics == {"chamfer_manhattan": None}
    assert "neither side has a surface" in ce.evaluate(SQUARE[0], SQUARE[0], distance="surface").warnings[0]


def test_nearest_gives_each_querys_face():
    distances, rows = ce.nearest([[0.1, 0.8, 2], [4, 0.5, 4]], SQUARE, distance="surface")
    assert (distances.tolist(), rows.tolist()) == (pytest.approx([2, 5]), [1, 0])

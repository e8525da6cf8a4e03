import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import chamfer_eval as ce
from chamfer_eval import spatial
from tests.shapes import SQUARE, torus

EVERYWHERE = np.array([[-np.inf] * 3, [np.inf] * 3])


def lattice(corners, box=EVERYWHERE):
    mesh = np.array(corners, float), np.array([[0, 1, 2]], np.int32), 0.2, box
    counts = spatial.lattice_counts(*mesh, 10**8)
    points = np.full((int(counts.sum()), 3), np.nan)
    spatial.fill_lattice(*mesh, counts, points)
    return points


def lattice_by_the_rule(corners):
    e1, e2 = corners[1:] - corners[0]
    l1, l2, twice_area = (np.sqrt((vector * vector).sum()) for vector in (e1, e2, np.cross(e1, e2)))
    points = []
    if twice_area > 0:
        step = 0.2 * np.sqrt(l1 * l2 / twice_area)
        n1, n2 = int(l1 / step), int(l2 / step)
        weights = [((i + 0.5) / n1, (j + 0.5) / n2) for i in range(n1) for j in range(n2)]
        points = [a * e1 + b * e2 + corners[0] for a, b in weights if a + b < 1]
    return np.reshape(points, (-1, 3))


@pytest.mark.parametrize(
    ("corners", "count"),
    [
        ([(0, 0, 0), (1.1, 0, 0), (0, 1.1, 0)], 10),
        ([(1.1, 0, 0), (0, 1.1, 0), (0, 0, 0)], 12),
        ([(0, 0, 0), (2.1, 0, 0), (0, 1.1, 0)], 25),
        ([(0, 0, 0), (0.5, 0, 0), (0, 0.3, 0)], 1),
        ([(0, 0, 0), (0.3, 0, 0), (0, 0.3, 0)], 0),
        ([(0, 0, 0), (5, 0, 0), (9, 0, 0)], 0),
    ],
)
def test_lattice_counts_worked_by_hand(corners, count):
    assert len(lattice(corners)) == count


triangles = arrays(float, (3, 3), elements=st.integers(-60, 60).map(lambda tenths: tenths / 10), fill=st.nothing())


@given(triangles)
def test_the_lattice_has_the_bits_of_the_rule(corners):
    assert np.array_equal(lattice(corners), lattice_by_the_rule(corners))


@given(triangles)
def test_a_box_leaves_out_only_the_points_outside_it(corners):
    box, whole = np.array([[-2.013, -1.017, -3.019], [1.011, 4.023, 2.029]]), lattice_by_the_rule(corners)
    assert np.array_equal(lattice(corners, box), whole[((box[0] <= whole) & (whole <= box[1])).all(axis=1)])


def test_a_huge_face_costs_only_its_part_in_the_box():
    points = lattice([(-1e9, -1e9, 0), (3e9, -1e9, 0), (-1e9, 3e9, 0)], np.array([[0.0, 0, -1], [20, 20, 1]]))
    assert len(points) == pytest.approx(100 * 100, rel=0.03)


@pytest.mark.parametrize("edge", [1e4, 1e9, 1e30])
def test_a_face_that_would_not_fit_is_refused_and_named(edge, rng):
    vertices = np.vstack([SQUARE[0], [[0, 0, 0], [edge, 0, 0], [0, edge, 0]]])
    with pytest.raises(ce.InputError, match=r"largest faces are face 2 \(area"):
        ce.evaluate((vertices, [*SQUARE[1], [4, 5, 6]]), 50 * torus(1000, rng), "dtu")


def test_samples_are_uniform_by_area():
    # The square as one large triangle and two small ones. The mean distance to a corner has a closed form.
    mesh = np.vstack([SQUARE[0], [[0.1, 1, 0]]]), [[0, 1, 2], [0, 2, 4], [0, 4, 3]]
    scores = ce.evaluate(mesh, [[0, 1, 0]], metrics="accuracy,accuracy_rms").metrics
    assert scores["accuracy"] == pytest.approx((2**0.5 + np.arcsinh(1)) / 3, rel=0.004)
    assert scores["accuracy_rms"] ** 2 == pytest.approx(2 / 3, rel=0.008)


@pytest.mark.parametrize(
    ("cloud", "options", "drawn"), [(10, {}, 100_000), (120_000, {}, 120_000), (120_000, {"samples": 7}, 7)]
)
def test_how_many_samples_are_drawn(cloud, options, drawn, rng):
    last = ce.evaluate(SQUARE, rng.random((cloud, 3)), metrics="accuracy", **options).steps[-1]
    assert (last.pred.points, last.gt.points) == (drawn, cloud)


def test_a_mesh_against_itself_scores_its_floor():
    result = ce.evaluate(SQUARE, SQUARE)
    poisson = 0.5 / 100_000**0.5
    assert result.metrics["chamfer_l1"] == pytest.approx(poisson, rel=0.01)
    assert result.floor["chamfer_l1"] == pytest.approx(poisson, rel=0.03)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import chamfer_eval as ce
from chamfer_eval import spatial
from tests.shapes import HARD, greedy_thinning, hard_clouds, in_order, torus, voxel_means


def assert_greedy(points, spacing, priorities):
    expected = greedy_thinning(points, spacing, np.argsort(priorities, kind="stable"))
    assert np.array_equal(spatial.thin(points, spacing, priorities.astype(np.uint32)), expected)


@pytest.mark.parametrize("spacing", [1e-3, 0.02, 0.3])
@pytest.mark.parametrize("kind", HARD)
def test_thinning_is_the_greedy_rule(kind, spacing, rng):
    points = hard_clouds(4000, rng)[kind]
    assert_greedy(points, spacing, rng.integers(2**32, size=len(points)))


def test_thinning_is_the_greedy_rule_across_many_tiles(rng):
    assert_greedy(torus(300_000, rng), 0.008, rng.integers(2**32, size=300_000))


def test_thinning_is_the_greedy_rule_in_a_crowd_on_a_tile_border(rng):
    crowd = 0.382 * 64 + rng.normal(0, 1.5, (50_000, 3))
    assert_greedy(crowd, 1.0, rng.integers(2**32, size=50_000))


@given(arrays(np.int8, st.tuples(st.integers(1, 300), st.just(3)), elements=st.integers(20, 28)), st.integers(0, 9))
def test_exact_ties_in_distance_and_priority(cells, seed):
    assert_greedy(cells.astype(float), 1.0, np.random.default_rng(seed).integers(4, size=len(cells)) << 30)


def test_a_point_exactly_one_spacing_away_is_removed():
    points = np.array([[0.0, 0, 0], [0.25, 0, 0], [0.5, 0, 0]])
    assert spatial.thin(points, 0.25, np.arange(3, dtype=np.uint32)).tolist() == [True, False, True]


@pytest.mark.parametrize(
    "kind", ["volume", "surface", "single point", "duplicates", "grid with ties", "survey coordinates"]
)
def test_voxel_means_equal_a_direct_grouping(kind, rng):
    points, size = hard_clouds(200_000, rng)[kind], 1 / 96
    means = spatial.voxel_means(points, points.min(axis=0) - size / 2, size)
    assert np.array_equal(in_order(means), in_order(voxel_means(points, size)))


def test_the_voxel_step_starts_half_a_voxel_below_the_minimum():
    profile = {"steps": [{"step": "voxel", "side": "pred", "size": 1}]}
    pred = [[0, 0, 0], [0.4, 0, 0], [0.6, 0, 0], [1.4, 0, 0]]  # means at 0.2 and 1
    assert ce.evaluate(pred, [[0, 0, 0]], profile).metrics["accuracy"] == pytest.approx(0.6)


def test_voxels_too_fine_for_the_extent_are_refused():
    with pytest.raises(ce.InputError, match="far outliers"):
        ce.evaluate([[0, 0, 0], [-1e15, 0, 0]], [[0, 0, 0]], {"steps": [{"step": "voxel", "size": 0.01}]})


def test_thinning_stays_linear_where_cells_outrun_the_integers(rng):
    points = np.tile(rng.normal(size=(200_000, 3)) * 1e25, (2, 1))
    assert spatial.thin(points, 0.2, rng.integers(2**32, size=400_000, dtype=np.uint32)).sum() == 200_000

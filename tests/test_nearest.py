import multiprocessing
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

import chamfer_eval as ce
from chamfer_eval import spatial
from tests.shapes import HARD, hard_clouds, torus

coordinates = st.floats(-1e15, 1e15) | st.sampled_from([0.0, 1.0, 2.0, 1e-300])
clouds = arrays(float, st.tuples(st.integers(1, 200), st.just(3)), elements=coordinates)


@given(clouds, clouds, st.sampled_from([1, 2]))
def test_distances_have_the_very_bits_of_brute_force(queries, points, norm):
    offsets = np.abs(queries[:, None] - points[None]) ** norm
    table = (offsets[..., 0] + offsets[..., 1] + offsets[..., 2]) ** (1 / norm)
    distances, rows = ce.nearest(queries, points, norm=norm)
    assert np.array_equal(distances, table.min(axis=1))
    assert np.array_equal(distances, table[np.arange(len(queries)), rows])


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("kind", HARD)
def test_hard_clouds_agree_with_scipy(kind, norm, rng):
    points, others = hard_clouds(9000, rng)[kind], hard_clouds(3000, rng)
    for queries in (others[kind], others["volume"], points):
        distances, rows = ce.nearest(queries, points, norm=norm)
        np.testing.assert_allclose(distances, cKDTree(points).query(queries, p=norm)[0], rtol=1e-15)
        np.testing.assert_allclose(distances, np.linalg.norm(queries - points[rows], norm, axis=1), rtol=1e-15)


@pytest.mark.parametrize("kind", [kind for kind in HARD if kind != "single point"])
def test_k_neighbours_agree_with_brute_force(kind, rng):
    points, queries = hard_clouds(3000, rng)[kind], hard_clouds(200, rng)[kind]
    tree, table = spatial.build_tree(points), cdist(queries, points)
    rows = tree.order[spatial.k_nearest(queries, tree, 30)]
    assert all(len(set(row)) == 30 for row in rows)
    np.testing.assert_allclose(np.take_along_axis(table, rows, 1), np.sort(table)[:, :30], rtol=1e-15)


def test_only_wanted_queries_are_answered(rng):
    queries, points = torus(5000, rng), torus(4000, rng)
    tree = spatial.build_tree(queries)
    wanted = (queries[tree.order, 0] > 0) & (rng.random(5000) < 0.7)
    found = spatial.search(tree, spatial.build_tree(points), wanted=wanted, rows=True)
    distances, rows = cKDTree(points).query(queries[tree.order[wanted]])
    np.testing.assert_allclose(found.distances, distances, rtol=1e-15)
    assert np.array_equal(found.rows, rows)


def test_2d_points():
    distances, rows = ce.nearest([[0, 0], [5, 5]], [[3, 4], [5, 6]])
    assert (distances.tolist(), rows.tolist()) == ([5, 1], [0, 1])


def test_a_point_that_is_not_finite_is_refused_because_rows_would_shift():
    with pytest.raises(ce.InputError, match="first in row 1"):
        ce.nearest([[0, 0, 0]], [[1, 0, 0], [np.nan, 0, 0], [2, 0, 0]])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
def test_a_forked_worker_can_search(rng):
    a, b = torus(30_000, rng), torus(30_000, rng)
    expected = ce.chamfer_distance(a, b)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(ce.chamfer_distance, (a, b)).get(30) == expected


def test_a_second_process_compiles_nothing_whatever_its_arrays_layout():
    ce.nearest(np.eye(3), np.eye(3))
    program = """
import numpy as np, chamfer_eval as ce
from chamfer_eval import spatial
frozen = np.eye(3); frozen.flags.writeable = False
with spatial.on_compile(lambda: print("compiling")):
    print(ce.chamfer_distance(frozen, np.asfortranarray(np.eye(3, dtype="f4") * 2)))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "1.0\n"


@pytest.mark.parametrize("name", HARD)
def test_one_walk_serves_both_norms(name, rng):
    queries, points = (hard_clouds(1500, rng)[name] for _ in range(2))
    tree, wanted = spatial.build_tree(queries), rng.random(len(queries)) < 0.9
    matches = spatial.search(tree, spatial.build_tree(points), both=True, wanted=wanted, rows=True)
    x, y, z = np.abs(queries[tree.order[wanted], None] - points).transpose(2, 0, 1)
    assert (matches.manhattan == (x + y + z).min(axis=1)).all()
    assert (matches.distances == np.sqrt((x * x + y * y + z * z).min(axis=1))).all()


@pytest.mark.parametrize("name", HARD)
@pytest.mark.parametrize("k", [1, 2, 30])
def test_k_neighbours_and_their_axes_match_brute_force(name, k, rng):
    queries, points = (hard_clouds(700, rng)[name] for _ in range(2))
    tree = spatial.build_tree(points)
    places, scatters, axes = spatial.patches_around(queries, tree, k)
    x, y, z = (queries[:, None] - points).transpose(2, 0, 1)
    squares = x * x + y * y + z * z
    assert (np.take_along_axis(squares, tree.order[places], 1) == np.sort(squares)[:, :k]).all()
    assert (np.diff(np.sort(places)) > 0).all()
    offsets = tree.xyz.T[places] - tree.xyz.T[places[:, :1]]
    spread = offsets - offsets.mean(axis=1, keepdims=True)
    errors = axes.transpose(0, 2, 1) * scatters[:, None] @ axes - spread.transpose(0, 2, 1) @ spread
    assert (np.abs(errors).max(axis=(1, 2)) <= 1e-12 * scatters[:, 2] + 1e-300).all()

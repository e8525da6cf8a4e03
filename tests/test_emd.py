import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

import chamfer_eval as ce
from chamfer_eval import spatial
from tests.shapes import HARD, blob, hard_clouds, sphere


def exact(a, b):
    """Unequal clouds are repeated to a common size."""
    size = np.lcm(len(a), len(b))
    costs = cdist(np.repeat(a, size // len(a), axis=0), np.repeat(b, size // len(b), axis=0))
    return costs[linear_sum_assignment(costs)].mean()


def test_the_published_sphere_table_is_reproduced():
    seeded = np.random.default_rng
    rng = seeded(2)
    state = rng.bit_generator.state  # the table's script has drawn from this generator before
    state["state"]["state"] = 25508574019387155699308397480936156672
    rng.bit_generator.state = state
    gt, pool, fresh = sphere(500, seeded(10)), sphere(2000, seeded(13)), sphere(500, seeded(11))
    noisy, top = fresh + rng.normal(0, 0.03, (500, 3)), np.where(pool[:, 2] > 0, 3.0, 1.0)
    top_heavy = pool[rng.choice(2000, 500, replace=False, p=top / top.sum())]
    rows = [(fresh, 0.0793, 0.1556), (noisy, 0.0862, 0.1611), (top_heavy, 0.0815, 0.3005)]
    for pred, chamfer, emd in [*rows, (pool[pool[:, 2] < 0.5][:500], 0.1266, 0.2749)]:
        scores = ce.evaluate(pred, gt, metrics="chamfer_l1,emd").metrics
        assert scores == pytest.approx({"chamfer_l1": chamfer, "emd": emd}, abs=5e-5)


def test_the_worked_case():
    pred, gt = [[1, 0, 0], [1, 0.5, 0], [4, 4, 0]], [[0, 0, 0], [1, 0, 0], [0, 2, 0]]
    assert ce.chamfer_distance(pred, gt, "emd") == pytest.approx(1.863390, abs=1e-6)


def test_unequal_sizes_share_their_mass():
    assert ce.chamfer_distance([[0, 0], [1, 0], [5, 0]], [[0, 0], [6, 0]], "emd") == pytest.approx(4 / 3)  # 1/6+5/6+1/3


@given(st.integers(1, 18), st.integers(1, 18), st.integers(0, 2**32))
def test_small_clouds_of_any_sizes_are_exact(n, m, seed):
    a, b = np.split(np.random.default_rng(seed).normal(size=(n + m, 3)).round(1), [n])
    assert ce.chamfer_distance(a, b, "emd") == pytest.approx(exact(a, b), rel=1e-8, abs=1e-11)


@pytest.mark.parametrize("name", [name for name in HARD if name != "halving"])
@pytest.mark.parametrize("size", [300, 200])
def test_the_optimum_lies_between_the_bound_and_the_cost(name, size, rng):
    a, b = hard_clouds(300, rng)[name][-300:], hard_clouds(300, rng)["volume" if size == 200 else name][-size:]
    cost, bound, _ = spatial.transport(a, b, 0.01)
    assert bound * (1 - 1e-12) <= exact(a, b) <= cost * (1 + 1e-12)


def test_the_largest_exact_size_is_exact(rng):
    a, b = blob(2048, rng), blob(2048, rng, shape=1)
    assert ce.chamfer_distance(a, b, "emd") == pytest.approx(exact(a, b), rel=1e-12)


def test_a_larger_pair_is_certified_within_its_tolerance(rng):
    a, b = blob(2500, rng) + [0.05, 0, 0], blob(2500, rng)
    optimum = exact(a, b)
    for tolerance in (0.01, 0.0001):
        scores = ce.evaluate(a, b, metrics="emd,emd_bound", set={"measure.emd_tolerance": tolerance}).metrics
        assert scores["emd_bound"] <= optimum <= scores["emd"] <= (1 + tolerance) * scores["emd_bound"]


def test_a_cloud_is_at_zero_from_its_shuffled_self(rng):
    points = blob(3000, rng)
    assert ce.chamfer_distance(points, rng.permutation(points), "emd") == 0


def test_what_cannot_be_certified_is_undefined(rng):
    a, b = (np.vstack([blob(2100, rng), [[1e15, 0, 0]]]) for _ in range(2))
    result = ce.evaluate(a, b, metrics="emd")
    assert result.metrics == {"emd": None}
    assert "outliers" in result.warnings[-1]


def test_large_clouds_are_subsampled_by_seed_to_the_size_in_the_signature(rng):
    a, b = blob(5000, rng), blob(4000, rng)
    first, again, other = (ce.evaluate(a, b, metrics="emd", set={"measure.emd_points": 300}, seed=s) for s in (0, 0, 1))
    assert "|emd:300|" in first.signature
    assert first.metrics == again.metrics != other.metrics
    assert first.metrics["emd"] == pytest.approx(exact(a[:300], b[:300]), rel=0.3)


def test_asking_for_emd_leaves_a_baseline_comparable(shell, tmp_path, rng):
    for name in ("a", "b"):
        np.save(tmp_path / name, blob(100, rng))
    pair, saved = (tmp_path / "a.npy", tmp_path / "b.npy"), tmp_path / "base.json"
    shell(*pair, "--json", saved)
    assert shell(*pair, "--baseline", saved, "--require", "emd<1")[0] == 0
    assert shell(*pair, "--baseline", saved, "--require", "emd<0.01")[0] == 1

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, directed_hausdorff

import chamfer_eval as ce
from chamfer_eval import spatial
from chamfer_eval.metrics import catalogue
from tests.shapes import TORUS_AREA, torus

P = np.array([[0, 0, 0], [1, 0, 0], [1, 0.5, 0], [4, 4, 0]])  # a = 0, 0, 0.5, √20
G = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0.0]])  # c = 0, 0, √3.25


@pytest.mark.parametrize(
    ("name", "by_hand"),
    [
        ("chamfer_l1", 0.921980),
        ("chamfer_l1_added", 1.843959),
        ("chamfer_sq", 3.072917),
        ("chamfer_sq_added", 6.145833),
        ("chamfer_fan", 23.5),
        ("chamfer_barrow", 4.972136),
        ("chamfer_manhattan", 2.291667),
        ("hausdorff", 4.472136),
        ("hausdorff_sq", 20),
        ("hausdorff_p95", 3.876316),
        ("accuracy_median", 0.25),
        ("accuracy_rms", 2.25),
        ("completeness_max", 1.802776),
        ("precision@0.5", 2 / 4),
        ("recall@0.5", 2 / 3),
        ("fscore@0.5", 0.571429),
        ("precision@26%", 3 / 4),
    ],
)
def test_a_worked_case_separates_the_conventions(name, by_hand):
    assert ce.evaluate(P, G, metrics=[name]).metrics == {name: pytest.approx(by_hand, abs=1e-6)}


def test_a_profile_may_count_a_distance_equal_to_the_threshold():
    scores = ce.evaluate(P, G, tau=0.5, set={"measure.within": "<="}).metrics
    assert scores["fscore@0.5"] == pytest.approx(0.705882, abs=1e-6)


@given(st.integers(1, 60), st.integers(1, 60), st.integers(0, 1000).map(lambda tenths: tenths / 10))
def test_statistics_equal_numpys(pred_count, gt_count, rank):
    rng = np.random.default_rng([pred_count, gt_count])
    pred, gt = rng.random((pred_count, 3)), rng.random((gt_count, 3))
    a, c, blocks = cdist(pred, gt).min(axis=1), cdist(pred, gt).min(axis=0), cdist(pred, gt, "cityblock")
    expected = {
        f"accuracy_p{rank:g}": np.percentile(a, rank),
        "completeness_median": np.median(c),
        "completeness_rms": np.sqrt(np.mean(c**2)),
        "hausdorff": max(directed_hausdorff(pred, gt)[0], directed_hausdorff(gt, pred)[0]),
        "chamfer_manhattan": blocks.min(axis=0).mean() + blocks.min(axis=1).mean(),
    }
    assert ce.evaluate(pred, gt, metrics=list(expected)).metrics == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("rule", "accuracy", "manhattan"), [("drop", 0, 0 + 2 / 3), ("clamp", 1 / 4, 1 / 4 + 2 / 3)])
def test_a_cut_off_changes_means_but_not_maxima_or_shares(rule, accuracy, manhattan):
    result = ce.evaluate(P, G, tau=1, set={"measure.accuracy_cutoff": {"limit": 0.5, "rule": rule}})
    assert (result.metrics["accuracy"], result.metrics["chamfer_manhattan"]) == pytest.approx((accuracy, manhattan))
    assert (result.metrics["hausdorff"], result.metrics["precision@1"]) == (20**0.5, 3 / 4)
    assert result.cut_off == {"accuracy": 0.5}


def test_a_mean_of_nothing_is_undefined_and_says_why():
    result = ce.evaluate(P + 99, G, set={"measure.accuracy_cutoff": {"limit": 1, "rule": "drop"}})
    assert (result.metrics["accuracy"], result.metrics["chamfer_l1"], result.metrics["fscore@1%"]) == (None, None, 0)
    assert "every accuracy distance is past the cut-off" in result.warnings[0]


def test_a_percentage_of_a_single_point_is_undefined():
    result = ce.evaluate(P, G[:1])
    assert result.metrics["fscore@1%"] is None
    assert "no extent" in result.warnings[0]


@pytest.mark.parametrize(
    ("names", "searches"), [("accuracy,precision@1", [False]), ("chamfer_manhattan", [True, True])]
)
def test_only_the_searches_needed_are_run(names, searches, monkeypatch):
    seen, search = [], spatial.search
    monkeypatch.setattr(spatial, "search", lambda *a, **k: seen.append(k["both"]) or search(*a, **k))
    ce.evaluate(P, G, metrics=names)
    assert seen == searches


def test_quadrupling_the_samples_halves_l1_quarters_the_square_and_leaves_fans_sum(rng):
    sparse, dense = (ce.evaluate(torus(n, rng), torus(n, rng)).metrics for n in (16_000, 64_000))
    assert sparse["chamfer_l1"] / dense["chamfer_l1"] == pytest.approx(2, rel=0.02)
    assert sparse["chamfer_sq_added"] / dense["chamfer_sq_added"] == pytest.approx(4, rel=0.03)
    assert [sparse["chamfer_fan"], dense["chamfer_fan"]] == pytest.approx([2 * TORUS_AREA / np.pi] * 2, rel=0.03)


def test_every_listed_metric_can_be_asked_for_by_its_name():
    names = [metric.name for metric in catalogue()]
    assert list(ce.evaluate(P, G, metrics=names).metrics) == names


def test_a_plain_fscore_is_at_the_profiles_own_threshold_or_else_at_each():
    own = ce.evaluate(P, G, metrics="fscore", set={"measure.tau": 0.5})
    assert own.metrics == {"fscore": pytest.approx(4 / 7)}
    assert "tau:0.5" in own.signature
    assert list(ce.evaluate(P, G, metrics="fscore", tau="0.50,1e-3,2%").metrics) == [
        "fscore@0.5",
        "fscore@0.001",
        "fscore@2%",
    ]


def test_a_misspelt_metric_gets_the_nearest():
    with pytest.raises(ce.UsageError, match="Did you mean 'hausdorff'"):
        ce.evaluate(P, G, metrics="+hausdorf")


def test_chamfer_distance_in_2d():
    assert ce.chamfer_distance([[0, 0], [2, 0]], [[0, 0], [3, 0]], "chamfer_sq_added") == 1.0

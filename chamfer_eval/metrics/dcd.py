"""The density-aware Chamfer distance of Wu et al. 2021. No cut-off applies."""

import numpy as np

from chamfer_eval.metrics.cloud import Search
from chamfer_eval.metrics.comparison import Comparison
from chamfer_eval.metrics.metric import Metric
from chamfer_eval.metrics.rules import Measure


def _term(search: Search, rules: Measure) -> float:
    """The mean of 1 - ratio exp(-alpha d²) / k^lambda, where k queries share the nearest point."""
    distances, rows = search.matches[:2]
    ratio = max(len(rows) / len(search.target.scored_rows), rules.dcd_non_reg)
    weights = ratio / (np.bincount(rows)[rows] ** rules.dcd_lambda + 1e-6)
    return float(np.mean(1 - weights * np.exp(-rules.dcd_alpha * np.square(distances))))


def _dcd(pair: Comparison) -> float:
    return (_term(pair.there, pair.rules) + _term(pair.back, pair.rules)) / 2


DCD = Metric("dcd", "1 - exp(-alpha d²) / k", "Wu et al. 2021", _dcd, 0, has_floor=False, needs="matches")

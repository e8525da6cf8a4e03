"""The earth mover's distance between the scored points, each side with a mass of 1. No cut-off applies."""

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.arrays import Floats
from chamfer_eval.errors import UndefinedError
from chamfer_eval.metrics.cloud import Cloud
from chamfer_eval.metrics.comparison import Comparison
from chamfer_eval.metrics.metric import Metric

EXACT_POINTS = 2048
_EXACT = 1e-9


def emd_sizes(pair: Comparison) -> tuple[int, ...]:
    """A subsample is a multiple of the other side's size: whole masses move several times faster than split ones."""
    sizes, limit = (len(pair.pred.scored_rows), len(pair.gt.scored_rows)), pair.rules.emd_points
    fewer = min(*sizes, limit)
    return tuple(size if size <= limit else limit // fewer * fewer for size in sizes)


def _transport(pair: Comparison) -> tuple[float, float]:
    """A plan's cost, and a cost that no plan is under."""
    pred, gt = map(_subsample, (pair.pred, pair.gt), emd_sizes(pair))
    is_small = max(len(pred), len(gt)) <= EXACT_POINTS
    if is_small and len(pred) == len(gt):
        from scipy.optimize import linear_sum_assignment
        from scipy.spatial.distance import cdist

        costs = cdist(pred, gt)
        # Prices change no assignment's rank, but good ones leave SciPy little to search.
        prices = spatial.transport(pred, gt, 0.01).prices if len(pred) > 600 else 0
        return (float(costs[linear_sum_assignment(costs + prices)].mean()),) * 2
    cost, bound, _ = spatial.transport(pred, gt, _EXACT if is_small else pair.rules.emd_tolerance)
    rounding = _EXACT * np.median(np.abs(gt - np.median(gt, axis=0)).max(axis=1))
    if cost > (1 + pair.rules.emd_tolerance) * bound + rounding:
        raise UndefinedError(f"far outliers leave too few digits to narrow it down from {bound:.3g} to {cost:.3g}")
    return cost, bound


def _subsample(cloud: Cloud, count: int) -> Floats:
    points = cloud.queries.T
    if len(points) > count:
        points = points[cloud.random("emd").choice(len(points), count, replace=False)]
    return np.ascontiguousarray(points)


def _total(pair: Comparison) -> float:
    return pair.once(_transport)[0] * len(pair.pred.scored_rows)


TRANSPORTS = [
    Metric("emd_fan", "emd times pred's points", "Fan et al. 2017", _total, has_floor=False),
    Metric("emd", "mean matched distance", "Rubner; Fan et al.", lambda p: p.once(_transport)[0], has_floor=False),
    Metric("emd_bound", "exact emd is at least this", "Bertsekas", lambda p: p.once(_transport)[1], has_floor=False),
]

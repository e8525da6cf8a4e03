"""Metrics by name."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from chamfer_eval.errors import UsageError, suggest
from chamfer_eval.metrics import eth3d, hausdorff, one_sided
from chamfer_eval.metrics.chamfer import CHAMFER_RMS, CONVENTIONS
from chamfer_eval.metrics.dcd import DCD
from chamfer_eval.metrics.emd import TRANSPORTS
from chamfer_eval.metrics.fscore import SHARES, Threshold, shares
from chamfer_eval.metrics.iou import IOU
from chamfer_eval.metrics.metric import Metric
from chamfer_eval.metrics.normals import AGREEMENTS

_FIXED = {
    metric.name: metric
    for metric in (
        *CONVENTIONS,
        CHAMFER_RMS,
        *one_sided.STATISTICS,
        *hausdorff.MAXIMA,
        *TRANSPORTS,
        DCD,
        IOU,
        *AGREEMENTS,
    )
}
_BY_THRESHOLD: dict[str, Callable[[Threshold], dict[str, Metric]]] = dict.fromkeys(SHARES, shares)
_BY_THRESHOLD |= dict.fromkeys(eth3d.NAMES, eth3d.shares)

STANDARD = (
    *("accuracy", "completeness", "accuracy_median", "completeness_median"),
    *(metric.name for metric in CONVENTIONS),
    "hausdorff",
)


def catalogue() -> list[Metric]:
    """Every metric, with one example of each that takes a percentile or a threshold."""
    percentiles = [
        *(one_sided.percentile(direction, 90) for direction in one_sided.DIRECTIONS),
        hausdorff.percentile(95),
    ]
    example = Threshold(1, relative=True)
    return [*_FIXED.values(), *percentiles, *shares(example).values(), *eth3d.shares(example).values()]


def find_metric(name: str) -> Metric:
    """The metric with this full name, such as `chamfer_l1`, `accuracy_p90` or `fscore@1%`."""
    if name in _FIXED:
        return _FIXED[name]
    family, at, threshold = name.partition("@")
    if at and family in _BY_THRESHOLD:
        return _BY_THRESHOLD[family](Threshold.parse(threshold))[family]
    if (found := re.fullmatch(r"(\w+)_p(\d+(?:\.\d+)?)", name)) and (rank := float(found[2])) <= 100:
        if found[1] == "hausdorff":
            return hausdorff.percentile(rank)
        for direction in one_sided.DIRECTIONS:
            if found[1] == direction:
                return one_sided.percentile(direction, rank)
    raise UsageError(f"metric {name!r}", "does not exist", suggest(name, (metric.name for metric in catalogue())))


@cache
def stored_metric(name: str) -> Metric:
    """The metric that a result has under this name, to learn its unit and direction."""
    name = name.lower()
    return shares(Threshold(1, relative=False), named=False)[name] if name in SHARES else find_metric(name)


def select_metrics(names: Iterable[str], thresholds: Sequence[Threshold], own: Threshold | None) -> list[Metric]:
    """Each named metric once. A plain `fscore` is at the profile's own threshold, or else at each of `thresholds`."""
    metrics = []
    for name in names:
        if name not in _BY_THRESHOLD:
            metrics.append(find_metric(name))
        elif own is not None and name in SHARES:
            metrics.append(shares(own, named=False)[name])
        elif thresholds:
            metrics += [_BY_THRESHOLD[name](threshold)[name] for threshold in thresholds]
        else:
            raise UsageError(f"metric {name!r}", "has no threshold in this profile", f"Pass --tau, or write {name}@1%.")
    return list({metric.name: metric for metric in metrics}.values())

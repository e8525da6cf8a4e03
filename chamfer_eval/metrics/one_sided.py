"""Accuracy and completeness: statistics of one direction's distances."""

import math
from collections.abc import Callable
from typing import Literal

from chamfer_eval.metrics.distances import Distances
from chamfer_eval.metrics.metric import Metric

Direction = Literal["accuracy", "completeness"]
DIRECTIONS: tuple[Direction, Direction] = ("accuracy", "completeness")
_SENSES = {"accuracy": "pred to gt", "completeness": "gt to pred"}


def _statistic(
    direction: Direction,
    suffix: str,
    formula: str,
    source: str,
    value: Callable[[Distances], float],
    floor: bool = True,
) -> Metric:
    formula = formula.format(d=direction[0], sense=_SENSES[direction])
    return Metric(direction + suffix, formula, source, lambda pair: value(getattr(pair, direction)), has_floor=floor)


def percentile(direction: Direction, rank: float) -> Metric:
    formula = f"percentile {rank:g} of {{d}}"
    return _statistic(direction, f"_p{rank:g}", formula, "Middlebury", lambda d: d.percentile(rank), floor=rank < 100)


STATISTICS = [
    metric
    for direction in DIRECTIONS
    for metric in (
        _statistic(direction, "", "mean {d} ({sense})", "DTU", lambda d: d.mean),
        _statistic(direction, "_median", "median {d}", "DTU", lambda d: d.median),
        _statistic(direction, "_rms", "root of mean {d}²", "Metro", lambda d: math.sqrt(d.mean_square)),
        _statistic(direction, "_max", "max {d}", "Metro", lambda d: d.maximum, floor=False),
    )
]

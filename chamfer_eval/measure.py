"""From prepared points to metrics, their floors, and what a reader should be told about them."""

import math
from dataclasses import dataclass, replace

from chamfer_eval.advice import floor_advice
from chamfer_eval.metrics.distances import Cloud, Comparison
from chamfer_eval.metrics.floor import floor_distances
from chamfer_eval.metrics.metric import Metric
from chamfer_eval.metrics.one_sided import DIRECTIONS
from chamfer_eval.profile.schema import Measure
from chamfer_eval.steps.state import State


@dataclass(frozen=True)
class Scores:
    metrics: dict[str, float | None]
    floor: dict[str, float]
    cut_off: dict[str, float]
    warnings: list[str]


def measure(state: State, clouds: tuple[Cloud, Cloud], rules: Measure, metrics: list[Metric], *, floor: bool) -> Scores:
    pred, gt = clouds
    actual = Comparison(
        pred.distances_to(gt, rules.accuracy_cutoff),
        gt.distances_to(pred, rules.completeness_cutoff),
        state.gt.geometry.box.longest_edge,
        inclusive=rules.within == "<=",
    )
    ideal = replace(
        actual,
        accuracy=floor_distances(pred, gt, actual.accuracy, state.random(state.gt, "floor")),
        completeness=floor_distances(gt, pred, actual.completeness, state.random(state.pred, "floor")),
    )
    values = _defined(metrics, actual)
    floors = _defined([metric for metric in metrics if floor and metric.has_floor and metric.name in values], ideal)
    cut_off: dict[str, float] = {
        name: share for name in DIRECTIONS if (share := getattr(actual, name).share_cut_off) is not None
    }
    undefined = [metric for metric in metrics if metric.name not in values]
    warnings = [*_why_undefined(undefined, cut_off), *floor_advice(metrics, values, floors, ideal, state)]
    return Scores({metric.name: values.get(metric.name) for metric in metrics}, floors, cut_off, warnings)


def _defined(metrics: list[Metric], pair: Comparison) -> dict[str, float]:
    return {metric.name: value for metric in metrics if math.isfinite(value := metric.compute(pair))}


def _why_undefined(undefined: list[Metric], cut_off: dict[str, float]) -> list[str]:
    emptied = " and ".join(name for name, share in cut_off.items() if share == 1)
    reasons = {
        f"every {emptied} distance is past the cut-off": [metric.name for metric in undefined if metric.power],
        "the ground truth has no extent to take a percentage of": [
            metric.name for metric in undefined if not metric.power
        ],
    }
    return [f"{', '.join(names)}: undefined, because {reason}" for reason, names in reasons.items() if names]

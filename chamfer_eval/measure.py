"""From prepared points to metrics, their floors, and what a reader should be told about them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.advice import advice
from chamfer_eval.error_maps import ErrorMap, ErrorMaps
from chamfer_eval.errors import InputError, UndefinedError
from chamfer_eval.geometry import Occupancies, transform_points
from chamfer_eval.metrics.cloud import Cloud, Need, NormalSource
from chamfer_eval.metrics.comparison import Comparison
from chamfer_eval.metrics.floor import floor_distances
from chamfer_eval.metrics.metric import Metric
from chamfer_eval.metrics.normals import normal_source
from chamfer_eval.metrics.one_sided import DIRECTIONS
from chamfer_eval.metrics.rules import Measure
from chamfer_eval.steps.state import ROLES, Role, Side, State

_LEAF = 48  # smaller than usual, since a leaf is mostly scanned in two norms


@dataclass(frozen=True)
class Scores:
    metrics: dict[str, float | None]
    floor: dict[str, float]
    cut_off: dict[str, float]
    normals: dict[Role, NormalSource]
    warnings: list[str]
    maps: ErrorMaps | None


def compare(state: State, rules: Measure, needs: frozenset[Need], occupancies: Occupancies | None) -> Comparison:
    def cloud(side: Side, tree: "spatial.Tree") -> Cloud:
        scored = None if side.scored is None else side.scored.take(tree.order)
        random = partial(state.random, side)
        return Cloud(side.name, side.geometry, side.points, tree, random, scored, side.normals, state.dimensions)

    def between(sides: Sequence[Side]) -> Comparison:
        pred, gt = map(cloud, sides, spatial.build_trees(*(side.points for side in sides), leaf=_LEAF))
        return Comparison.of(pred, gt, rules, needs, state.gt.geometry.box.longest_edge, occupancies)

    if occupancies and state.gt.has_moved:
        occupancies = occupancies._replace(points=transform_points(occupancies.points, state.gt.matrix))
    whole = between(state.sides)
    if rules.zero_sums == "scored" or (trimmed := tuple(map(_without_zero_sums, state.sides))) == state.sides:
        return whole
    return between(trimmed).with_shares_of(whole)


def _without_zero_sums(side: Side) -> Side:
    x, y, z = side.points.T.astype(np.float32)
    if not (trimmed := side.keeping(x + y + z != 0)).scored_count:
        raise InputError(
            side.name, "has only points with x + y + z = 0, which count as padding", "Check the job that made it."
        )
    return trimmed


def measure(state: State, actual: Comparison, metrics: list[Metric], *, floor: bool, maps: bool) -> Scores:
    ideal = replace(
        actual,
        accuracy=floor_distances(actual.there, actual.accuracy),
        completeness=floor_distances(actual.back, actual.completeness),
    )
    values, undefined = _computed(metrics, actual)
    floors = _computed([metric for metric in metrics if floor and metric.has_floor and metric.name in values], ideal)[0]
    cut_off: dict[str, float] = {
        name: share for name in DIRECTIONS if (share := getattr(actual, name).share_cut_off) is not None
    }
    used_normals = any(metric.needs == "normals" and metric.name in values for metric in metrics)
    clouds = zip(ROLES, (actual.pred, actual.gt), strict=True)
    normals = {role: normal_source(cloud, actual.rules) for role, cloud in clouds if used_normals}
    warnings = [f"{', '.join(names)}: undefined, because {reason}" for reason, names in undefined.items()]
    warnings += advice(metrics, values, floors, ideal, state)
    scores = {metric.name: values.get(metric.name) for metric in metrics}
    return Scores(scores, floors, cut_off, normals, warnings, _maps(actual, ideal if floor else None) if maps else None)


def _maps(actual: Comparison, ideal: Comparison | None) -> ErrorMaps:
    accuracy = ErrorMap.of(actual.there, actual.accuracy, ideal.accuracy if ideal else None)
    return ErrorMaps(accuracy, ErrorMap.of(actual.back, actual.completeness, ideal.completeness if ideal else None))


def _computed(metrics: list[Metric], pair: Comparison) -> tuple[dict[str, float], dict[str, list[str]]]:
    """The values, and the names of those that have none, by the reason."""
    values, undefined = {}, defaultdict(list)
    for metric in metrics:
        try:
            if not math.isfinite(value := metric.compute(pair)):
                emptied = " and ".join(name for name in DIRECTIONS if getattr(pair, name).share_cut_off == 1)
                raise UndefinedError(f"every {emptied} distance is past the cut-off" if emptied else "it overflows")
            values[metric.name] = value
        except UndefinedError as error:
            undefined[str(error)].append(metric.name)
    return values, undefined

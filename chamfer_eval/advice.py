"""Say when the sampling or a setting, rather than the reconstruction, decides a score."""

import math
from collections.abc import Iterator

from chamfer_eval.geometry import MAX_POINTS
from chamfer_eval.metrics.comparison import Comparison
from chamfer_eval.metrics.emd import emd_sizes
from chamfer_eval.metrics.metric import Metric, needs_of
from chamfer_eval.metrics.normals import normal_source
from chamfer_eval.steps.state import Side, State

_AT_FLOOR = 0.8, 1.1  # a distance between these multiples of its floor cannot be told from it
_LOW_CEILING = 0.9
_OR_SURFACE = "and --distance surface would remove its effect"


def advice(
    metrics: list[Metric], values: dict[str, float], floors: dict[str, float], ideal: Comparison, state: State
) -> Iterator[str]:
    if ideal.rules.distance == "surface" and not (ideal.there.is_exact or ideal.back.is_exact):
        yield "neither side has a surface, so distances are to points"
    if "dcd" in values and ideal.gt_edge and not 0.2 < ideal.gt_edge * math.sqrt(ideal.rules.dcd_alpha / 1000) < 5:
        yield (
            f"dcd suits shapes of about unit size, and this one is {ideal.gt_edge:.3g} across; "
            "pass --normalize cube, or set measure.dcd_alpha"
        )
    if any(name.startswith("emd") for name in values):
        sizes, whole = emd_sizes(ideal), (len(ideal.pred.scored_rows), len(ideal.gt.scored_rows))
        if sizes != whole:
            yield f"emd is between subsamples of {sizes[0]:,} and {sizes[1]:,} points; see measure.emd_points"
    for cloud in (ideal.pred, ideal.gt) if "normals" in needs_of(metrics) else ():
        if len(cloud.points) < 300 and normal_source(cloud, ideal.rules) == "estimated":
            yield f"{cloud.name} has only {len(cloud.points)} points, so normals from 30 neighbours are rough at best"
    yield from _on_the_floor(metrics, values, floors, ideal, state)


def _on_the_floor(
    metrics: list[Metric], values: dict[str, float], floors: dict[str, float], ideal: Comparison, state: State
) -> Iterator[str]:
    """At most one line on the first distance that has a floor, and one on the thresholds."""
    floored = [metric for metric in metrics if metric.name in floors]
    sampled = _sampled(ideal, state)
    samples = max((side.samples or 0 for side in sampled), default=0)

    if first := next((metric for metric in floored if metric.power and floors[metric.name] > 0), None):
        name, floor = first.name, floors[first.name]
        ratio = (values[name] / floor) ** (1 / first.power)
        if ratio < _AT_FLOOR[0]:
            yield (
                f"{name} is well below its sampling floor of {floor:.3g}: the two sides share samples, "
                "so it cannot be compared with the score of an independent reconstruction"
            )
        elif ratio < _AT_FLOOR[1]:
            more = samples * 2 ** _growth(state)
            remedy = (
                f"; --samples {more} would halve the spacing on {_named(sampled)}, {_OR_SURFACE}" if sampled else ""
            )
            yield f"{name} is at its sampling floor of {floor:.3g}: the points' spacing hides any error{remedy}"

    strict: dict[float, Metric] = {}  # the last metric at each threshold, which is the F-score if it is there
    for metric in floored:
        if metric.threshold and floors[metric.name] < _LOW_CEILING:
            strict[metric.threshold(ideal)] = metric
    if strict:
        ceilings = ", ".join(f"{metric.name} {floors[metric.name]:.2f}" for metric in strict.values())
        yield f"too strict a threshold for these points: a perfect surface would reach only {ceilings}" + _enough(
            min(strict), ideal, state
        )


def _sampled(ideal: Comparison, state: State) -> list[Side]:
    """The sides whose random samples are measured to."""
    return [] if ideal.rules.distance == "surface" else [side for side in state.sides if side.samples]


def _named(sides: list[Side]) -> str:
    return "both sides" if len(sides) == 2 else sides[0].role


def _growth(state: State) -> int:
    """The power of the spacing by which the number of samples grows."""
    return 1 if any(side.geometry.kind == "contour" for side in state.sides) else 2


def _enough(threshold: float, ideal: Comparison, state: State) -> str:
    """How many samples would bring 99% of a perfect surface within the threshold."""
    reaches = {state.gt: ideal.accuracy.percentile(99), state.pred: ideal.completeness.percentile(99)}
    shortfalls = {
        side: min(reach / threshold, 1e6) ** _growth(state) for side, reach in reaches.items() if reach > threshold
    }
    needed = max((side.samples * shortfall for side, shortfall in shortfalls.items() if side.samples), default=0)
    if needed > MAX_POINTS:
        return "; no sample count within the limit would do, but --distance surface would"
    words = ""
    if needed:
        digit = 10 ** max(math.floor(math.log10(needed)) - 1, 0)
        rounded = math.ceil(needed / digit) * digit
        words = f"; --samples {rounded} would do for {_named(_sampled(ideal, state))}, {_OR_SURFACE}"
    if clouds := [side.role for side in shortfalls if not side.samples]:
        words += f"; the points of {' and '.join(clouds)} are too far apart for it"
    return words

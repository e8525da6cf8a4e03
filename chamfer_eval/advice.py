"""Say when the sampling, rather than the reconstruction, decides a score."""

import math
from collections.abc import Iterator

from chamfer_eval.geometry import MAX_POINTS
from chamfer_eval.metrics.distances import Comparison
from chamfer_eval.metrics.metric import Metric
from chamfer_eval.steps.state import State

_AT_FLOOR = 0.8, 1.1  # a distance between these multiples of its floor cannot be told from it
_LOW_CEILING = 0.9


def floor_advice(
    metrics: list[Metric], values: dict[str, float], floors: dict[str, float], ideal: Comparison, state: State
) -> Iterator[str]:
    """At most one line on the first distance that has a floor, and one on the thresholds."""
    floored = [metric for metric in metrics if metric.name in floors]
    samples = max(side.samples or 0 for side in state.sides)

    if first := next((metric for metric in floored if metric.power and floors[metric.name] > 0), None):
        name, floor = first.name, floors[first.name]
        ratio = (values[name] / floor) ** (1 / first.power)
        if ratio < _AT_FLOOR[0]:
            yield (
                f"{name} is well below its sampling floor of {floor:.3g}: the two sides share samples, "
                "so it cannot be compared with the score of an independent reconstruction"
            )
        elif ratio < _AT_FLOOR[1]:
            remedy = f"; --samples {4 * samples} would halve the spacing on {_sampled(state)}" if samples else ""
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


def _sampled(state: State) -> str:
    roles = [side.role for side in state.sides if side.samples]
    return "both sides" if len(roles) == 2 else roles[0]


def _enough(threshold: float, ideal: Comparison, state: State) -> str:
    """How many samples would bring 99% of a perfect surface within the threshold. Spacing falls as their root."""
    reaches = {state.gt: ideal.accuracy.percentile(99), state.pred: ideal.completeness.percentile(99)}
    shortfalls = {side: min(reach / threshold, 1e6) ** 2 for side, reach in reaches.items() if reach > threshold}
    needed = max((side.samples * shortfall for side, shortfall in shortfalls.items() if side.samples), default=0)
    if needed > MAX_POINTS:
        return "; no sample count within the limit would do"
    words = ""
    if needed:
        digit = 10 ** max(math.floor(math.log10(needed)) - 1, 0)
        words = f"; --samples {math.ceil(needed / digit) * digit} would do for {_sampled(state)}"
    if clouds := [side.role for side in shortfalls if not side.samples]:
        words += f"{', but' if needed else ';'} the points of {' and '.join(clouds)} are too far apart for it"
    return words

"""Methods by scenes, with the mean."""

import math
from collections.abc import Callable, Iterable, Iterator
from string import ascii_lowercase

from chamfer_eval.batch.compare import Comparison, Gap, Method
from chamfer_eval.output.csv import csv_lines
from chamfer_eval.output.published import multiplier
from chamfer_eval.output.sheet import Bold, Sheet
from chamfer_eval.output.table import unit_of


def comparison_sheet(comparison: Comparison, digits: int | None) -> Sheet:
    methods, metric = comparison.methods, comparison.metric
    times = multiplier(comparison.label)
    smallest = min((abs(method.mean) * times for method in methods if method.mean), default=1)
    places = max(2 - math.floor(math.log10(smallest)), 0) if digits is None else digits

    def shown(value: float) -> str:
        return f"{value * times:.{places}f}"

    def column(values: Iterable[float | None]) -> list[str]:
        """Those that round to the best are all bold."""
        values = list(values)
        best = min((value for value in values if value is not None), key=lambda value: metric.sign * value, default=0)
        words = ["-" if value is None else shown(value) for value in values]
        return [Bold(word) if word == shown(best) and len(values) > 1 else word for word in words]

    means = column(method.mean if method.summary.complete else None for method in methods)
    scores = [column(values) for values in zip(*(method.scores for method in methods), strict=True)]
    signatures = list(dict.fromkeys(method.signature for method in methods if method.signature))
    marks = {signature: f"({ascii_lowercase[n % 26]})" for n, signature in enumerate(signatures) if len(signatures) > 1}
    has_gaps = any(method.gap for method in methods)
    rows = [
        [
            f"{method.label} {marks.get(method.signature, '')}".strip(),
            *(scores_of[n] for scores_of in scores),
            means[n] if method.summary.complete or method.mean is None else f"{shown(method.mean)}*",
            *[_gap(method.gap, shown)] * has_gaps,
        ]
        for n, method in enumerate(methods)
    ]
    recipes = [f"{marks.get(signature, 'Recipe:')} {signature}" for signature in signatures]
    unit = f" in {unit_of(metric, comparison.unit)}" if metric.power else ""
    name = f"{metric.name}{unit}" if times == 1 else f"{comparison.label} ({metric.name}{unit}, times {times:g})"
    header = ["method", *comparison.columns, "mean", *["gap to best"] * has_gaps]
    return Sheet(f"{name}, {metric.better} is better", header, rows, [*comparison_notes(comparison), *recipes])


def comparison_notes(comparison: Comparison) -> Iterator[str]:
    gaps = [method.gap for method in comparison.methods if method.gap]
    for method in comparison.methods:
        if not method.summary.complete:
            yield f"* The mean of {method.label} is incomplete: {method.summary.coverage}."
        elif method.mean is None:
            yield f"{method.label} has no mean: the metric is undefined for an item, whose warning says why."
    if any(gap.interval for gap in gaps):
        yield "In brackets: the gap's 95% interval, by a paired bootstrap over the items."
    if any(gap.below_floor for gap in gaps):
        yield "† The gap is smaller than the sampling floor."
    yield from comparison.flips


def comparison_csv(comparison: Comparison) -> str:
    def row(method: Method) -> list[object]:
        gap = method.gap
        gaps = [gap and gap.size, *(gap.interval if gap and gap.interval else (None, None)), gap and gap.below_floor]
        return [method.label, *method.scores, method.mean, method.summary.complete, *gaps, method.signature]

    header = [
        "method",
        *comparison.columns,
        "mean",
        "complete",
        "gap",
        "gap_low",
        "gap_high",
        "below_floor",
        "signature",
    ]
    return "".join(csv_lines([header, *map(row, comparison.methods)]))


def _gap(gap: Gap | None, shown: Callable[[float], str]) -> str:
    if gap is None:
        return ""
    interval = f" [{shown(gap.interval[0])}, {shown(gap.interval[1])}]" if gap.interval else ""
    return f"{shown(gap.size)}{'†' * gap.below_floor}{interval}"

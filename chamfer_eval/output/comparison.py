"""Methods by scenes, with the mean."""

import math
from collections.abc import Callable, Iterator, Sequence
from string import ascii_lowercase

from chamfer_eval.batch.compare import Comparison, Gap, Method
from chamfer_eval.output.csv import csv_lines
from chamfer_eval.output.published import heading, multiplier
from chamfer_eval.output.sheet import Bold, Sheet
from chamfer_eval.output.table import unit_of


def comparison_sheet(comparisons: list[Comparison], digits: int | None) -> Sheet:
    """For one metric, a column for each item or class. For several, a column for each metric's mean."""
    first, methods = comparisons[0], comparisons[0].methods
    signatures = list(dict.fromkeys(method.signature for method in methods if method.signature))
    marks = {signature: f"({ascii_lowercase[n % 26]})" for n, signature in enumerate(signatures) if len(signatures) > 1}
    recipes = [f"{marks.get(signature, 'Recipe:')} {signature}" for signature in signatures]
    mean, names = (
        methods[0].summary.mean_of_classes or "mean",
        [f"{m.label} {marks.get(m.signature, '')}".strip() for m in methods],
    )
    if len(comparisons) > 1:
        title, header = f"Each value is the {mean}", [heading(each.label) or _name(each) for each in comparisons]
        columns, notes = [_Cells(each, digits).means() for each in comparisons], list(_incomplete(methods))
    else:
        cells, has_gaps = _Cells(first, digits), any(method.gap for method in methods)
        title, header = (
            f"{_name(first)}, {first.metric.better} is better",
            [*first.columns, mean, *["gap to best"] * has_gaps],
        )
        columns = [*map(cells.column, zip(*(method.scores for method in methods), strict=True)), cells.means()]
        columns += [[_gap(method.gap, cells.shown) for method in methods]] * has_gaps
        notes = list(comparison_notes(first))
    return Sheet(title, ["method", *header], list(map(list, zip(names, *columns, strict=True))), [*notes, *recipes])


def _name(comparison: Comparison) -> str:
    metric, times = comparison.metric, multiplier(comparison.label)
    name = metric.name + f" in {unit_of(metric, comparison.unit)}" * bool(metric.power)
    return name if times == 1 else f"{heading(comparison.label)} ({times:g} times {name})"


class _Cells:
    """One metric's values, times the paper's multiplier, to a common number of decimals."""

    def __init__(self, comparison: Comparison, digits: int | None) -> None:
        self.methods, self.sign, self.times = comparison.methods, comparison.metric.sign, multiplier(comparison.label)
        smallest = min((abs(method.mean) * self.times for method in self.methods if method.mean), default=1)
        self.places = max(2 - math.floor(math.log10(smallest)), 0) if digits is None else digits

    def shown(self, value: float) -> str:
        return f"{value * self.times:.{self.places}f}"

    def column(self, values: Sequence[float | None]) -> list[str]:
        """Those that round to the best are all bold."""
        best = min((value for value in values if value is not None), key=lambda value: self.sign * value, default=0)
        words = ["-" if value is None else self.shown(value) for value in values]
        return [Bold(word) if word == self.shown(best) and len(values) > 1 else word for word in words]

    def means(self) -> list[str]:
        words = self.column([method.mean if method.summary.complete else None for method in self.methods])
        return [
            word if method.summary.complete or method.mean is None else f"{self.shown(method.mean)}*"
            for word, method in zip(words, self.methods, strict=True)
        ]


def _incomplete(methods: list[Method]) -> Iterator[str]:
    for method in methods:
        if not method.summary.complete:
            yield f"* The mean of {method.label} is incomplete: {method.summary.coverage}."
        elif method.mean is None:
            yield f"{method.label} has no mean: the metric is undefined for an item, whose warning says why."


def comparison_notes(comparison: Comparison) -> Iterator[str]:
    gaps = [method.gap for method in comparison.methods if method.gap]
    yield from _incomplete(comparison.methods)
    if any(gap.interval for gap in gaps):
        yield "In brackets: the gap's 95% interval, by a paired bootstrap over the items."
    if any(gap.below_floor for gap in gaps):
        yield "† The gap is smaller than the sampling floor."
    yield from comparison.flips


def means_csv(comparisons: list[Comparison]) -> str:
    header = ["method", *(each.metric.name for each in comparisons), "complete", "signature"]
    lines = zip(*(each.methods for each in comparisons), strict=True)
    rows = [
        [line[0].label, *(method.mean for method in line), line[0].summary.complete, line[0].signature]
        for line in lines
    ]
    return "".join(csv_lines([header, *rows]))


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

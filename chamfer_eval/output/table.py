"""A result for a reader: the headline first, each value beside its floor, and the recipe below."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.table import Column, Table

from chamfer_eval.metrics import find_metric
from chamfer_eval.metrics.fscore import SHARES, Threshold, shares
from chamfer_eval.metrics.metric import Metric
from chamfer_eval.output.published import is_a_row, published_sheets
from chamfer_eval.output.rulings import fields, ruled_table
from chamfer_eval.output.text import plain
from chamfer_eval.result import Input, Result, Tally
from chamfer_eval.steps.state import Fit

_FIDELITY = {
    "verified": "verified against the reference code",
    "specified": "written from the reference, not run against it",
    "ours": "no benchmark's own recipe",
}
_NORMALS = {"faces": "from its faces", "file": "as stored", "estimated": "from 30 neighbours"}


class Row(NamedTuple):
    name: str
    value: str
    unit: str
    floor: str
    formula: str
    leading: bool


def result_table(result: Result) -> RenderableType:
    last = result.steps[-1]
    inputs = [*_input("pred", result.inputs["pred"], last.pred), *_input("gt", result.inputs["gt"], last.gt)]
    inputs += [(step.id, fit_words(step.fit, result.unit)) for step in result.steps if step.fit]
    published = [sheet.terminal() for sheet in published_sheets(result.labels, [("as published", result.metrics)])]
    signature = plain(result.signature, "cyan")
    signature.overflow = "fold"
    heading = plain(result.title, "bold"), fields(inputs)
    return Group(*heading, *published, "", _metrics(result), "", fields(notes_on(result)), signature)


def notes_on(result: Result) -> Iterator[tuple[str, str]]:
    if result.floor:
        yield "floor", "what a perfect surface would score at this spacing of points"
    if any(name.endswith("%") for name in result.metrics):
        yield "1%", f"{result.gt_edge / 100:.5g} {result.unit}"
    if result.cut_off:
        yield "cut off", ", ".join(f"{share:.2%} of {name}" for name, share in result.cut_off.items())
    if result.normals:
        yield "normals", ", ".join(f"{role} {_NORMALS[source]}" for role, source in result.normals.items())
    yield "recipe", f"{_FIDELITY[result.fidelity]}; seed {result.seed}"


def metric_rows(result: Result) -> Iterator[Row]:
    labels = {} if is_a_row(result.labels) else result.labels
    for name, value in result.metrics.items():
        metric, floor = _metric(name, result), result.floor.get(name)
        yield Row(
            f"{name} ({labels[name]})" if name in labels else name,
            "undefined" if value is None else number(value, metric, 5),
            unit_of(metric, result.unit),
            "" if floor is None else number(floor, metric, 3),
            metric.formula,
            name in result.headline,
        )


def _input(role: str, source: Input, tally: Tally) -> list[tuple[str, str]]:
    size = (
        f"{source.faces:,} faces"
        if source.kind == "mesh"
        else f"{source.points:,} {'points' if source.kind == 'cloud' else 'vertices'}"
    )
    return [(role, source.path or source.kind), ("", f"{size}; {tally.scored:,} points scored")]


def fit_words(fit: Fit, unit: str) -> str:
    words = [
        fit.note,
        f"{fit.fitness:.1%} " + (f"within {fit.limit:.3g} {unit}" if fit.limit else "used"),
        f"RMSE {fit.rmse:.3g}",
        f"scale {fit.scale:.5g}" if abs(fit.scale - 1) > 1e-9 else "",
        f"{fit.iterations} iteration{'s' * (fit.iterations > 1)}" if fit.iterations else "",
    ]
    return ", ".join(filter(None, words))


def _metrics(result: Result) -> Table:
    rows = list(metric_rows(result))
    table = ruled_table(
        Column("metric", overflow="fold", no_wrap=max(len(row.name) for row in rows) < 32),
        Column("value", justify="right", no_wrap=True),
        Column("unit", overflow="fold"),
        Column("floor", justify="right", no_wrap=True, style="dim"),
        Column("formula", style="dim"),
    )
    for _, section in groupby(rows, lambda row: "headline" if row.leading else bool(row.unit)):
        table.add_section()
        for row in section:
            style = "bold" * row.leading
            table.add_row(
                plain(row.name, style), plain(row.value, style), plain(row.unit), row.floor, plain(row.formula)
            )
    return table


def _metric(name: str, result: Result) -> Metric:
    if name in SHARES:
        return shares(Threshold.parse(result.profile["measure"]["tau"]), named=False)[name]
    return find_metric(name)


def unit_of(metric: Metric, length: str) -> str:
    return ("", length, f"{length}²" if length.isalpha() else f"({length})²")[metric.power]


def number(value: float, metric: Metric, digits: int) -> str:
    return f"{value:#.{digits}g}".removesuffix(".") if metric.power else f"{value:.{min(digits, 4)}f}"

"""A run as tables and files. Items are taken one at a time, however many there are."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

import msgspec

from chamfer_eval.errors import some
from chamfer_eval.metrics import stored_metric
from chamfer_eval.output.csv import csv_lines
from chamfer_eval.output.published import published_sheets
from chamfer_eval.output.sheet import Bold, Sheet
from chamfer_eval.output.table import number, unit_of
from chamfer_eval.result import to_json
from chamfer_eval.run import Item, Run, Values

_MOST_ROWS = 30


def run_json(run: Run, items: Iterable[Item]) -> Iterator[str]:
    yield to_json(run).removesuffix("\n}\n") + ',\n  "items": ['
    for place, item in enumerate(items):
        yield f"{',' * bool(place)}\n    {json.dumps(msgspec.to_builtins(item), allow_nan=False)}"
    yield "\n  ]\n}\n"


def run_csv(run: Run, items: Iterable[Item]) -> Iterator[str]:
    summary, names = run.summary, list(run.summary.metrics)

    def row(item: str, status: str, metrics: Values, floor: dict[str, float], error: str | None) -> list[object]:
        return [item, status, *map(metrics.get, names), *map(floor.get, names), run.unit, run.signature, error]

    yield from csv_lines([["id", "status", *names, *(f"floor_{name}" for name in names), "unit", "signature", "error"]])
    yield from csv_lines(row(item.id, item.status, item.metrics, item.floor, item.error) for item in items)
    status, coverage = ("mean", None) if summary.complete else ("incomplete mean", summary.coverage)
    yield from csv_lines([row("(mean)", status, summary.metrics, summary.floor, coverage)])


def run_sheets(run: Run, items: Iterable[Item]) -> list[Sheet]:
    """The headline by item or by class, if they are few; then every mean."""
    summary = run.summary
    headline = [name for name in summary.metrics if name in run.headline] or list(summary.metrics)[:1]
    star = "" if summary.complete else "*"
    if run.is_pair:
        rows = [[name, _unit(name, run), _cell(summary.metrics, name), _floor(run, name)] for name in summary.metrics]
        return [Sheet(run.title, ["metric", "unit", "value", "floor"], rows, [run.signature or ""], words=2)]

    sheets = _by_group(run, items, headline) + published_sheets(run.labels, [(f"as published{star}", summary.metrics)])
    rows = []
    for name in summary.metrics:
        mean = _cell(summary.metrics, name) + star
        stressed = Bold(mean) if name in headline and summary.complete else mean
        rows.append(
            [
                name,
                _unit(name, run),
                stressed,
                _cell(summary.median, name),
                _cell(summary.std, name, 3),
                _floor(run, name),
            ]
        )
    rule = summary.mean_by if summary.classes else "instance"
    coverage = f"{'* Incomplete: the' if star else 'The'} means are by {rule}, over {summary.coverage}."
    notes = [coverage, f"Expected: {run.split}.", run.signature or ""]
    sheets.append(
        Sheet(
            "",
            [
                "metric",
                "unit",
                ("class mean" if summary.mean_of_classes else f"mean of {summary.ok:,}") + star,
                "median",
                "std",
                "floor",
            ],
            rows,
            notes,
            words=2,
        )
    )
    return [replace(sheets[0], title=run.title), *sheets[1:]]


def _by_group(run: Run, items: Iterable[Item], headline: list[str]) -> list[Sheet]:
    summary = run.summary
    if len(summary.classes) > 1:
        rows = [
            [
                kind or "(none)",
                f"{group.ok} of {group.expected}",
                *(_cell(group.metrics, name) + "*" * (group.ok < group.expected) for name in headline),
            ]
            for kind, group in summary.classes.items()
        ]
        return [Sheet("", ["class", "items", *headline], rows)] * (len(rows) <= 2 * _MOST_ROWS)
    if summary.ok + summary.failed + summary.missing > _MOST_ROWS:
        return []
    rows = [
        [item.id, *(_cell(item.metrics, name) if item.status == "ok" else item.status for name in headline)]
        for item in items
    ]
    return [Sheet("", ["item", *headline], rows)]


def run_warnings(run: Run, items: Iterable[Item]) -> Iterator[str]:
    """Every item that is lost, up to a screenful, and the first few of the items' own warnings."""
    failed, missing, warned = [], [], []
    for item in items:
        if item.status == "missing":
            missing.append(item.id)
        elif item.status == "failed":
            failed.append(item.id)
            if len(failed) <= _MOST_ROWS:
                yield f"{item.id} failed: {item.error}"
        elif item.warnings:
            warned.append(item.id)
            if len(warned) <= 3:
                yield from (f"{item.id}: {warning}" for warning in item.warnings)
    if len(warned) > 3:
        yield f"results.json has warnings on {some(warned[3:])} as well"
    if len(failed) > _MOST_ROWS:
        yield f"also failed: {some(failed[_MOST_ROWS:])}"
    if missing:
        yield f"no prediction for {some(missing, _MOST_ROWS)}"
    if run.unpaired:
        yield f"no ground truth for {some(run.unpaired, _MOST_ROWS)}"


def _cell(values: Values, name: str, digits: int = 5) -> str:
    return "-" if (value := values.get(name)) is None else number(value, stored_metric(name), digits)


def _floor(run: Run, name: str) -> str:
    return number(run.summary.floor[name], stored_metric(name), 3) if name in run.summary.floor else ""


def _unit(name: str, run: Run) -> str:
    return unit_of(stored_metric(name), run.unit)

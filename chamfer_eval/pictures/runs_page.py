"""The report on a batch, or on several side by side."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from chamfer_eval.metrics import stored_metric
from chamfer_eval.metrics.metric import Metric
from chamfer_eval.output.sheet import Sheet
from chamfer_eval.output.table import number, unit_of
from chamfer_eval.pictures.colours import GT, PRED
from chamfer_eval.pictures.page import Chart, Section, Spec, literal, page
from chamfer_eval.run import Item, Run

_MOST_CELLS, _MOST_DOTS = 100_000, 20_000  # which keep the page under 10 MB
_COLOURS = GT, PRED, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"


def runs_page(
    run: Run, methods: Mapping[str, Sequence[Item]], ranking: str, summary: list[Sheet], warnings: list[str]
) -> str:
    """`run` is the first method's, and `ranking` the metric by which the worst items come first."""
    names = list(dict.fromkeys(name for items in methods.values() for item in items for name in item.metrics))
    dots = sum(map(len, methods.values())) * len(names) <= _MOST_DOTS
    spreads = [_spread(stored_metric(name), run.unit, methods, dots=dots) for name in names]
    sections = [
        Section("Summary", [replace(sheet, title=sheet.title.removeprefix(run.title)) for sheet in summary]),
        Section("Items", [_items(methods, names, stored_metric(ranking))], sortable=True),
        Section(
            "Spread", charts=spreads, notes=["A box holds the middle half of the items; its whiskers reach the rest."]
        ),
    ]
    return page(run.title, [], warnings, sections)


def _items(methods: Mapping[str, Sequence[Item]], names: list[str], metric: Metric) -> Sheet:
    """For one method, a column for each metric. For several, a column for each method."""

    def badness(items: Sequence[Item]) -> float:
        values = [item.metrics.get(metric.name) for item in items]
        return sum(math.inf if value is None else metric.sign * value for value in values)

    def cell(item: Item, name: str) -> str:
        value = item.metrics.get(name)
        return item.status if item.status != "ok" else "-" if value is None else number(value, stored_metric(name), 5)

    shown, columns = (names, names) if len(methods) == 1 else ([metric.name], list(methods))
    lines = sorted(zip(*methods.values(), strict=True), key=badness, reverse=True)
    kept = lines[: _MOST_CELLS // (len(columns) + 10)]
    rows = [[line[0].id[:200] or "the pair", *(cell(item, name) for item in line for name in shown)] for line in kept]
    notes = [f"These are the worst {len(kept):,} of {len(lines):,}; results.csv has all."] * (len(kept) < len(lines))
    return Sheet(
        f"The worst by {metric.name} come first. Values are not multiplied. Click a heading to sort.",
        ["item", *columns],
        rows,
        notes,
    )


def _spread(metric: Metric, unit: str, methods: Mapping[str, Sequence[Item]], *, dots: bool) -> Chart:
    boxes: list[Spec] = []
    for place, (label, items) in enumerate(methods.items()):
        scored = {item.id: value for item in items if (value := item.metrics.get(metric.name)) is not None}
        if not scored:
            continue
        colour, values = _COLOURS[place % len(_COLOURS)], list(scored.values())
        marks = zip(
            ("lowerfence", "q1", "median", "q3", "upperfence"), np.percentile(values, range(0, 101, 25)), strict=True
        )
        box = {
            "type": "box",
            "x": [place],
            "name": literal(label),
            "width": 0.5,
            "line": {"color": colour, "width": 1.5},
        }
        boxes.append(box | {key: [float(value)] for key, value in marks})
        if dots:
            across = (place + np.random.default_rng(0).uniform(-0.18, 0.18, len(values))).round(2).tolist()
            words = [literal(item[-60:]) for item in scored]
            marker = {"color": colour, "size": 4, "opacity": 0.6}
            boxes.append(
                {"mode": "markers", "x": across, "y": values, "text": words, "hoverinfo": "text+y", "marker": marker}
            )
    labels = {
        "tickvals": list(range(len(methods))),
        "ticktext": [literal(label) for label in methods],
        "automargin": True,
    }
    layout = {
        "showlegend": False,
        "xaxis": labels | {"showgrid": False, "zeroline": False, "range": [-0.6, len(methods) - 0.4]},
    }
    title = metric.name + f" ({unit_of(metric, unit)})" * bool(metric.power)
    return Chart(
        title, boxes, layout | {"yaxis": {"exponentformat": "e", "zeroline": False, "automargin": True}}, "small"
    )

"""The report on one pair."""

import numpy as np

from chamfer_eval.arrays import Counts, Floats
from chamfer_eval.error_maps import ErrorMap
from chamfer_eval.output.published import published_sheets
from chamfer_eval.output.sheet import Bold, Sheet
from chamfer_eval.output.table import fit_words, metric_rows, notes_on
from chamfer_eval.pictures.colours import CUT_OFF, MASKED_OUT, SCALE
from chamfer_eval.pictures.curves import Curves
from chamfer_eval.pictures.page import Chart, Section, Spec, literal, packed, page
from chamfer_eval.pictures.views import TITLES, Angle, frame_of, spread
from chamfer_eval.result import Result

_SCORED, _MASKED = 80_000, 15_000  # points of each map, which keeps the page under 10 MB


def pair_page(result: Result, top: float, angle: Angle) -> str:
    facts = [(role, source.path or source.kind) for role, source in result.inputs.items()]
    maps, unit = result.error_maps, literal(result.unit)
    frame = frame_of(maps.completeness.points[spread(maps.completeness, 20_000, scored=True)])
    scenes = [_scene(title, side, top, unit, angle, frame) for title, side in zip(TITLES, maps, strict=True)]
    hint = f"Drag to turn, and scroll to zoom. Each view has up to {_SCORED:,} of its scored points."
    sections = [
        Section("Where the error is", charts=scenes, notes=[hint]),
        Section("By distance", charts=_charts(Curves.of(result, top), unit)),
        Section("Scores", _scores(result)),
        Section("Steps", [_steps(result)]),
    ]
    headline = [(row.name, f"{row.value} {row.unit}") for row in metric_rows(result) if row.leading]
    return page(result.title, [*facts, *headline, ("signature", result.signature)], result.warnings, sections)


def _scores(result: Result) -> list[Sheet]:
    rows = [
        [row.name, row.formula, row.unit, Bold(row.value) if row.leading else row.value, row.floor]
        for row in metric_rows(result)
    ]
    notes = [f"{name}: {words}" for name, words in notes_on(result)]
    published = published_sheets(result.labels, [("as published", result.metrics)])
    return [*published, Sheet("", ["metric", "formula", "unit", "value", "floor"], rows, notes, words=3)]


def _steps(result: Result) -> Sheet:
    rows = [
        [step.id, *(f"{count:,}" for side in (step.pred, step.gt) for count in (side.points, side.scored))]
        for step in result.steps
    ]
    fits = [f"{step.id}: {fit_words(step.fit, result.unit)}" for step in result.steps if step.fit]
    return Sheet("", ["after", "pred points", "scored", "gt points", "scored"], rows, fits)


def _charts(curves: Curves, unit: str) -> list[Chart]:
    def layout(x: str, y: str, legend: Spec) -> Spec:
        across = {"title": {"text": f"{x} ({unit})"}, "range": [0, curves.edges[-1]], "showgrid": False}
        up = {"title": {"text": y}, "rangemode": "tozero", "hoverformat": ".1f"}
        return {
            "xaxis": across,
            "yaxis": up,
            "legend": {"x": 1, "xanchor": "right", **legend},
            "hovermode": "x unified",
        }

    shares = [
        {"name": line.name, "x": packed(curves.thresholds), "y": packed(line.values)}
        | {"line": {"color": line.colour, "dash": "dash" if line.dashed else "solid"}}
        for line in curves.shares
    ]
    marks = [
        {"type": "line", "x0": mark, "x1": mark, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
        | {"line": {"color": "#cccccc", "width": 1}}
        for mark in curves.marks
    ]
    histograms = [
        {"name": line.name, "x": packed(curves.edges), "y": packed(np.append(line.values, line.values[-1]))}
        | {"line": {"color": line.colour, "shape": "hv"}}
        for line in curves.histograms
    ]
    return [
        Chart("Precision, recall and F-score", shares, layout("threshold", "%", {"y": 0.05}) | {"shapes": marks}),
        Chart("Distances", histograms, layout("distance", "% of points", {"y": 1})),
    ]


def _scene(title: str, side: ErrorMap, top: float, unit: str, angle: Angle, frame: tuple[Floats, Floats]) -> Chart:
    centre, size = (frame[0] + frame[1]) / 2, (frame[1] - frame[0]).max()

    def dots(name: str, rows: Counts, marker: Spec) -> Spec:
        """In a frame of unit size, since WebGL has only single precision."""
        points = (side.points[rows] - centre) / size
        width = float(np.clip(600 / np.sqrt(len(scored) + 1), 2, 4))
        trace = {"type": "scatter3d", "mode": "markers", "name": name, "marker": {"size": width, **marker}}
        return trace | dict(zip("xyz", map(packed, points.T), strict=True)) | {"hoverinfo": "name"}

    scored, masked = spread(side, _SCORED, scored=True), spread(side, _MASKED, scored=False)
    is_cut = side.distances[scored] >= side.cutoff
    stops = [[n / (len(SCALE) - 1), colour] for n, colour in enumerate(SCALE)]
    bar = {"title": {"text": unit}, "thickness": 12, "len": 0.6, "outlinewidth": 0}
    marker = {
        "color": packed(side.distances[scored[~is_cut]]),
        "colorscale": stops,
        "cmin": 0,
        "cmax": top,
        "colorbar": bar,
    }
    hover = {"showlegend": False, "hoverinfo": None, "hovertemplate": "%{marker.color:.3g}<extra></extra>"}
    traces = [dots("", scored[~is_cut], marker) | hover]
    traces += [dots("cut off", scored[is_cut], {"color": CUT_OFF})] * bool(is_cut.any())
    traces += [dots("masked out", masked, {"color": MASKED_OUT})] * bool(len(masked))

    _, up, eye = (dict(zip("xyz", axis.tolist(), strict=True)) for axis in angle.axes * [[1], [1], [0.85]])
    scene: Spec = {f"{axis}axis": {"visible": False, "range": [-1, 1]} for axis in "xyz"}
    scene |= {"aspectmode": "cube", "dragmode": "orbit", "camera": {"eye": eye, "up": up}}
    legend = {"orientation": "h", "y": 0, "itemsizing": "constant"}
    return Chart(title, traces, {"scene": scene, "legend": legend, "margin": dict.fromkeys("lrtb", 0)}, "tall")

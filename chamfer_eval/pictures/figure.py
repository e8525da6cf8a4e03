"""Figures for a paper. They need no display."""

import os
import textwrap
import warnings
from collections.abc import Callable
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Patch

from chamfer_eval import spatial
from chamfer_eval.arrays import Counts, Floats
from chamfer_eval.error_maps import ErrorMap, ErrorMaps
from chamfer_eval.errors import ChamferEvalError
from chamfer_eval.geometry import Box
from chamfer_eval.meshes import sample_surface
from chamfer_eval.output.text import printable
from chamfer_eval.pictures.colours import CUT_OFF, GT, MASKED_OUT, PRED, SCALE, colours
from chamfer_eval.pictures.curves import Curves
from chamfer_eval.pictures.views import TITLES, Angle, frame_of, is_flat, spread
from chamfer_eval.result import Result
from chamfer_eval.steps.state import State

_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "lines.linewidth": 1.3,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "text.parse_math": False,  # a $ in a unit or a file's name stays a $
    "text.usetex": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "chamfer-eval",
}
_WIDTH = 6.875  # inches: the text of a two-column paper
_MAP_POINTS = 200  # a map's width, in typographic points
_LIGHT = np.array([-0.35, 0.45, 0.82])


def error_figure(result: Result, top: float, angle: Angle, file_type: str) -> bytes:
    def draw(figure: Figure) -> None:
        above, below = figure.subfigures(2, height_ratios=[1.45, 1], squeeze=False).flat
        _maps(above, result.error_maps, top, angle, printable(result.unit))
        _curves(below, Curves.of(result, top), printable(result.unit))

    return _rendered(draw, 5.2, file_type)


def refusal_figure(state: State, error: ChamferEvalError, file_type: str) -> bytes:
    """The two sides as they stood when the pair was refused, along each axis."""
    clouds = [sample_surface(side.geometry, 20_000, state.random(side, "plot")) for side in state.sides]
    boxes = [Box.around(points) for points in clouds]
    extent = Box.around(np.concatenate(clouds)).longest_edge

    def draw(figure: Figure) -> None:
        for axes, (across, up) in zip(figure.subplots(1, 3), ((0, 1), (0, 2), (1, 2)), strict=True):
            for points, box, colour in reversed(list(zip(clouds, boxes, (PRED, GT), strict=True))):
                size = 0.6 if len(points) > 2000 else 5
                axes.scatter(points[:, across], points[:, up], size, colour, alpha=0.35, linewidths=0, rasterized=True)
                if box.longest_edge < extent / 25:  # or it could be overlooked
                    axes.scatter(box.centre[across], box.centre[up], 150, "none", edgecolors=colour)
            axes.set(xlabel="xyz"[across], ylabel="xyz"[up], box_aspect=1, xmargin=0.12, ymargin=0.12)
            axes.set_aspect("equal", "datalim")
        keys = zip(("prediction", "ground truth"), boxes, (PRED, GT), strict=True)
        handles = [Patch(color=colour, label=f"{name}: spans {box}") for name, box, colour in keys]
        figure.legend(handles=handles, loc="outside lower center", ncols=2, handlelength=0.8)
        figure.suptitle(
            textwrap.fill(
                printable(f"{os.path.basename(error.subject)}: {error.cause}. {error.remedy}"), 115, max_lines=3
            ),
            fontsize=8,
        )

    return _rendered(draw, 3.0, file_type)


def _rendered(draw: Callable[[Figure], None], height: float, file_type: str) -> bytes:
    undated: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # of a script that the font lacks
        draw(figure := Figure((_WIDTH, height), layout="constrained"))
        figure.savefig(image := BytesIO(), format=file_type, dpi=300, metadata=undated.get(file_type))
    return image.getvalue()


def _frame(maps: ErrorMaps, angle: Angle) -> tuple[Floats, Floats]:
    """Around the ground truth, and around the prediction too as far as that leaves it large."""
    (near, far), (low, high) = (
        frame_of(side.points[spread(side, 20_000, scored=True)] @ angle.axes.T) for side in maps
    )
    slack = 0.25 * (high - low).max() * np.array([1, 1, 0])
    return near.clip(low - slack, low), far.clip(high, high + slack)


def _dots(axes: Axes, side: ErrorMap, rows: Counts, top: float, angle: Angle, frame: tuple[Floats, Floats]) -> Counts:
    """From back to front, as wide as their spacing. A dense surface is shaded. Returns the rows drawn."""
    centre, half = (frame[0] + frame[1]) / 2, (frame[1] - frame[0])[:2] / 2
    points = side.points[rows] @ angle.axes.T - centre
    order = np.argsort(points[:, 2])
    order = order[(np.abs(points[order, :2]) < half).all(axis=1) & ((points[order, 2] < 0) | (not angle.cut))]
    if not len(order):
        return rows[:0]
    tree = spatial.build_tree(points)
    patches = spatial.patches_around(points, tree)
    reach = np.linalg.norm(tree.xyz.T[patches.places[:, -1]] - points, axis=1)
    is_alone, is_solid = reach > 6 * np.median(reach), bool(np.ptp(points[:, 2]))
    widths = 0.8 * np.where(is_alone, np.median(reach), reach) * _MAP_POINTS / (2 * half.max())
    is_shaded = ~is_alone & is_solid & (len(rows) > 10_000)
    light = np.where(is_shaded, 0.74 + 0.26 * np.abs(patches.axes[:, 0] @ _LIGHT), 1)
    shaded = colours(side, top, rows[order]) / 255 * light[order, None]
    sizes = np.clip(widths[order], 0.9 if is_solid else 2.2, 4) ** 2
    axes.scatter(points[order, 0], points[order, 1], sizes, shaded, linewidths=0, rasterized=True)
    return np.asarray(rows[order])


def _maps(figure: SubFigure, maps: ErrorMaps, top: float, angle: Angle, unit: str) -> None:
    panels, (low, high), keys = figure.subplots(1, 2), _frame(maps, angle), {}
    for axes, side, other, title in zip(panels, maps, maps[::-1], TITLES, strict=True):
        if is_flat(maps):  # nothing is hidden, so the other side can lie beneath
            beneath = other.points[spread(other, 20_000, scored=True)] @ angle.axes.T - (low + high) / 2
            axes.scatter(beneath[:, 0], beneath[:, 1], 0.6, "#999999", linewidths=0, rasterized=True)
            keys["#999999"] = "other side"
        if len(_dots(axes, side, spread(side, 60_000, scored=False), top, angle, (low, high))):
            keys[MASKED_OUT] = "masked out"
        if side.cut_off[_dots(axes, side, spread(side, 300_000, scored=True), top, angle, (low, high))].any():
            keys[CUT_OFF] = "cut off"
        across, up, _ = (high - low) / 2
        axes.set(xlim=(-across, across), ylim=(-up, up), aspect="equal", title=title + ", cut open" * angle.cut)
        axes.set_axis_off()
    scale = ScalarMappable(Normalize(0, top), LinearSegmentedColormap.from_list("", SCALE))
    figure.colorbar(scale, ax=panels, label=f"distance ({unit})", extend="max", shrink=0.7, aspect=24, panchor=False)
    handles = [Patch(color=colour, label=label) for colour, label in keys.items()]
    figure.legend(handles=handles, loc="lower right", handlelength=0.8, borderpad=0, labelspacing=0.3)


def _curves(figure: SubFigure, curves: Curves, unit: str) -> None:
    shares, histograms = figure.subplots(1, 2)
    for mark in curves.marks:
        shares.axvline(mark, color="#dddddd", linewidth=0.6)
    for line in curves.shares:
        shares.plot(curves.thresholds, line.values, "--" if line.dashed else "-", color=line.colour, label=line.name)
    shares.set(xlabel=f"threshold ({unit})", ylabel="%", xlim=(0, curves.edges[-1]), ylim=(0, 102))
    shares.legend(loc="lower right", frameon=True, edgecolor="none", framealpha=0.9)
    for line in curves.histograms:
        histograms.stairs(line.values, curves.edges, color=line.colour, label=line.name, linewidth=1.3)
    histograms.set(xlabel=f"distance ({unit})", ylabel="% of points", xlim=(0, curves.edges[-1]))
    histograms.set_ylim(top=1.3 * histograms.get_ylim()[1])
    histograms.legend(loc="upper right", handlelength=1.2)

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
from chamfer_eval.arrays import Floats
from chamfer_eval.error_maps import ErrorMap
from chamfer_eval.errors import ChamferEvalError
from chamfer_eval.geometry import Box
from chamfer_eval.meshes import sample_surface
from chamfer_eval.output.text import printable
from chamfer_eval.pictures.colours import CUT_OFF, GT, MASKED_OUT, PRED, SCALE, colours
from chamfer_eval.pictures.curves import Curves
from chamfer_eval.pictures.views import Angle, frame_of, spread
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
        maps, panels, gt = result.error_maps, above.subplots(1, 2), result.error_maps.completeness
        frame = frame_of(gt.points[spread(gt, 20_000, scored=True)] @ angle.axes.T)
        titles = "Accuracy: the prediction", "Completeness: the ground truth"
        for axes, side, title in zip(panels, maps, titles, strict=True):
            _map(axes, side, top, angle, frame)
            axes.set_title(title)
        scale = ScalarMappable(Normalize(0, top), LinearSegmentedColormap.from_list("", SCALE))
        above.colorbar(
            scale, ax=panels, label=f"distance ({printable(result.unit)})", extend="max", shrink=0.7, aspect=24
        )
        keys = [Patch(color=CUT_OFF, label="cut off")] * any(side.cut_off.any() for side in maps)
        keys += [Patch(color=MASKED_OUT, label="masked out")] * any(side.masked_out.any() for side in maps)
        above.legend(handles=keys, loc="lower right", handlelength=0.8, borderpad=0, labelspacing=0.3)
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
            axes.set(xlabel="xyz"[across], ylabel="xyz"[up], box_aspect=1)
            axes.set_aspect("equal", "datalim")
        keys = zip(("prediction", "ground truth"), boxes, (PRED, GT), strict=True)
        handles = [Patch(color=colour, label=f"{name}: spans {box}") for name, box, colour in keys]
        figure.legend(handles=handles, loc="outside lower center", ncols=2, handlelength=0.8)
        figure.suptitle(
            textwrap.fill(printable(f"{os.path.basename(error.subject)} was refused: {error.cause}"), 115, max_lines=3),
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


def _map(axes: Axes, side: ErrorMap, top: float, angle: Angle, frame: tuple[Floats, Floats]) -> None:
    """Dots from back to front, as wide as their spacing, and shaded a little so that the shape shows."""
    (low, high), centre = frame, (frame[0] + frame[1]) / 2
    for rows in (spread(side, 60_000, scored=False), spread(side, 300_000, scored=True)):
        if not len(rows):
            continue
        points = side.points[rows] @ angle.axes.T - centre
        tree = spatial.build_tree(points)
        patches = spatial.patches_around(points, tree)
        reach = np.linalg.norm(tree.xyz.T[patches.places[:, -1]] - points, axis=1)
        usual = np.median(reach)
        is_alone = reach > 3 * usual
        widths = np.clip(0.7 * np.where(is_alone, usual, reach) * _MAP_POINTS / (high - low)[:2].max(), 0.9, 6)
        light = np.where(is_alone | side.masked_out[rows], 1, 0.62 + 0.38 * np.abs(patches.axes[:, 0] @ _LIGHT))
        order = np.argsort(points[:, 2])
        shaded = colours(side, top, rows[order]) / 255 * np.minimum(light[order, None] / light.max(), 1)
        axes.scatter(points[order, 0], points[order, 1], widths[order] ** 2, shaded, linewidths=0, rasterized=True)
    (left, bottom, _), (right, upper, _) = low - centre, high - centre
    axes.set(xlim=(left, right), ylim=(bottom, upper), aspect="equal")
    axes.set_axis_off()


def _curves(figure: SubFigure, curves: Curves, unit: str) -> None:
    shares, histograms = figure.subplots(1, 2)
    for mark in curves.marks:
        shares.axvline(mark, color="#dddddd", linewidth=0.6)
    for line in curves.shares:
        shares.plot(curves.thresholds, line.values, "--" if line.dashed else "-", color=line.colour, label=line.name)
    shares.set(xlabel=f"threshold ({unit})", ylabel="%", xlim=(0, curves.edges[-1]), ylim=(0, 102))
    shares.legend(loc="lower right")
    for line in curves.histograms:
        histograms.stairs(line.values, curves.edges, color=line.colour, label=line.name, linewidth=1.3)
    histograms.set(xlabel=f"distance ({unit})", ylabel="% of points", xlim=(0, curves.edges[-1]))
    histograms.set_ylim(top=1.3 * histograms.get_ylim()[1])
    histograms.legend(loc="upper right", handlelength=1.2)

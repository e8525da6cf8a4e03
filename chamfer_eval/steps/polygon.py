"""Read a list of 2D points as an outline."""

from dataclasses import replace

import numpy as np

from chamfer_eval.arrays import Floats
from chamfer_eval.contours import closed_loops
from chamfer_eval.errors import InputError
from chamfer_eval.steps.base import Step
from chamfer_eval.steps.state import Side, State

_AS_POINTS = "To score the points as they are, use --profile default."


class Polygon(Step, frozen=True, kw_only=True, tag="polygon"):
    """Join a cloud's points in their order. Masks and labels are outlines already."""

    closed: bool = True

    def prepare(self, side: Side, state: State) -> Side:
        geometry = side.geometry
        if state.dimensions != 2 or geometry.kind == "mesh":
            raise InputError(side.name, "is not an outline in 2D", "Give (N, 2) polygons, YOLO labels or a mask image.")
        if geometry.kind == "contour":
            return side
        if len(geometry.dropped):
            raise InputError(side.name, "has a vertex that is not finite", "Give one whole polygon, or a list of them.")
        segments = closed_loops([len(geometry.points)])
        if _is_unordered(geometry.points[:, :2], closed=self.closed):
            raise InputError(side.name, "its points are not in order along an outline", _AS_POINTS)
        return side.with_geometry(
            replace(geometry, segments=segments if self.closed else segments[: max(len(segments) - 1, 1)])
        )

    @property
    def rule(self) -> str:
        return "polygon" if self.closed else "polyline"


def _is_unordered(points: Floats, *, closed: bool) -> bool:
    """Joined at random, or row by row as `np.argwhere` gives them, the longest or the last edge crosses many others."""
    starts = points[:, 0] + 1j * points[:, 1]
    runs = np.roll(starts, -1) - starts

    def crossings(edge: int) -> int:
        def sides(run: complex | Floats, offset: complex | Floats) -> Floats:
            return np.asarray(np.sign((np.conj(run) * offset).imag))

        apart = starts - starts[edge]
        astride = sides(runs[edge], apart) * sides(runs[edge], apart + runs) < 0
        return int(np.count_nonzero(astride & (sides(runs, -apart) * sides(runs, runs[edge] - apart) < 0)))

    edges = [int(np.abs(runs[:-1]).argmax()) if len(runs) > 1 else 0, *[-1] * closed]
    return max(map(crossings, edges)) > max(4, len(points) / 10)

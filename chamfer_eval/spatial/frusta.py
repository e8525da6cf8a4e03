"""Which points some camera has in its image."""

import numpy as np

from chamfer_eval.arrays import Flags, Floats
from chamfer_eval.spatial.jit import inlined, kernel
from chamfer_eval.spatial.lanes import Lanes, lesser
from chamfer_eval.spatial.norms import Point, point_at
from chamfer_eval.spatial.tree import FAN, load
from chamfer_eval.threads import parallel_spans


def in_any_view(points: Floats, projections: Floats, width: float, height: float) -> Flags:
    """For (k, 3, 4) matrices from the world to pixels: in front of one, and strictly within its image."""
    table = np.pad(projections.reshape(-1, 12), ((0, -len(projections) % FAN), (0, 0))).T.copy()  # zeros see nothing
    seen = np.empty(len(points), bool)
    parallel_spans(
        lambda start, stop: _look(points[start:stop], table, width, height, seen[start:stop]), len(seen), 8192
    )
    return seen


@inlined
def _row(point: Point, table: Floats, row: int, at: int) -> Lanes:
    a, b, c = load(table, (4 * row, at)), load(table, (4 * row + 1, at)), load(table, (4 * row + 2, at))
    return a * point[0] + b * point[1] + c * point[2] + load(table, (4 * row + 3, at))


@kernel
def _look(points: Floats, table: Floats, width: float, height: float, seen: Flags) -> None:
    at = 0  # the cameras that saw the last point are tried first
    for row in range(len(points)):
        point, seen[row] = point_at(points, row), False
        for _ in range(table.shape[1] // FAN):
            u, v, depth = _row(point, table, 0, at), _row(point, table, 1, at), _row(point, table, 2, at)
            if 0.0 < lesser(lesser(u, depth * width - u), lesser(v, depth * height - v)):  # noqa: SIM300 (lanes lack >)
                seen[row] = True
                break
            at = at + FAN if at + FAN < table.shape[1] else 0

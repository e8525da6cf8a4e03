"""Which points a mesh encloses, by Occupancy Networks' test."""

import numpy as np

from chamfer_eval.arrays import Bytes, Flags, Floats, Indices, Keys
from chamfer_eval.geometry import Box
from chamfer_eval.spatial.jit import inlined, kernel, signed, unsigned
from chamfer_eval.spatial.keys import HALF, ROW, counting_sort
from chamfer_eval.spatial.lanes import greater, lesser
from chamfer_eval.spatial.norms import Point, corners

Columns = tuple[float, float, float, float, int]  # a grid on x and y: its origin, cells per unit, and cells across
_ABOVE, _BELOW = 1, 2


def inside(points: Floats, vertices: Floats, faces: Indices) -> Flags:
    """True where the line along z crosses an odd number of triangles both above and below the point.

    A line through an edge or a vertex counts for exactly one of the triangles that meet there.
    """
    count, box = len(points), Box.around(points)
    bits = min(count.bit_length() // 2, 10)
    density = (1 << bits) / np.maximum(box.high - box.low, 1e-100)
    grid = float(box.low[0]), float(box.low[1]), float(density[0]), float(density[1]), 1 << bits
    (unsorted, keys), edges = np.empty((2, count), np.uint64), np.empty((1 << 2 * bits) + 1, np.int32)
    _tag(points, grid, unsorted)
    counting_sort(unsorted, keys, 0, count, 32, 2 * bits, edges)
    rows, parities = (keys & ROW).view(np.int64), np.zeros(count, np.uint8)
    _cross(points.take(rows, axis=0), grid, edges, vertices, faces, parities)
    enclosed = np.empty(count, bool)
    enclosed[rows] = parities == _ABOVE | _BELOW
    return enclosed


@inlined
def _cell(value: float, axis: int, grid: Columns) -> int:
    origin, density = (grid[1], grid[3]) if axis else (grid[0], grid[2])
    return signed(lesser(greater((value - origin) * density, 0.0), grid[4] - 1.0))


@kernel
def _tag(points: Floats, grid: Columns, keys: Keys) -> None:
    for row in range(unsigned(len(points))):
        keys[row] = unsigned(_cell(points[row, 1], 1, grid) * grid[4] + _cell(points[row, 0], 0, grid)) << HALF | row


@inlined
def _turn(low: Point, high: Point, x: float, y: float) -> float:
    """Positive left of an edge. Both its triangles pass its ends in the same order, and so get the same bits."""
    return (high[0] - low[0]) * (y - low[1]) - (x - low[0]) * (high[1] - low[1])


@kernel
def _cross(points: Floats, grid: Columns, edges: Indices, vertices: Floats, faces: Indices, parities: Bytes) -> None:
    for face in range(len(faces)):
        a, b, c = corners(vertices, faces, face)
        a, b = (a, b) if a[1] <= b[1] else (b, a)
        b, c = (b, c) if b[1] <= c[1] else (c, b)
        a, b = (a, b) if a[1] <= b[1] else (b, a)
        left = _cell(lesser(a[0], lesser(b[0], c[0])), 0, grid)
        right = _cell(greater(a[0], greater(b[0], c[0])), 0, grid)
        bottom, top = lesser(a[2], lesser(b[2], c[2])), greater(a[2], greater(b[2], c[2]))
        area = _turn(a, b, c[0], c[1])
        for line in range(_cell(a[1], 1, grid), _cell(c[1], 1, grid) + 1):
            for i in range(unsigned(edges[line * grid[4] + left]), unsigned(edges[line * grid[4] + right + 1])):
                x, y = points[i, 0], points[i, 1]
                ab, bc, ac = _turn(a, b, x, y), _turn(b, c, x, y), _turn(a, c, x, y)
                crosses = (a[1] <= y) & (y < c[1]) & ((ac > 0) != ((y < b[1]) & (ab > 0) | (y >= b[1]) & (bc > 0)))
                height = lesser(greater(a[2] + (ab * (c[2] - a[2]) - ac * (b[2] - a[2])) / area, bottom), top)
                parities[i] ^= crosses * (_BELOW - (height >= points[i, 2]))  # no branch, as none could be predicted

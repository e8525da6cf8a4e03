"""Lengths that searches compare: squared in the 2-norm, plain in the 1-norm.

A box is measured by the same arithmetic as a point, so rounding never puts it farther than a point inside it.
"""

from chamfer_eval.arrays import Floats, Indices
from chamfer_eval.spatial.jit import inlined, unsigned
from chamfer_eval.spatial.lanes import Lanes, absolute, greater, lesser
from chamfer_eval.spatial.tree import Node, load

Point = tuple[float, float, float]


@inlined
def point_at(points: Floats, row: int) -> Point:
    return points[unsigned(row), 0], points[unsigned(row), 1], points[unsigned(row), 2]


@inlined
def corners(vertices: Floats, faces: Indices, face: int) -> tuple[Point, Point, Point]:
    return point_at(vertices, faces[face, 0]), point_at(vertices, faces[face, 1]), point_at(vertices, faces[face, 2])


@inlined
def minus(a: Point, b: Point, times: float) -> Point:
    return a[0] - times * b[0], a[1] - times * b[1], a[2] - times * b[2]


@inlined
def dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def length(dx: Lanes, dy: Lanes, dz: Lanes, manhattan: bool) -> Lanes:
    return absolute(dx) + absolute(dy) + absolute(dz) if manhattan else dx * dx + dy * dy + dz * dz


@inlined
def to_points(point: Point, xyz: Floats, start: int, manhattan: bool) -> Lanes:
    """From one point to the eight that begin at `start`."""
    x, y, z = point
    return length(load(xyz, (0, start)) - x, load(xyz, (1, start)) - y, load(xyz, (2, start)) - z, manhattan)


@inlined
def _gap(low: float, high: float, lows: Lanes, highs: Lanes) -> Lanes:
    """Between intervals: from the earlier end to the later start, or 0 if they overlap."""
    end = lesser(highs, high)
    return greater(greater(lows, low), end) - end


@inlined
def to_children(low: Point, high: Point, node: Node, manhattan: bool) -> Lanes:
    """From one box to the boxes of a node's children."""
    dx = _gap(low[0], high[0], load(node.low, (0, 0)), load(node.high, (0, 0)))
    dy = _gap(low[1], high[1], load(node.low, (1, 0)), load(node.high, (1, 0)))
    dz = _gap(low[2], high[2], load(node.low, (2, 0)), load(node.high, (2, 0)))
    return length(dx, dy, dz, manhattan)


@inlined
def to_child(x: Lanes, y: Lanes, z: Lanes, node: Node, k: int, manhattan: bool) -> Lanes:
    """From each lane's point to the box of one child."""
    dx = lesser(greater(x, node.low[0, k]), node.high[0, k]) - x
    dy = lesser(greater(y, node.low[1, k]), node.high[1, k]) - y
    dz = lesser(greater(z, node.low[2, k]), node.high[2, k]) - z
    return length(dx, dy, dz, manhattan)

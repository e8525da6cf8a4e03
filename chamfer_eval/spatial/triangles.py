"""Exact distances from points to a mesh's triangles."""

from typing import NamedTuple

import numpy as np

from chamfer_eval.arrays import Floats, Indices
from chamfer_eval.spatial.jit import inlined, kernel, signed, unsigned
from chamfer_eval.spatial.lanes import Lanes, first_lane, greater, least, lesser, zero_if_positive
from chamfer_eval.spatial.nearest import Matches
from chamfer_eval.spatial.norms import Point, corners, dot, minus
from chamfer_eval.spatial.tree import FAN, Nodes, build_tree, fit_boxes, load
from chamfer_eval.spatial.walk import BEGIN, Frames, frames_for, next_nearest_leaf
from chamfer_eval.threads import parallel_spans

_LEAF = 2 * FAN
_SPAN = 1 << 15
_ROUNDING = 1e-15  # of the coordinates: a point this near a triangle is on it
# A triangle lies in a frame of its own, at (0, 0), (base, 0) and (foot, height), with its longest edge as the base.
# Unlike a normal from a cross product, that frame is accurate however thin the triangle is.
_ORIGIN, _ALONG, _ACROSS, _BASE, _FOOT, _HEIGHT, _PER_LEFT, _PER_RIGHT, _ROWS = 0, 3, 6, 9, 10, 11, 12, 13, 14


class Triangles(NamedTuple):
    table: Floats  # (_ROWS, faces + FAN), in the tree's order
    order: Indices
    nodes: Nodes


def index_triangles(vertices: Floats, faces: Indices) -> Triangles:
    """A triangle may have no area, as a segment (a, b, b) has none."""
    count = len(faces)
    centres, table = np.empty((count, 3)), np.empty((_ROWS, count + FAN))
    parallel_spans(lambda start, stop: _centres(vertices, faces[start:stop], centres[start:stop]), count, _SPAN)
    lows, order, nodes = build_tree(centres, _LEAF)
    highs = np.empty_like(lows)
    parallel_spans(lambda start, stop: _lay_out(vertices, faces, order, start, stop, table, lows, highs), count, _SPAN)
    table[:, count:] = table[:, count - 1 : count]
    fit_boxes(lows, highs, nodes)
    return Triangles(table, order, nodes)


def nearest_triangles(queries: Floats, target: Triangles) -> Matches:
    """For (3, n) queries, the distances and the faces' rows. It is fastest if neighbours follow one another."""
    queries, count = np.ascontiguousarray(queries), queries.shape[1]
    distances, rows = np.empty(count), np.empty(count, np.int32)
    parallel_spans(
        lambda start, stop: _search(queries, start, stop, *target, distances, rows, frames_for(target.nodes)),
        count,
        4096,
    )
    return Matches(distances, rows)


@inlined
def _unit(a: Point, otherwise: Point) -> Point:
    square = dot(a, a)
    per = 1 / np.sqrt(square)
    return (a[0] * per, a[1] * per, a[2] * per) if square > 1e-290 else otherwise


@kernel
def _centres(vertices: Floats, faces: Indices, centres: Floats) -> None:
    for face in range(len(faces)):
        for axis in range(3):
            a, b, c = vertices[faces[face, 0], axis], vertices[faces[face, 1], axis], vertices[faces[face, 2], axis]
            centres[face, axis] = (lesser(a, lesser(b, c)) + greater(a, greater(b, c))) / 2


@kernel
def _lay_out(
    vertices: Floats, faces: Indices, order: Indices, start: int, stop: int, table: Floats, lows: Floats, highs: Floats
) -> None:
    for place in range(unsigned(start), unsigned(stop)):
        face = order[place]
        a, b, c = corners(vertices, faces, face)
        ab, bc, ca = minus(b, a, 1.0), minus(c, b, 1.0), minus(a, c, 1.0)
        if dot(ab, ab) < greater(dot(bc, bc), dot(ca, ca)):
            a, b, c = (b, c, a) if dot(bc, bc) > dot(ca, ca) else (c, a, b)
        ab, ac = minus(b, a, 1.0), minus(c, a, 1.0)
        along = _unit(ab, (1.0, 0.0, 0.0))
        base, foot = dot(ab, along), dot(ac, along)
        across = _unit(minus(ac, along, foot), along)
        if abs(dot(across, along)) > 0.5:  # what is left is only rounding, so any direction serves
            across = (1.0, 0.0, 0.0) if abs(along[0]) < 0.5 else (0.0, 1.0, 0.0)
        across = _unit(minus(across, along, dot(across, along)), along)
        foot, height = lesser(greater(foot, 0.0), base), greater(dot(ac, across), 0.0)
        for axis in range(3):
            table[_ORIGIN + axis, place], table[_ALONG + axis, place] = a[axis], along[axis]
            table[_ACROSS + axis, place] = across[axis]
            lows[axis, place] = lesser(a[axis], lesser(b[axis], c[axis]))
            highs[axis, place] = greater(a[axis], greater(b[axis], c[axis]))
        table[_BASE, place], table[_FOOT, place], table[_HEIGHT, place] = base, foot, height
        table[_PER_LEFT, place] = 1 / (foot * foot + height * height + 1e-290)
        table[_PER_RIGHT, place] = 1 / ((base - foot) * (base - foot) + height * height + 1e-290)


@inlined
def _to_side(x: Lanes, y: Lanes, foot: Lanes, height: Lanes, per_square: Lanes) -> Lanes:
    """Squared, to the segment from the origin to (foot, height)."""
    share = lesser(greater((x * foot + y * height) * per_square, 0.0), 1.0)
    dx, dy = x - share * foot, y - share * height
    return dx * dx + dy * dy


@inlined
def _to_triangles(point: Point, table: Floats, at: int) -> Lanes:
    """Squared, from one point to the eight triangles that begin at `at`."""
    px, py = point[0] - load(table, (_ORIGIN, at)), point[1] - load(table, (_ORIGIN + 1, at))
    pz = point[2] - load(table, (_ORIGIN + 2, at))
    ux, uy, uz = load(table, (_ALONG, at)), load(table, (_ALONG + 1, at)), load(table, (_ALONG + 2, at))
    vx, vy, vz = load(table, (_ACROSS, at)), load(table, (_ACROSS + 1, at)), load(table, (_ACROSS + 2, at))
    x, y = px * ux + py * uy + pz * uz, px * vx + py * vy + pz * vz
    z = px * (uy * vz - uz * vy) + py * (uz * vx - ux * vz) + pz * (ux * vy - uy * vx)

    base, foot, height = load(table, (_BASE, at)), load(table, (_FOOT, at)), load(table, (_HEIGHT, at))
    beyond = x - lesser(greater(x, 0.0), base)
    left = _to_side(x, y, foot, height, load(table, (_PER_LEFT, at)))
    right = _to_side(base - x, y, base - foot, height, load(table, (_PER_RIGHT, at)))
    within = lesser(y, lesser(x * height - y * foot, (base - x) * height - y * (base - foot)))
    return z * z + zero_if_positive(within, lesser(beyond * beyond + y * y, lesser(left, right)))


@kernel
def _search(
    queries: Floats,
    start: int,
    stop: int,
    table: Floats,
    order: Indices,
    nodes: Nodes,
    distances: Floats,
    rows: Indices,
    frames: Frames,
) -> None:
    place = 0
    for query in range(unsigned(start), unsigned(stop)):
        point = queries[0, query], queries[1, query], queries[2, query]
        best, level, first, last = np.inf, signed(BEGIN), place, place + 1  # the last match gives a first bound
        while first < last:
            for block in range(first, last, FAN):  # running past the leaf's end is harmless: those are triangles too
                squares = _to_triangles(point, table, block)
                if squares < best:
                    best = least(squares)
                    place = block + first_lane(squares <= best)
            level, first, last = next_nearest_leaf(point, nodes, frames, level, best)
        rounding = _ROUNDING * (abs(point[0]) + abs(point[1]) + abs(point[2]) + table[_BASE, place])
        distances[query], rows[query] = np.sqrt(best) if best > rounding * rounding else 0.0, order[place]

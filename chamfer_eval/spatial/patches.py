"""The shape of a few neighbouring points, and the empty space between them."""

from typing import NamedTuple

import numpy as np

from chamfer_eval.arrays import Flags, Floats, Indices
from chamfer_eval.spatial.jit import inlined, kernel, unsigned
from chamfer_eval.spatial.lanes import least, lesser
from chamfer_eval.spatial.neighbours import k_nearest
from chamfer_eval.spatial.norms import Point, dot, minus, to_points
from chamfer_eval.spatial.tree import FAN, Tree


class Patches(NamedTuple):
    places: Indices  # (n, k) in the tree's `xyz`, nearest first
    scatters: Floats  # (n, 3): the sums of squares along each patch's axes, rising
    axes: Floats  # (n, 3, 3), as rows: the first is the normal


def patches_around(queries: Floats, target: Tree, k: int = 30) -> Patches:
    """30 is Open3D's default for normals. A query that is one of the targets is among its own neighbours."""
    places = k_nearest(queries, target, min(k, len(target.order)))
    patches = Patches(places, np.empty((len(places), 3)), np.empty((len(places), 3, 3)))
    _principal_axes(target.xyz, *patches)
    return patches


def probe(target: Tree, patches: Patches, curves: Flags, probes: Floats) -> tuple[Floats, Floats]:
    """Flatten each patch about its first point, and measure to its points from (n, m, 2) probes, given in its radii.

    Returns (2, n, m) distances in the 1-norm and the 2-norm, and how far each flat patch's centroid is from that point.
    A patch's size is a multiple of 8.
    """
    distances, lopsided = np.empty((2, *probes.shape[:2])), np.empty(len(probes))
    _probe(
        target.xyz,
        patches.places,
        patches.axes,
        curves,
        probes,
        distances,
        lopsided,
        np.empty((3, patches.places.shape[1])),
    )
    return distances, lopsided


@inlined
def _offset(xyz: Floats, place: int, origin: int) -> Point:
    i, o = unsigned(place), unsigned(origin)
    return xyz[0, i] - xyz[0, o], xyz[1, i] - xyz[1, o], xyz[2, i] - xyz[2, o]


@kernel
def _principal_axes(xyz: Floats, places: Indices, scatters: Floats, axes: Floats) -> None:
    for patch in range(len(places)):
        sx = sy = sz = xx = yy = zz = xy = xz = yz = 0.0
        for rank in range(places.shape[1]):
            x, y, z = _offset(xyz, places[patch, rank], places[patch, 0])
            sx, sy, sz, xx, yy, zz = sx + x, sy + y, sz + z, xx + x * x, yy + y * y, zz + z * z
            xy, xz, yz = xy + x * y, xz + x * z, yz + y * z
        per = 1 / places.shape[1]
        xx, yy, zz = xx - sx * sx * per, yy - sy * sy * per, zz - sz * sz * per
        xy, xz, yz = xy - sx * sy * per, xz - sx * sz * per, yz - sy * sz * per

        # Jacobi's method: turn in the plane of the first two axes until xy is 0, then give the next pair its turn.
        u, v, w = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
        for _ in range(36):
            if abs(xy) + abs(xz) + abs(yz) <= 1e-15 * (xx + yy + zz):
                break
            half = (yy - xx) / (2 * xy)
            tangent = (1.0 if half >= 0 else -1.0) / (abs(half) + np.sqrt(half * half + 1)) if xy else 0.0
            cos = 1 / np.sqrt(tangent * tangent + 1)
            sin = tangent * cos
            xx, yy, zz = yy + tangent * xy, zz, xx - tangent * xy
            xy, xz, yz = sin * xz + cos * yz, 0.0, cos * xz - sin * yz
            first = cos * u[0] - sin * v[0], cos * u[1] - sin * v[1], cos * u[2] - sin * v[2]
            u, v, w = (sin * u[0] + cos * v[0], sin * u[1] + cos * v[1], sin * u[2] + cos * v[2]), w, first
        i, j = (xx > yy) + (xx > zz), (yy >= xx) + (yy > zz)
        scatters[patch, i], scatters[patch, j], scatters[patch, 3 - i - j] = xx, yy, zz
        for axis in range(3):
            axes[patch, i, axis], axes[patch, j, axis], axes[patch, 3 - i - j, axis] = u[axis], v[axis], w[axis]


@kernel
def _probe(
    xyz: Floats,
    places: Indices,
    axes: Floats,
    curves: Flags,
    probes: Floats,
    distances: Floats,
    lopsided: Floats,
    flat: Floats,
) -> None:
    size = places.shape[1]
    for patch in range(len(places)):
        u = axes[patch, 2, 0], axes[patch, 2, 1], axes[patch, 2, 2]
        v = (0.0, 0.0, 0.0) if curves[patch] else (axes[patch, 1, 0], axes[patch, 1, 1], axes[patch, 1, 2])
        sum_a = sum_b = square = 0.0
        for rank in range(size):
            offset = _offset(xyz, places[patch, rank], places[patch, 0])
            a, b, square = dot(offset, u), dot(offset, v), dot(offset, offset)
            # Each point keeps its distance from the first: that preserves density under curvature and noise.
            stretch = np.sqrt(square / (a * a + b * b)) if a * a + b * b > 1e-30 * square else 0.0
            a, b = a * stretch, b * stretch
            sum_a, sum_b = sum_a + a, sum_b + b
            for axis in range(3):  # back in space, since the 1-norm depends on the orientation
                flat[axis, rank] = a * u[axis] + b * v[axis]
        radius = np.sqrt(square)
        lopsided[patch] = np.sqrt(sum_a * sum_a + sum_b * sum_b) / (size * radius)
        for n in range(probes.shape[1]):
            point = minus(minus((0.0, 0.0, 0.0), u, -radius * probes[patch, n, 0]), v, -radius * probes[patch, n, 1])
            manhattan, squared = to_points(point, flat, 0, True), to_points(point, flat, 0, False)
            for block in range(FAN, size, FAN):
                manhattan = lesser(manhattan, to_points(point, flat, block, True))
                squared = lesser(squared, to_points(point, flat, block, False))
            distances[0, patch, n], distances[1, patch, n] = least(manhattan), np.sqrt(least(squared))

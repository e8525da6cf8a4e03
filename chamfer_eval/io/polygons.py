"""Polygons and strips to triangles over the same vertices."""

import mapbox_earcut
import numpy as np

from chamfer_eval.arrays import Counts, Floats, Indices
from chamfer_eval.errors import MalformedError


def triangulate(points: Floats, corners: Indices, sizes: Counts | None) -> Indices:
    """n - 2 triangles for each polygon of n corners, in the polygons' order. Without `sizes`, `corners` is 2D."""
    if sizes is None:
        corners, sizes = corners.ravel(), np.broadcast_to(np.int64(corners.shape[-1]), len(corners))
    if sizes.min() < 3:
        raise MalformedError(f"has a face with fewer than 3 corners (face {sizes.argmin() + 1:,}); it may be cut")
    if sizes.max() == 3:
        return corners.reshape(-1, 3)
    first_corner, first_triangle = np.cumsum(sizes) - sizes, np.cumsum(sizes - 2) - (sizes - 2)
    triangles = np.empty((len(corners) - 2 * len(sizes), 3), np.int32)
    for size in np.flatnonzero(np.bincount(sizes)):
        chosen = sizes == size
        polygons = corners[first_corner[chosen, None] + np.arange(size)]
        triangles[first_triangle[chosen, None] + np.arange(size - 2)] = _divide(points, polygons)
    return triangles


def _divide(points: Floats, polygons: Indices) -> Indices:
    """(polygons, n) to (polygons, n - 2, 3): a fan, unless that would fold over."""
    size = polygons.shape[1]
    fan = np.array([(0, corner, corner + 1) for corner in range(1, size - 1)])
    triangles = polygons[:, fan]
    if size == 3:
        return triangles
    spokes = points.take(polygons, axis=0) - points.take(polygons[:, :1], axis=0)
    blades = np.cross(spokes[:, 1:-1], spokes[:, 2:])
    normals = np.einsum("pbd->pd", blades)
    folded = np.flatnonzero((np.einsum("pbd,pd->pb", blades, normals) < 0).any(axis=1))
    if size == 4:  # the other diagonal serves
        triangles[folded] = polygons[folded][:, (fan + 1) % 4]
        return triangles
    for polygon in folded:
        outline = np.delete(spokes[polygon], np.abs(normals[polygon]).argmax(), axis=1)
        ears = np.sort(mapbox_earcut.triangulate_float64(outline, np.array([size], np.uint32)).reshape(-1, 3))
        triangles[polygon] = polygons[polygon, 0]  # collinear corners give no ear, and leave triangles of no area
        triangles[polygon, : len(ears)] = polygons[polygon, ears]
    return triangles


def unstrip(corners: Floats, sizes: Counts) -> Floats:
    """The triangles of strips, which end where their list does or at an index of -1."""
    corners = np.insert(corners, np.cumsum(sizes), -1)
    places = np.arange(len(corners))
    odd = (places - np.maximum.accumulate(np.where(corners == -1, places, -1)))[:-2] % 2 == 0
    a, b, c = corners[:-2], corners[1:-1], corners[2:]
    real = (a != -1) & (b != -1) & (c != -1) & (a != b) & (b != c) & (a != c)
    return np.column_stack([np.where(odd, b, a), np.where(odd, a, b), c]).compress(real, axis=0)

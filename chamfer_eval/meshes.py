"""Operations on a mesh's faces."""

import math
from dataclasses import replace

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.arrays import Counts, Flags, Floats, Indices
from chamfer_eval.geometry import BATCH, Geometry
from chamfer_eval.threads import parallel_spans


def sample_surface(geometry: Geometry, count: int, random: np.random.Generator) -> Floats:
    """`count` points of a mesh, uniform by area; or at most as many of a cloud."""
    points = geometry.points
    if geometry.kind == "mesh":
        return sample_faces(geometry, count, random)[0]
    return points if len(points) <= count else points[np.sort(random.integers(len(points), size=count))]


def sample_faces(mesh: Geometry, count: int, random: np.random.Generator) -> tuple[Floats, Indices]:
    """Points uniform by area, and the face that each is on."""
    areas = np.cumsum(mesh.face_areas)
    draws, (radial, along) = np.sort(random.random(count)) * areas[-1], random.random((2, count))
    points, chosen = np.empty((count, 3)), np.empty(count, np.int32)

    def place(start: int, stop: int) -> None:
        chosen[start] = np.searchsorted(areas[:-1], draws[start], side="right")
        part = slice(start, stop)
        spatial.place_on_faces(
            mesh.points, mesh.triangles, areas, draws[part], radial[part], along[part], points[part], chosen[part]
        )

    parallel_spans(place, count, BATCH)
    return points, chosen


def keep_vertices(geometry: Geometry, kept: Flags) -> Geometry:
    """A face or a segment stays if all its vertices do."""

    def renumbered(cells: Indices | None) -> Indices | None:
        if cells is None or not (whole := np.logical_and.reduce(kept[cells.T])).any():
            return None
        return np.asarray((np.cumsum(kept, dtype=np.int32) - 1)[cells.compress(whole, axis=0)])

    normals = None if geometry.normals is None else geometry.normals.compress(kept, axis=0)
    points, faces, segments = (
        geometry.points.compress(kept, axis=0),
        renumbered(geometry.faces),
        renumbered(geometry.segments),
    )
    return replace(geometry, points=points, faces=faces, segments=segments, normals=normals, scanners=None)


def drop_unused(geometry: Geometry) -> Geometry:
    return keep_vertices(geometry, geometry.in_use)


def merge_vertices(geometry: Geometry, digits: int) -> Geometry:
    """Point the faces at the first of the vertices that agree to so many decimals."""
    if geometry.faces is None:
        return geometry
    rounded = np.round(geometry.points * 10.0**digits) + 0.0  # which makes -0 equal 0 in its bits too
    bits = rounded.view(np.uint64)
    hashes = (bits ^ bits >> np.uint64(32)) @ np.array(
        [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64
    )
    order = np.argsort(hashes)
    is_new = np.concatenate([[True], np.diff(rounded.take(order, axis=0), axis=0).any(axis=1)])
    first = np.empty(len(order), np.int32)
    first[order] = np.minimum.reduceat(order, np.flatnonzero(is_new))[np.cumsum(is_new) - 1]
    return replace(geometry, faces=first[geometry.faces])


def _edge_keys(faces: Indices) -> Counts:
    """For each face's three edges, one number that ignores their direction."""
    ends = np.roll(faces, 1, axis=1)
    return np.ravel(np.minimum(faces, ends).astype(np.int64) << 32 | np.maximum(faces, ends))


def open_edges(mesh: Geometry) -> int:
    """How many edges have an odd number of faces. Copies of a vertex, as STL has, count as one."""

    def count(faces: Indices) -> int:
        edges, uses = np.unique(_edge_keys(faces), return_counts=True)
        return int(np.count_nonzero(uses[edges >> 32 != edges & 0xFFFFFFFF] % 2))

    digits = 9 - math.floor(math.log10(mesh.box.longest_edge))
    return count(mesh.triangles) and count(merge_vertices(mesh, digits).triangles)


def largest_component(geometry: Geometry) -> Geometry:
    """By the count of faces, which are joined where exactly two share an edge, as in trimesh."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if (faces := geometry.faces) is None:
        return geometry
    edges = _edge_keys(faces)
    order = np.argsort(edges)
    starts = np.flatnonzero(np.diff(edges[order], prepend=-1, append=-1))
    twins = starts[:-1][np.diff(starts) == 2]
    neighbours = tuple((order[places] // 3).astype(np.int32) for places in (twins, twins + 1))  # as older SciPy needs
    joins = coo_array((np.ones(len(twins), bool), neighbours), (len(faces),) * 2)
    labels = connected_components(joins, directed=False)[1]
    return drop_unused(replace(geometry, faces=faces[labels == np.bincount(labels).argmax()]))

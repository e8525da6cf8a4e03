"""The checks that all geometry passes, wherever it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chamfer_eval.arrays import Counts, Floats, Indices
from chamfer_eval.errors import MalformedError
from chamfer_eval.geometry import BATCH, MAX_POINTS, Box, Geometry, triangle_areas
from chamfer_eval.io.polygons import triangulate
from chamfer_eval.threads import parallel_spans

MAX_COORDINATE = 1e60  # a face's squared area is then still a float64
_ZERO_TAIL = 32

Numbers = NDArray[Any]
Columns = Numbers | Sequence[Numbers]  # an (n, d) array, or its d columns


@dataclass(frozen=True)
class Stored:
    """What a source holds, in its own number types."""

    points: Columns
    corners: Numbers | None = None  # (faces, corners of each), or flat along with `sizes`
    sizes: Counts | None = None
    normals: Columns | None = None
    warnings: tuple[str, ...] = ()


def checked(stored: Stored, path: str | None, *, normals: bool) -> Geometry:
    points = _floats(stored.points)
    if not len(points):
        raise MalformedError("holds no points", "An empty reconstruction has no score; check the job that made it.")
    corners = None if stored.corners is None or not stored.corners.size else _indices(stored.corners, len(points))
    directions = _floats(stored.normals) if normals and stored.normals is not None else None
    warnings, dropped, reach = list(stored.warnings), np.empty(0, np.int32), _reach(points)

    if not np.isfinite(reach):
        finite = np.asarray(np.isfinite(points).all(axis=1))
        dropped = np.flatnonzero(~finite).astype(np.int32)
        if not finite.any():
            raise MalformedError(
                "holds no finite points", "Every point has NaN or infinity; check the job that made it."
            )
        if corners is not None:
            if not finite[corners].all():
                raise MalformedError(
                    "has faces that use a non-finite vertex", "Remove those faces, or mend the vertices."
                )
            corners = (np.cumsum(finite, dtype=np.int32) - 1)[corners]
        warnings.append(f"dropped {len(dropped):,} of {len(points):,} points that are not finite")
        points, directions = points[finite], None if directions is None else directions[finite]
        reach = _reach(points)

    if reach > MAX_COORDINATE:
        raise MalformedError(
            f"has a coordinate of {reach:.3g}, past the limit of {MAX_COORDINATE:g}", "Remove the outliers."
        )
    if stored.points[0].dtype.str[1:] == "f4" and _is_coarse(step := float(np.spacing(np.float32(reach))), points):
        warnings.append(f"float32 resolves only steps of {step:.2g} this far from the origin; store it as float64")

    if corners is None and len(points) > _ZERO_TAIL and not points[-_ZERO_TAIL:].any():
        zeros = np.count_nonzero(~points.any(axis=1))
        warnings.append(f"ends in zeros, like an unfinished download; its {zeros:,} points at the origin are scored")

    cloud = Geometry(points).in_3d()
    faces = None if corners is None else triangulate(cloud.points, corners, stored.sizes)
    if faces is not None and not any(
        triangle_areas(cloud.points, faces[start : start + 1024]).any() for start in range(0, len(faces), 1024)
    ):
        raise MalformedError("is a mesh with no area", "If its vertices are meant as a cloud, save it without faces.")
    return Geometry(points, faces, directions, path, dropped, tuple(warnings))


def _floats(source: Columns) -> Floats:
    columns = source.T if isinstance(source, np.ndarray) else source
    count = len(columns[0])
    if count > MAX_POINTS:
        raise MalformedError(f"has {count:,} points, past the limit of {MAX_POINTS:,}", "Thin or split it first.")
    if isinstance(source, np.ndarray) and source.dtype == np.float64 and source.flags.carray:
        return source
    points = np.empty((count, len(columns)))

    def convert(start: int, stop: int) -> None:
        with np.errstate(invalid="ignore", over="ignore"):  # whatever is not finite is counted later
            for axis, column in enumerate(columns):
                points[start:stop, axis] = column[start:stop]

    parallel_spans(convert, count, BATCH)
    return points


def _reach(points: Floats) -> float:
    """The largest magnitude of a coordinate; NaN if any is."""
    extremes = parallel_spans(lambda a, b: (points[a:b].min(), points[a:b].max()), len(points), 4 * BATCH)
    return float(np.abs(extremes).max())


def _is_coarse(step: float, points: Floats) -> bool:
    """Whether a step is over 1/10,000 of the extent. A few of the points nearly always settle it."""
    few = points[:: len(points) // 1000 + 1]
    return step > 1e-4 * Box.around(few).longest_edge and step > 1e-4 * Box.around(points).longest_edge > 0


def _indices(corners: Numbers, vertices: int) -> Indices:
    corners = np.ascontiguousarray(corners)
    if corners.dtype.kind == "f" and (corners != np.floor(corners)).any():
        raise MalformedError("has a face index that is not a whole number")
    for index in (corners.min(), corners.max()):
        if not 0 <= index < vertices:
            raise MalformedError(f"has a face index out of range: {index:.0f}, counting {vertices:,} vertices from 0")
    return corners.astype(np.int32)

"""The checks that all geometry passes, wherever it came from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chamfer_eval.arrays import Counts, Floats, Indices
from chamfer_eval.errors import MalformedError
from chamfer_eval.geometry import BATCH, MAX_FACES, MAX_POINTS, Box, Geometry, Scanners, triangle_areas
from chamfer_eval.io.polygons import triangulate
from chamfer_eval.threads import parallel_spans

MAX_COORDINATE = 1e60  # a face's squared area is then still a float64
_SINGLE = 2**29  # float32's step, in float64's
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
    segments: Numbers | None = None
    canvas: tuple[int, int] | None = None
    scanners: Scanners | None = None


def checked(stored: Stored, path: str | None, *, normals: bool) -> Geometry:
    points, reach = _floats(stored.points)
    if not len(points):
        raise MalformedError("holds no points", "An empty reconstruction has no score; check the job that made it.")
    corners = (
        None if stored.corners is None or not stored.corners.size else checked_indices(stored.corners, len(points))
    )
    directions = _floats(stored.normals)[0] if normals and stored.normals is not None else None
    warnings, dropped = list(stored.warnings), np.empty(0, np.int32)

    if not np.isfinite(reach):
        finite = np.asarray(np.isfinite(points).all(axis=1))
        dropped = np.flatnonzero(~finite).astype(np.int32)
        if not finite.any():
            raise MalformedError(
                "holds no finite points", "Every point has NaN or infinity; check the job that made it."
            )
        if stored.segments is not None:
            raise MalformedError("has an outline with a vertex that is not finite", "Mend or remove that outline.")
        if corners is not None:
            if not finite[corners].all():
                raise MalformedError(
                    "has faces that use a non-finite vertex", "Remove those faces, or mend the vertices."
                )
            corners = (np.cumsum(finite, dtype=np.int32) - 1)[corners]
        warnings.append(f"dropped {len(dropped):,} of {len(points):,} points that are not finite")
        points, directions = points[finite], None if directions is None else directions[finite]
        reach = float(np.abs(points).max())

    if reach > MAX_COORDINATE:
        raise MalformedError(
            f"has a coordinate of {reach:.3g}, past the limit of {MAX_COORDINATE:g}", "Remove the outliers."
        )
    if stored.points[0].dtype.str[1:] == "f4" and _is_coarse(step := math.ulp(reach) * _SINGLE, points):
        warnings.append(f"float32 resolves only steps of {step:.2g} this far from the origin; store it as float64")

    if corners is None and stored.segments is None and len(points) > _ZERO_TAIL and not points[-_ZERO_TAIL:].any():
        zeros = np.count_nonzero(~points.any(axis=1))
        warnings.append(f"ends in zeros, like an unfinished download; its {zeros:,} points at the origin are scored")

    cloud = Geometry(points).in_3d()
    faces = None if corners is None else triangulate(cloud.points, corners, stored.sizes)
    if faces is not None and not any(
        triangle_areas(cloud.points, faces[start : start + 1024]).any() for start in range(0, len(faces), 1024)
    ):
        raise MalformedError("is a mesh with no area", "If its vertices are meant as a cloud, save it without faces.")
    scanners = stored.scanners if stored.scanners and stored.scanners.edges[-1] == len(points) else None
    segments = None if stored.segments is None else checked_indices(stored.segments, len(points))
    return Geometry(points, faces, directions, path, dropped, tuple(warnings), segments, stored.canvas, scanners)


def require_within_limit(count: int, what: str = "points", limit: int = MAX_POINTS) -> None:
    if count > limit:
        raise MalformedError(
            f"declares {count:,} {what}, past the limit of {limit:,}", "If that is true, thin or split it."
        )


def require_count(declared: int, present: int, what: str) -> None:
    if declared != present:
        verdict = "is truncated" if declared > present else "has more data than its header declares"
        raise MalformedError(f"{verdict}: it declares {declared:,} {what} and holds {present:,}")


def _floats(source: Columns) -> tuple[Floats, float]:
    """The points, not copied if they need not be, and the largest magnitude among them, or NaN."""
    columns = source.T if isinstance(source, np.ndarray) else source
    require_within_limit(count := len(columns[0]))
    points = source if isinstance(source, np.ndarray) and source.dtype == np.float64 and source.flags.carray else None
    points = np.empty((count, len(columns))) if points is None else points

    def convert(start: int, stop: int) -> tuple[float, float]:
        with np.errstate(invalid="ignore", over="ignore"):  # whatever is not finite is counted later
            if not (isinstance(source, np.ndarray) and source.flags.c_contiguous):
                for axis, column in enumerate(columns):
                    points[start:stop, axis] = column[start:stop]
            elif points is not source:
                points[start:stop] = source[start:stop]
        return points[start:stop].min(), points[start:stop].max()

    return points, float(np.abs(parallel_spans(convert, count, BATCH)).max(initial=0))


def _is_coarse(step: float, points: Floats) -> bool:
    """Whether a step is over 1/10,000 of the extent. A few of the points nearly always settle it."""
    few = points[:: len(points) // 1000 + 1]
    return step > 1e-4 * Box.around(few).longest_edge and step > 1e-4 * Box.around(points).longest_edge > 0


def checked_indices(corners: Numbers, vertices: int) -> Indices:
    require_within_limit(len(corners) if corners.ndim > 1 else len(corners) // 3, "faces", MAX_FACES)
    indices = np.empty(corners.shape, np.int32)

    def convert(start: int, stop: int) -> None:
        stored = corners[start:stop].T.copy()  # in long rows, which NumPy is fast on
        for index in (stored.min(), stored.max()):
            if not 0 <= index < vertices:
                raise MalformedError(
                    f"has a face index out of range: {index:.0f}, counting {vertices:,} vertices from 0"
                )
        if stored.dtype.kind == "f" and (stored != np.floor(stored)).any():
            raise MalformedError("has a face index that is not a whole number")
        for target, column in zip(np.atleast_2d(indices[start:stop].T), np.atleast_2d(stored), strict=True):
            target[:] = column

    parallel_spans(convert, len(corners), 2 * BATCH)
    return indices

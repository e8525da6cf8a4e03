"""A cloud or a triangle mesh, and what can be read off it directly."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
import xxhash

from chamfer_eval.arrays import Counts, Flags, Floats, Indices
from chamfer_eval.threads import parallel_spans

MAX_POINTS = 200_000_000
MAX_FACES = 2 * MAX_POINTS
Kind = Literal["cloud", "mesh", "contour"]
BATCH = 1 << 15  # rows that NumPy's temporaries can hold in cache


@dataclass(frozen=True, eq=False)
class Box:
    low: Floats
    high: Floats

    @classmethod
    def around(cls, points: Floats) -> Self:
        """NaN among the points gives NaN in the box."""

        def extremes(start: int, stop: int) -> list[Floats]:
            columns = points[start:stop].T.copy()  # NumPy reduces long rows many times faster than short ones
            return [columns.min(axis=1), columns.max(axis=1)]

        corners = np.concatenate(parallel_spans(extremes, len(points), BATCH))
        return cls(corners.min(axis=0), corners.max(axis=0))

    @property
    def centre(self) -> Floats:
        return (self.low + self.high) / 2

    @property
    def longest_edge(self) -> float:
        return float((self.high - self.low).max())

    @property
    def diagonal(self) -> float:
        return float(np.linalg.norm(self.high - self.low))

    def contains(self, points: Floats) -> Flags:
        """low <= point < high, on every axis."""
        inside = np.ones(len(points), bool)
        for values, low, high in zip(points.T, self.low, self.high, strict=True):
            inside &= (low <= values) & (values < high)
        return inside

    def __str__(self) -> str:
        digits = 2 - math.floor(math.log10(self.longest_edge or 1))
        centre = ", ".join(f"{value:.12g}" for value in self.centre.round(min(digits, 30)) + 0.0)
        where = "the origin" if np.abs(self.centre).max() < self.longest_edge / 8 else f"({centre})"
        return f"{self.longest_edge:.3g} around {where}"


class Scanners(NamedTuple):
    """Scanner k stood at `origins[k]`, and measured the points from `edges[k]` to `edges[k + 1]`."""

    origins: Floats
    edges: Counts


class Occupancies(NamedTuple):
    points: Floats
    inside: Flags


@dataclass(frozen=True, eq=False)
class Geometry:
    """Finite float64 points in the order stored, with triangles if it is a mesh, or segments if it is a contour."""

    points: Floats  # (n, 3) or (n, 2)
    faces: Indices | None = None
    normals: Floats | None = None
    path: str | None = None
    dropped: Indices = field(default_factory=lambda: np.empty(0, np.int32), repr=False)  # stored rows, not finite
    warnings: tuple[str, ...] = ()
    segments: Indices | None = None  # (m, 2), in order along each outline
    canvas: tuple[int, int] | None = None  # the width and height of the image it is from; (1, 1) if they are unknown
    scanners: Scanners | None = None

    @property
    def kind(self) -> Kind:
        return "mesh" if self.faces is not None else "cloud" if self.segments is None else "contour"

    @property
    def triangles(self) -> Indices:
        """A mesh's faces, or a contour's segments as triangles without area."""
        if self.faces is not None:
            return self.faces
        return np.empty((0, 3), np.int32) if self.segments is None else self.segments.take([0, 1, 1], axis=1)

    @property
    def in_use(self) -> Flags:
        """Every point of a cloud; the vertices of a mesh that some face uses."""
        if self.faces is None:
            return np.ones(len(self.points), bool)
        used = np.zeros(len(self.points), bool)
        used[self.faces] = True
        return used

    @property
    def points_in_use(self) -> Floats:
        return self.points if (used := self.in_use).all() else self.points[used]

    @cached_property
    def box(self) -> Box:
        return Box.around(self.points_in_use)

    @cached_property
    def face_areas(self) -> Floats:
        if (faces := self.faces) is None:
            return np.empty(0)
        points = self.in_3d().points
        return np.concatenate(parallel_spans(lambda a, b: triangle_areas(points, faces[a:b]), len(faces), BATCH))

    @cached_property
    def face_normals(self) -> Floats:
        """Each as long as twice its face's area."""
        return _cross_products(self.in_3d().points, self.triangles)

    @property
    def digest(self) -> str:
        """Identifies the geometry, whatever its file's name or format."""
        state = xxhash.xxh3_64(self.points.data)
        state.update(self.triangles.data)
        return state.hexdigest()

    def moved(self, matrix: Floats) -> Self:
        points, normals = transform_points(self.points, matrix), transform_normals(self.normals, matrix)
        scanners = self.scanners and self.scanners._replace(origins=transform_points(self.scanners.origins, matrix))
        return replace(self, points=points, normals=normals, scanners=scanners)

    def in_3d(self) -> Self:
        """2D points get z = 0."""
        return self if self.points.shape[1] == 3 else replace(self, points=np.pad(self.points, ((0, 0), (0, 1))))


def _cross_products(points: Floats, faces: Indices) -> Floats:
    a, b, c = points.take(faces.T, axis=0)
    return np.cross(b - a, c - a)


def triangle_areas(points: Floats, faces: Indices) -> Floats:
    x, y, z = _cross_products(points, faces).T
    areas: Floats = np.sqrt(x * x + y * y + z * z) / 2
    return areas


def transform_normals(normals: Floats | None, matrix: Floats) -> Floats | None:
    """By the inverse transpose, which keeps them across the surface, though not their length."""
    if normals is None:
        return None
    linear = np.eye(4)
    linear[:3, :3] = np.linalg.inv(matrix[:3, :3]).T
    with np.errstate(invalid="ignore"):  # a file's normals need not be finite
        return transform_points(normals, linear)


def transform_points(points: Floats, matrix: Floats) -> Floats:
    """Apply an affine 4x4 matrix. BLAS is avoided, as its last bit may depend on the thread count."""
    moved = np.empty_like(points)

    def move(start: int, stop: int) -> None:
        x, y, z = points[start:stop].T.copy()
        for axis, (a, b, c, offset) in enumerate(matrix[:3]):
            moved[start:stop, axis] = a * x + b * y + c * z + offset

    parallel_spans(move, len(points), BATCH)
    return moved

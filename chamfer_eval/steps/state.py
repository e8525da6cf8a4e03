"""What the steps hand on to one another."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, Self, TypeVar

import numpy as np
from msgspec import Struct

from chamfer_eval.arrays import Flags, Floats
from chamfer_eval.datasets import Scene
from chamfer_eval.errors import ProfileError
from chamfer_eval.geometry import BATCH, Geometry, transform_normals, transform_points
from chamfer_eval.registration.similarity import inverse
from chamfer_eval.threads import parallel_spans

Role = Literal["pred", "gt"]
ROLES: tuple[Role, Role] = ("pred", "gt")
SceneType = TypeVar("SceneType", bound=Scene)


def stream(seed: int, role: Role, purpose: str) -> np.random.Generator:
    """One for each side and purpose: a shared one would let a mesh beat its sampling floor."""
    return np.random.default_rng([seed, ROLES.index(role), zlib.crc32(purpose.encode())])


@dataclass(frozen=True, eq=False)
class Side:
    role: Role
    geometry: Geometry  # moved along with the points, and kept when they are sampled or filtered
    points: Floats
    scored: Flags | None = None  # which points are queries, if not all; every point is a target
    normals: Floats | None = None  # of the points, if they are known and wanted; of any length
    samples: int | None = None  # how many random points were drawn from its mesh
    matrix: Floats = field(default_factory=lambda: np.eye(4))  # from its file's frame to the present one

    @classmethod
    def of(cls, role: Role, geometry: Geometry) -> Self:
        """A mesh's normals come from its faces, whatever its file says of its vertices."""
        solid = geometry.in_3d()
        if solid.kind == "mesh" and solid.normals is not None:
            solid = replace(solid, normals=None)
        return cls(role, solid, solid.points, normals=solid.normals)

    @property
    def name(self) -> str:
        return self.geometry.path or self.role

    @property
    def scored_count(self) -> int:
        return len(self.points) if self.scored is None else int(np.count_nonzero(self.scored))

    @property
    def has_moved(self) -> bool:
        return not np.array_equal(self.matrix, np.eye(4))

    def where(self, test: Callable[[Floats], Flags]) -> Flags:
        return np.concatenate(
            parallel_spans(lambda start, stop: test(self.points[start:stop]), len(self.points), BATCH)
        )

    def keeping(self, kept: Flags) -> Self:
        if kept.all():
            return self
        scored = None if self.scored is None else self.scored[kept]
        normals = None if self.normals is None else self.normals.compress(kept, axis=0)
        return self.with_points(self.points.compress(kept, axis=0), scored, normals)

    def with_points(self, points: Floats, scored: Flags | None = None, normals: Floats | None = None) -> Self:
        return replace(self, points=points, scored=scored, normals=normals)

    def scoring(self, chosen: Flags) -> Self:
        return replace(self, scored=chosen if self.scored is None else chosen & self.scored)

    def with_geometry(self, geometry: Geometry) -> Self:
        """Its points start again from the vertices."""
        if geometry is self.geometry:
            return self
        if self.points is not self.geometry.points or self.scored is not None:
            cause = "changes a side's mesh after its points were drawn, thinned or masked, which would undo that"
            raise ProfileError("a step", cause, "Move it before those steps.")
        return replace(self, geometry=geometry).with_points(geometry.points, normals=geometry.normals)

    def moved(self, matrix: Floats) -> Self:
        geometry = self.geometry.moved(matrix)
        if self.points is self.geometry.points:
            points, normals = geometry.points, geometry.normals
        else:
            points, normals = transform_points(self.points, matrix), transform_normals(self.normals, matrix)
        return replace(self, geometry=geometry, points=points, normals=normals, matrix=matrix @ self.matrix)


class Fit(Struct, frozen=True):
    """How an alignment went."""

    fitness: float  # the share of the prediction's points, or cameras, that have a pair
    rmse: float  # of those pairs
    limit: float | None  # a pair is closer than this
    iterations: int
    scale: float
    shift: float  # how far it moved the points that are now at the ground truth: the root of the mean square
    note: str


@dataclass(frozen=True, eq=False)
class State:
    pred: Side
    gt: Side
    unit: str
    seed: int
    scene: Scene | None
    dimensions: int  # of the inputs; 2D points have z = 0 here
    wants_normals: bool = False
    fits: dict[str, Fit] = field(default_factory=dict)  # by the step's id
    frame_confirmed: bool = False  # the prediction was seen to lie on the ground truth before any ICP
    warnings: tuple[str, ...] = ()

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.pred, self.gt

    @property
    def transform(self) -> Floats | None:
        """From the prediction file's frame to the ground truth file's, unless they are one."""
        same = np.array_equal(self.pred.matrix, self.gt.matrix)
        return None if same else inverse(self.gt.matrix) @ self.pred.matrix

    def warning(self, words: str) -> Self:
        return replace(self, warnings=(*self.warnings, words))

    def random(self, side: Side, purpose: str) -> np.random.Generator:
        return stream(self.seed, side.role, purpose)

    def scene_as(self, kind: type[SceneType], step: str) -> SceneType:
        if not isinstance(self.scene, kind):
            remedy = "Give the profile that benchmark's `dataset`, and the step `when: scene`."
            raise ProfileError(f"step {step!r}", "needs a benchmark's scene, and there is none", remedy)
        return self.scene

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
from chamfer_eval.geometry import BATCH, Geometry, transform_points
from chamfer_eval.registration.similarity import inverse
from chamfer_eval.threads import parallel_spans

Role = Literal["pred", "gt"]
ROLES: tuple[Role, Role] = ("pred", "gt")
SceneType = TypeVar("SceneType", bound=Scene)


@dataclass(frozen=True, eq=False)
class Side:
    role: Role
    geometry: Geometry  # moved along with the points, and kept when they are sampled or filtered
    points: Floats
    scored: Flags | None = None  # which points are queries, if not all; every point is a target
    samples: int | None = None  # how many random points were drawn from its mesh
    matrix: Floats = field(default_factory=lambda: np.eye(4))  # from its file's frame to the present one

    @property
    def name(self) -> str:
        return self.geometry.path or self.role

    @property
    def scored_count(self) -> int:
        return len(self.points) if self.scored is None else int(np.count_nonzero(self.scored))

    def where(self, test: Callable[[Floats], Flags]) -> Flags:
        return np.concatenate(
            parallel_spans(lambda start, stop: test(self.points[start:stop]), len(self.points), BATCH)
        )

    def keeping(self, kept: Flags) -> Self:
        if kept.all():
            return self
        scored = None if self.scored is None else self.scored[kept]
        return replace(self, points=self.points.compress(kept, axis=0), scored=scored)

    def scoring(self, chosen: Flags) -> Self:
        return replace(self, scored=chosen if self.scored is None else chosen & self.scored)

    def with_geometry(self, geometry: Geometry) -> Self:
        """Its points start again from the vertices."""
        return (
            self if geometry is self.geometry else replace(self, geometry=geometry, points=geometry.points, scored=None)
        )

    def moved(self, matrix: Floats) -> Self:
        geometry = replace(self.geometry, points=transform_points(self.geometry.points, matrix))
        points = geometry.points if self.points is self.geometry.points else transform_points(self.points, matrix)
        return replace(self, geometry=geometry, points=points, matrix=matrix @ self.matrix)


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
        """A stream of its own for each side and purpose: a shared one would let a mesh beat its sampling floor."""
        return np.random.default_rng([self.seed, ROLES.index(side.role), zlib.crc32(purpose.encode())])

    def scene_as(self, kind: type[SceneType], step: str) -> SceneType:
        if not isinstance(self.scene, kind):
            remedy = "Give the profile that benchmark's `dataset`, and the step `when: scene`."
            raise ProfileError(f"step {step!r}", "needs a benchmark's scene, and there is none", remedy)
        return self.scene

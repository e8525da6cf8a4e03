"""What the steps hand on to one another."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, Self, TypeVar

import numpy as np

from chamfer_eval.arrays import Flags, Floats
from chamfer_eval.datasets import Scene
from chamfer_eval.errors import ProfileError
from chamfer_eval.geometry import BATCH, Geometry, transform_points
from chamfer_eval.threads import parallel_spans

Role = Literal["pred", "gt"]
ROLES: tuple[Role, Role] = ("pred", "gt")
SceneType = TypeVar("SceneType", bound=Scene)


@dataclass(frozen=True, eq=False)
class Side:
    role: Role
    geometry: Geometry  # moved along with the points, but never sampled or filtered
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

    def moved(self, matrix: Floats) -> Self:
        geometry = replace(self.geometry, points=transform_points(self.geometry.points, matrix))
        points = geometry.points if self.points is self.geometry.points else transform_points(self.points, matrix)
        return replace(self, geometry=geometry, points=points, matrix=matrix @ self.matrix)


@dataclass(frozen=True, eq=False)
class State:
    pred: Side
    gt: Side
    unit: str
    seed: int
    scene: Scene | None = None

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.pred, self.gt

    def random(self, side: Side, step: str) -> np.random.Generator:
        """A stream of its own for each side and step: a shared one would let a mesh beat its sampling floor."""
        return np.random.default_rng([self.seed, ROLES.index(side.role), zlib.crc32(step.encode())])

    def scene_as(self, kind: type[SceneType], step: str) -> SceneType:
        if not isinstance(self.scene, kind):
            remedy = "Give the profile that benchmark's `dataset`, and the step `when: scene`."
            raise ProfileError(f"step {step!r}", "needs a benchmark's scene, and there is none", remedy)
        return self.scene

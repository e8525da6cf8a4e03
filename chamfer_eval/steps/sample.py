"""Random points on a mesh, uniform by area, or on a contour, even by arc length."""

from dataclasses import replace
from typing import Annotated, Literal

from msgspec import Meta

from chamfer_eval.contours import sample_segments
from chamfer_eval.geometry import MAX_POINTS
from chamfer_eval.meshes import sample_faces
from chamfer_eval.steps.base import Step
from chamfer_eval.steps.state import Side, State

_AUTO_SAMPLES = 100_000


class Sample(Step, frozen=True, kw_only=True, tag="sample"):
    """Replace a mesh's vertices by random samples. `auto` is 100,000, or the size of a larger ground-truth cloud."""

    count: Annotated[int, Meta(ge=1, le=MAX_POINTS)] | Literal["auto"]

    def prepare(self, side: Side, state: State) -> Side:
        if side.geometry.kind == "cloud":
            return side
        gt_cloud = len(state.gt.points) if state.gt.geometry.kind == "cloud" else 0
        count = max(_AUTO_SAMPLES, gt_cloud) if self.count == "auto" else self.count
        random, side = state.random(side, "sample"), replace(side, samples=count)
        if side.geometry.kind == "contour":
            return side.with_points(sample_segments(side.geometry, count, random))
        points, faces = sample_faces(side.geometry, count, random)
        return side.with_points(
            points, normals=side.geometry.face_normals.take(faces, axis=0) if state.wants_normals else None
        )

    @property
    def rule(self) -> str:
        return f"samples:{self.count}"

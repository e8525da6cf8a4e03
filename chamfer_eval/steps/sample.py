"""Random points on a mesh, uniform by area."""

from dataclasses import replace
from typing import Annotated, Literal

from msgspec import Meta

from chamfer_eval.geometry import MAX_POINTS
from chamfer_eval.meshes import sample_surface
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

        points = sample_surface(side.geometry, count, state.random(side, "sample"))
        return replace(side, points=points, scored=None, samples=count)

    @property
    def rule(self) -> str:
        return f"samples:{self.count}"

"""Stages of ICP with stated distances, as benchmarks prescribe them."""

from typing import Annotated, ClassVar, Literal, TypeAlias

import numpy as np
from msgspec import Meta

from chamfer_eval.errors import MisfitError
from chamfer_eval.registration.icp import Registration, icp
from chamfer_eval.registration.similarity import scale_of
from chamfer_eval.steps.alignment import Alignment
from chamfer_eval.steps.base import Positive
from chamfer_eval.steps.crop import Crop
from chamfer_eval.steps.sample import Sample
from chamfer_eval.steps.state import State
from chamfer_eval.steps.stride import Stride
from chamfer_eval.steps.thin import Thin
from chamfer_eval.steps.voxel import Voxel

Preparation: TypeAlias = Sample | Thin | Voxel | Stride | Crop


class Icp(Alignment, frozen=True, kw_only=True, tag="icp"):
    """One stage of Open3D's ICP, on copies that `using` prepares."""

    limit: Positive
    error: Literal["point", "plane"] = "point"
    scale: bool = False
    iterations: Annotated[int, Meta(ge=1, le=10_000)] = 30
    fitness_change: Positive = 1e-6
    rmse_change: Positive = 1e-6
    using: tuple[Preparation, ...] = ()
    required: bool = True  # that some points pair

    def apply(self, state: State) -> State:
        state = super().apply(state)
        return state if state.fits[self.id].fitness else state.warning(f"{self._found_none}, and so moves nothing")

    @property
    def _found_none(self) -> str:
        return f"step {self.id!r} finds no point within {self.limit:g} of the ground truth"

    def register(self, state: State) -> tuple[Registration, str]:
        for step in self.using:
            state = step.run(state)
        found = icp(
            state.pred.points,
            state.gt.points,
            self.limit,
            planes=self.error == "plane",
            scale=self.scale,
            iterations=self.iterations,
            settled=(self.fitness_change, self.rmse_change),
        )
        if self.required and not found.fitness:
            raise MisfitError(self._found_none)
        if scale_of(found.matrix) < 0.5:
            raise MisfitError(f"step {self.id!r} would shrink it to {scale_of(found.matrix):.2g} of its size")
        return found, ""

    @property
    def rule(self) -> str:
        return "align:icp-scale" if self.scale else "align:icp"


class CheckFit(Alignment, frozen=True, kw_only=True, tag="check-fit"):
    """Refuse stages of ICP that went far and still fit badly, unless the frame is known to be right."""

    def apply(self, state: State) -> State:
        fits = [fit for fit in state.fits.values() if fit.iterations]
        if not fits:
            return state
        fitness, scale = fits[-1].fitness, float(np.prod([fit.scale for fit in fits]))
        shift = sum(fit.shift for fit in fits) / state.gt.geometry.box.longest_edge
        seen = (
            f"ICP pairs {fitness:.0%} of it, after a move of {shift:.0%} of the scan's size and a scale of {scale:.3g}"
        )
        lost = fitness < 0.02 or not 0.67 < scale < 1.5 or (fitness < 0.3 and shift > 0.1)
        if lost and not state.frame_confirmed:
            raise MisfitError(f"its alignment does not fit: {seen}")
        return state.warning(f"the alignment or the surface is poor: {seen}") if lost or fitness < 0.3 else state

    IS_CHECK: ClassVar = True

"""DTU's way to even out density."""

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.steps.base import Positive, Step
from chamfer_eval.steps.state import Side, State


class Thin(Step, frozen=True, kw_only=True, tag="thin"):
    """Visit the points in a random order, and keep each that is more than `spacing` from all kept before it."""

    spacing: Positive

    def prepare(self, side: Side, state: State) -> Side:
        priorities = state.random(side, "thin").integers(2**32, size=len(side.points), dtype=np.uint32)
        return side.keeping(spatial.thin(side.points, self.spacing, priorities))

    @property
    def rule(self) -> str:
        return f"thin:{self.spacing:g}"

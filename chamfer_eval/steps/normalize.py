"""Bring shapes to unit size."""

from dataclasses import replace
from typing import Literal

import numpy as np

from chamfer_eval.errors import InputError
from chamfer_eval.steps.base import Step
from chamfer_eval.steps.state import Side, State

_UNITS = {"cube": "edge", "sphere": "radius", "diagonal": "diagonal"}


class Normalize(Step, frozen=True, kw_only=True, tag="normalize"):
    """Centre a bounding box, and make its longest edge, the shape's radius or its diagonal 1."""

    to: Literal["cube", "sphere", "diagonal"]
    by: Literal["gt", "each"] = "gt"  # whose box: the ground truth's for both sides, or each side's own

    def apply(self, state: State) -> State:
        return replace(super().apply(state), unit=_UNITS[self.to])

    def prepare(self, side: Side, state: State) -> Side:
        model = state.gt if self.by == "gt" else side
        box = model.geometry.box
        if self.to == "sphere":
            size = float(np.linalg.norm(model.geometry.points_in_use - box.centre, axis=1).max())
        else:
            size = box.longest_edge if self.to == "cube" else box.diagonal
        if size < 1e-30:
            raise InputError(model.name, "has no extent, so it cannot be normalised", "Score it with --normalize none.")
        matrix = np.diag([1 / size] * 3 + [1.0])
        matrix[:3, 3] = -box.centre / size
        return side.moved(matrix)

    @property
    def rule(self) -> str:
        return f"normalize:{self.to}" + ("-each" if self.by == "each" else "")

    @property
    def moves_gt(self) -> bool:
        return self.side != "pred"

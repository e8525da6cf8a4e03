"""Bring shapes to unit size."""

from dataclasses import replace
from typing import Literal

import numpy as np

from chamfer_eval.errors import InputError
from chamfer_eval.steps.base import Positive, Step
from chamfer_eval.steps.state import Side, State

_UNITS = {"cube": "edge", "sphere": "radius", "diagonal": "diagonal"}


class Normalize(Step, frozen=True, kw_only=True, tag="normalize"):
    """Centre a shape, and make its box's longest edge, its radius or its box's diagonal `size`."""

    to: Literal["cube", "sphere", "diagonal"]
    by: Literal["gt", "each"] = "gt"  # whose box: the ground truth's for both sides, or each side's own
    centre: Literal["box", "centroid"] = "box"
    size: Positive = 1.0

    def apply(self, state: State) -> State:
        return replace(super().apply(state), unit=_UNITS[self.to] + f"/{self.size:g}" * (self.size != 1))

    def prepare(self, side: Side, state: State) -> Side:
        model = state.gt if self.by == "gt" else side
        box = model.geometry.box
        centre = box.centre if self.centre == "box" else model.geometry.points_in_use.mean(axis=0)
        if self.to == "sphere":
            size = float(np.linalg.norm(model.geometry.points_in_use - centre, axis=1).max())
        else:
            size = box.longest_edge if self.to == "cube" else box.diagonal
        if size < 1e-30:
            raise InputError(model.name, "has no extent, so it cannot be normalised", "Score it with --normalize none.")
        matrix = np.diag([self.size / size] * 3 + [1.0])
        matrix[:3, 3] = -centre / size * self.size
        return side.moved(matrix)

    @property
    def rule(self) -> str:
        return f"normalize:{self.to}" + ("-each" if self.by == "each" else "")

    @property
    def moves_gt(self) -> bool:
        return self.side != "pred"

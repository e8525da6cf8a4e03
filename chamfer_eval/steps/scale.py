"""Changes of unit, and the check that the unit suits the profile."""

import numpy as np

from chamfer_eval.errors import InputError
from chamfer_eval.steps.base import Positive, Step
from chamfer_eval.steps.state import Side, State


class Scale(Step, frozen=True, kw_only=True, tag="scale"):
    """Multiply every coordinate."""

    factor: Positive

    def prepare(self, side: Side, state: State) -> Side:
        return side.moved(np.diag([self.factor] * 3 + [1.0]))

    @property
    def rule(self) -> str:
        return f"gt-scale:{self.factor:g}"

    @property
    def is_recipe(self) -> bool:
        return self.moves_gt  # the prediction's own unit says nothing of the score's

    @property
    def moves_gt(self) -> bool:
        return self.side != "pred"


class CheckSize(Step, frozen=True, kw_only=True, tag="check-size"):
    """Refuse a side that is too few spacings across to be in the profile's unit."""

    spacing: Positive
    spacings: Positive

    def prepare(self, side: Side, state: State) -> Side:
        edge = side.geometry.box.longest_edge
        if edge < self.spacings * self.spacing:
            raise InputError(
                side.name,
                f"is {edge:.3g} across, under {self.spacings:g} spacings of {self.spacing:g} {state.unit}: "
                f"it does not seem to be in {state.unit}",
                "Convert both sides (from metres to mm: --scale 1000 --gt-scale 1000), "
                "or use --profile default or --profile unit, which suit any unit.",
            )
        return side

    @property
    def is_recipe(self) -> bool:
        return False

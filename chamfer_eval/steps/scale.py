"""Changes of unit, and the checks that the unit suits the profile."""

from typing import ClassVar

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
        return f"{'gt-' * self.moves_gt}scale:{self.factor:g}"

    @property
    def only_places(self) -> bool:
        return not self.moves_gt

    @property
    def moves_gt(self) -> bool:
        return self.side != "pred"


class ExpectSize(Step, frozen=True, kw_only=True, tag="expect-size"):
    """Warn of a ground truth whose longest edge does not suit the profile's lengths."""

    least: Positive
    most: Positive

    IS_CHECK: ClassVar = True

    def apply(self, state: State) -> State:
        if self.least <= (edge := state.gt.geometry.box.longest_edge) <= self.most:
            return state
        return state.warning(
            f"{state.gt.name} is {edge:.3g} across, but this profile's lengths are meant for {self.least:g} to "
            f"{self.most:g} {state.unit}; --scale and --gt-scale change the unit"
        )


class CheckSize(Step, frozen=True, kw_only=True, tag="check-size"):
    """Refuse a side that is too few spacings across to be in the profile's unit."""

    spacing: Positive
    spacings: Positive

    IS_CHECK: ClassVar = True

    def prepare(self, side: Side, state: State) -> Side:
        points = side.geometry.points_in_use
        ordered = np.sort(points[:: len(points) // 10_000 + 1], axis=0)
        outliers = len(ordered) // 1000  # at each end; one far point must not vouch for the rest
        edge = (ordered[-1 - outliers] - ordered[outliers]).max()
        if edge < self.spacings * self.spacing:
            raise InputError(
                side.name,
                f"is {edge:.3g} across, under {self.spacings:g} spacings of {self.spacing:g} {state.unit}: "
                f"it does not seem to be in {state.unit}",
                "Convert both sides (from metres to mm: --scale 1000 --gt-scale 1000), "
                "or use --profile default or --profile unit, which suit any unit.",
            )
        return side

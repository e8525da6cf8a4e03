"""Tanks and Temples' way to bound the cost of its last stage of ICP."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from chamfer_eval.steps.base import Step
from chamfer_eval.steps.state import Side, State


class Stride(Step, frozen=True, kw_only=True, tag="stride"):
    """Keep every k-th point, with k the nearest whole number that leaves `count`."""

    count: Annotated[int, Meta(ge=1)]

    def prepare(self, side: Side, state: State) -> Side:
        kept = np.zeros(len(side.points), bool)
        kept[:: max(round(len(kept) / self.count), 1)] = True
        return side.keeping(kept)

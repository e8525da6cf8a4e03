"""What the steps that move the prediction onto the ground truth share."""

from dataclasses import replace
from typing import Literal

import numpy as np

from chamfer_eval.registration.icp import Registration
from chamfer_eval.registration.similarity import apply, inverse, scale_of
from chamfer_eval.steps.base import Step
from chamfer_eval.steps.state import Fit, State


class Alignment(Step, frozen=True, kw_only=True):
    """Works on copies, and yields only a transform of the prediction. `--align` replaces all such steps."""

    side: Literal["pred"] = "pred"

    def apply(self, state: State) -> State:
        registration, note = self.register(state)
        return self.moved(state, registration, note)

    def register(self, state: State) -> tuple[Registration, str]:
        raise NotImplementedError

    def moved(self, state: State, registration: Registration, note: str) -> State:
        matrix, points = registration.matrix, state.gt.points[:: len(state.gt.points) // 1000 + 1]
        shift = float(np.sqrt(np.square(apply(inverse(matrix), points) - points).sum(axis=1).mean()))
        fit = Fit(*registration[1:], scale_of(matrix), shift, note)
        return replace(state, pred=state.pred.moved(matrix), fits=state.fits | {self.id: fit})

"""Alignment of points that correspond row by row."""

import numpy as np

from chamfer_eval.arrays import Flags
from chamfer_eval.errors import InputError
from chamfer_eval.registration.icp import Registration
from chamfer_eval.registration.similarity import apply, fit_similarity
from chamfer_eval.steps.alignment import Alignment
from chamfer_eval.steps.state import Side, State


class Paired(Alignment, frozen=True, kw_only=True, tag="paired"):
    """Umeyama's fit between the rows of the two files."""

    scale: bool = True
    certain: bool = False  # that the rows correspond, however poorly they fit

    def register(self, state: State) -> tuple[Registration, str]:
        pred, gt = (_finite_rows(side) for side in state.sides)
        if len(pred) != len(gt):
            cause = f"has {len(pred):,} rows and the ground truth {len(gt):,}, so they cannot be paired"
            raise InputError(state.pred.name, cause, "For points that do not correspond, use --align icp or global.")
        source, target = state.pred.geometry.points[gt[pred]], state.gt.geometry.points[pred[gt]]
        if len(source) < state.dimensions or not np.ptp(source, axis=0).any():
            raise InputError(state.pred.name, "has too few distinct finite rows to fix a pose", "Leave out --align.")
        matrix = fit_similarity(source[:, : state.dimensions], target[:, : state.dimensions], scale=self.scale)
        errors = np.square(apply(matrix, source) - target).sum(axis=1)
        if (
            not self.certain and errors.mean() > 0.75 * target.var(axis=0).sum()
        ):  # the fit would shrink it to under half
            remedy = "Its rows do not seem to correspond to the ground truth's; use --align icp or global."
            raise InputError(state.pred.name, "is hardly nearer to its paired rows than their centroid is", remedy)
        return Registration(matrix, len(source) / len(pred), float(np.sqrt(errors.mean())), None, 0), "paired rows"

    @property
    def rule(self) -> str:
        return "align:paired"


def _finite_rows(side: Side) -> Flags:
    """For each row of the file, whether it was kept."""
    finite = np.ones(len(side.geometry.points) + len(side.geometry.dropped), bool)
    finite[side.geometry.dropped] = False
    return finite

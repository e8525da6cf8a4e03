"""The filters that a DTU scan's companion files define."""

from typing import Literal

import numpy as np

from chamfer_eval.arrays import Flags, Floats
from chamfer_eval.datasets.dtu import DtuScan
from chamfer_eval.geometry import Box
from chamfer_eval.steps.base import Positive, Step
from chamfer_eval.steps.state import Side, State


class DtuBox(Step, frozen=True, kw_only=True, tag="dtu-box"):
    """Remove points outside the scan's box, grown by `margin` below and twice that above."""

    margin: Positive

    def prepare(self, side: Side, state: State) -> Side:
        return side.keeping(side.where(state.scene_as(DtuScan, self.id).grown_box(self.margin).contains))


class DtuBlocks(Step, frozen=True, kw_only=True, tag="dtu-blocks"):
    """Score only points within the cubes that the MATLAB code tiles the scan's box with."""

    size: Positive

    def prepare(self, side: Side, state: State) -> Side:
        box = state.scene_as(DtuScan, self.id).box
        blocks = (box.high - box.low) // self.size + 1
        return side.scoring(side.where(Box(box.low, box.low + self.size * blocks).contains))


class DtuMask(Step, frozen=True, kw_only=True, tag="dtu-mask"):
    """Score only points whose nearest voxel was observed by the scanner."""

    ties: Literal["even", "up"]  # NumPy's rounding, or MATLAB's

    def prepare(self, side: Side, state: State) -> Side:
        scan = state.scene_as(DtuScan, self.id)
        padded = np.pad(scan.observed, 1)  # every point outside the grid is sent to this unobserved shell

        def observed(points: Floats) -> Flags:
            cells = []
            for values, low, count in zip(points.T, scan.box.low, scan.observed.shape, strict=True):
                place = (values - low) / scan.voxel
                nearest = np.rint(place) if self.ties == "even" else np.floor(place + 0.5)
                cells.append(nearest.clip(-1, count).astype(np.intp) + 1)
            return np.asarray(padded[tuple(cells)])

        return side.scoring(side.where(observed))


class DtuPlane(Step, frozen=True, kw_only=True, tag="dtu-plane"):
    """Score only points strictly above the table."""

    def prepare(self, side: Side, state: State) -> Side:
        a, b, c, d = state.scene_as(DtuScan, self.id).plane
        return side.scoring(side.where(lambda points: a * points[:, 0] + b * points[:, 1] + c * points[:, 2] + d > 0))

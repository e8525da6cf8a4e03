"""Remove what lies outside a volume."""

from typing import Literal

import numpy as np

from chamfer_eval.datasets.tnt import TntScene
from chamfer_eval.errors import MisfitError
from chamfer_eval.geometry import Box
from chamfer_eval.meshes import keep_vertices
from chamfer_eval.steps.base import Step
from chamfer_eval.steps.state import Side, State


class Crop(Step, frozen=True, kw_only=True, tag="crop"):
    """Remove points outside a Tanks and Temples scene's prism."""

    def prepare(self, side: Side, state: State) -> Side:
        return side.keeping(side.where(state.scene_as(TntScene, self.id).crop.contains))


class CropBox(Step, frozen=True, kw_only=True, tag="crop-box"):
    """Remove what is outside the ground truth's box, grown by a margin. A face stays if all its vertices do."""

    side: Literal["pred"] = "pred"
    margin: tuple[float, float, float] = (0, 0, 0)

    def prepare(self, side: Side, state: State) -> Side:
        box = state.gt.geometry.box
        grown = Box(box.low - self.margin, np.nextafter(box.high + self.margin, np.inf))  # its bounds are inside
        if side.points is not side.geometry.points or side.geometry.kind == "cloud":
            return side.keeping(side.where(grown.contains))
        geometry = keep_vertices(side.geometry, side.where(grown.contains))
        if geometry.kind == "cloud":
            raise MisfitError("none of it lies wholly within the ground truth's box")
        return side.with_geometry(geometry)

    @property
    def rule(self) -> str:
        return "crop:box"

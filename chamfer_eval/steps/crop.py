"""Tanks and Temples' crop."""

from chamfer_eval.datasets.tnt import TntScene
from chamfer_eval.steps.base import Step
from chamfer_eval.steps.state import Side, State


class Crop(Step, frozen=True, kw_only=True, tag="crop"):
    """Remove points outside the scene's prism."""

    def prepare(self, side: Side, state: State) -> Side:
        return side.keeping(side.where(state.scene_as(TntScene, self.id).crop.contains))

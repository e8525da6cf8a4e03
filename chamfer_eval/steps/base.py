"""What all steps share."""

from dataclasses import replace
from typing import Annotated, Literal

from msgspec import Meta, Struct

from chamfer_eval.steps.state import Side, State

Positive = Annotated[float, Meta(ge=1e-30, le=1e30)]


class Step(Struct, frozen=True, kw_only=True, tag_field="step", forbid_unknown_fields=True, omit_defaults=True):
    """Maps a state to a new state. A subclass's fields are its keys in a profile."""

    id: str
    side: Literal["pred", "gt", "both"] = "both"
    when: Literal["always", "scene", "no-scene", "never"] = "always"

    def apply(self, state: State) -> State:
        pred, gt = (self.prepare(side, state) if self.side in (side.role, "both") else side for side in state.sides)
        return replace(state, pred=pred, gt=gt)

    def prepare(self, side: Side, state: State) -> Side:
        raise NotImplementedError

    @property
    def rule(self) -> str | None:
        """This step's word in the signature."""
        return None

    @property
    def is_recipe(self) -> bool:
        """False for a step that leaves scores comparable with those made without it."""
        return True

    @property
    def moves_gt(self) -> bool:
        return False

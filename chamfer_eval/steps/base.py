"""What all steps share."""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Literal, Self

from msgspec import Struct

from chamfer_eval.errors import InputError, MisfitError
from chamfer_eval.metrics.rules import Positive as Positive
from chamfer_eval.steps.state import Side, State


class Step(Struct, frozen=True, kw_only=True, tag_field="step", forbid_unknown_fields=True, omit_defaults=True):
    """Maps a state to a new state. A subclass's fields are its keys in a profile."""

    id: str
    side: Literal["pred", "gt", "both"] = "both"
    when: Literal["always", "scene", "no-scene", "never"] = "always"

    IS_CHECK: ClassVar[bool] = False  # it refuses or passes, and changes no score
    LOCAL: ClassVar[tuple[str, ...]] = ()  # keys that belong to one run, such as paths, and stay out of the signature

    def run(self, state: State) -> State:
        state = self.apply(state)
        if not state.gt.scored_count:
            raise InputError(
                state.gt.name, f"step {self.id!r} leaves none of it", "Check that it is this scene's scan."
            )
        if not state.pred.scored_count:
            raise MisfitError(f"step {self.id!r} leaves none of it")
        return state

    def located(self, gt: Path) -> Self:
        """With any companion file that the ground truth's path reveals."""
        return self

    def files(self) -> list[Path]:
        """What it will read. A missing one is best refused here, before the work."""
        return []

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
    def only_places(self) -> bool:
        """Whether it merely states the prediction's frame, which leaves scores comparable if it comes first."""
        return False

    @property
    def moves_gt(self) -> bool:
        return False

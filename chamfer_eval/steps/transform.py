"""A known change of the prediction's frame."""

from typing import Literal

from chamfer_eval.errors import MalformedError, ProfileError
from chamfer_eval.io.matrices import as_matrix
from chamfer_eval.steps.base import Step
from chamfer_eval.steps.state import Side, State


class Transform(Step, frozen=True, kw_only=True, tag="transform"):
    side: Literal["pred"] = "pred"
    matrix: tuple[tuple[float, ...], ...]

    def prepare(self, side: Side, state: State) -> Side:
        try:
            return side.moved(as_matrix(self.matrix))
        except MalformedError as error:
            raise ProfileError(f"step {self.id!r}", f"its matrix {error.cause}", error.remedy) from None

    @property
    def only_places(self) -> bool:
        return True

"""DeepSDF's way back from its unit sphere."""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Literal, Self

from msgspec import structs

from chamfer_eval.errors import InputError
from chamfer_eval.io.matrices import read_matrix
from chamfer_eval.steps.base import Step
from chamfer_eval.steps.state import State


class DeepSdfFrame(Step, frozen=True, kw_only=True, tag="deepsdf-frame"):
    """For a ground truth under `SurfaceSamples`, apply the `offset` and `scale` under `NormalizationParameters`."""

    side: Literal["pred"] = "pred"
    parameters: str | None = None
    placed: bool = False  # by --transform, which stands in for them

    LOCAL: ClassVar = ("parameters", "placed")

    def located(self, gt: Path) -> Self:
        before, found, after = gt.absolute().as_posix().rpartition("/SurfaceSamples/")
        if self.placed or not found:
            return self
        file = Path(f"{before}/NormalizationParameters/{after}").with_suffix(".npz")
        if not file.exists():
            remedy = "Run DeepSDF's preprocess_data.py --surface, or give the shape's file with --transform."
            raise InputError(file, "does not exist, so the prediction cannot be brought to the shape's unit", remedy)
        return structs.replace(self, parameters=str(file))

    def files(self) -> list[Path]:
        return [Path(self.parameters)] if self.parameters else []

    def apply(self, state: State) -> State:
        if self.parameters is None:
            return state
        return replace(state, pred=state.pred.moved(read_matrix(Path(self.parameters))), frame_confirmed=True)

    @property
    def only_places(self) -> bool:
        return True

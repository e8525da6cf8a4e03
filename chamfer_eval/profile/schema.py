"""What a resolved profile holds."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from chamfer_eval.io.pairs import Inputs
from chamfer_eval.metrics.rules import Measure
from chamfer_eval.steps import AnyStep

Fidelity = Literal["verified", "specified", "ours"]
MeanRule = Literal["instance", "class"]
FILE_UNITS = "units"


class _Section(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Report(_Section, frozen=True):
    headline: tuple[str, ...] = ("chamfer_l1",)
    thresholds: tuple[float | str, ...] = ()
    labels: dict[str, str] = {}  # a paper's word for a metric, which may end in its multiplier, as in "CD x1000"
    also: tuple[str, ...] = ()  # metrics besides the headline, the labelled ones and the standard list
    mean_by: MeanRule = "instance"  # in a batch; a class is the first folder of an item's id
    metrics: tuple[str, ...] | None = None  # in place of the headline and the standard list


class Profile(_Section, frozen=True):
    name: Annotated[str, Meta(pattern=r"^[^|@\n]+$")]
    version: Annotated[int, Meta(ge=1)] = 1
    title: str = ""
    source: str = ""
    fidelity: Fidelity = "ours"
    unit: str = FILE_UNITS
    dataset: str | None = None
    inputs: Inputs = "shapes"
    gt_pattern: Annotated[str, Meta(pattern=r"^(?!/|.*(\*\*|\*\{|\}\*))")] = ""  # a batch's, if any file matches it
    wrong_frame: Literal["hint", "refuse"] = "hint"
    if_normalized: str = ""  # the remedy for a prediction that looks normalised
    steps: tuple[AnyStep, ...] = ()
    measure: Measure = Measure()
    report: Report = Report()
    splits: dict[str, tuple[int | str, ...]] = {}  # named lists of scenes

    def active_steps(self, *, on_scene: bool) -> list[AnyStep]:
        return [step for step in self.steps if step.when in ("always", "scene" if on_scene else "no-scene")]

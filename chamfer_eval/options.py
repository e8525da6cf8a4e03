"""What the caller asks for beyond the profile, and how that changes the profile."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias, get_args

from msgspec.structs import replace

from chamfer_eval.errors import UsageError, suggest
from chamfer_eval.geometry import MAX_POINTS
from chamfer_eval.metrics import STANDARD
from chamfer_eval.metrics.fscore import SHARES, Threshold
from chamfer_eval.profile.schema import FILE_UNITS, Profile, Report
from chamfer_eval.steps import AnyStep
from chamfer_eval.steps.normalize import Normalize
from chamfer_eval.steps.sample import Sample
from chamfer_eval.steps.scale import Scale

PathLike: TypeAlias = str | os.PathLike[str]
Normalization: TypeAlias = Literal["none", "cube", "sphere", "diagonal"]
Listing: TypeAlias = str | float | Iterable[str | float]  # a list, or one item, or items with commas between


@dataclass(frozen=True)
class Options:
    """See `evaluate` for what each means."""

    profile: PathLike | dict[str, Any] = "default"
    tau: Listing | None = None
    set: Mapping[str, Any] | None = None
    metrics: Listing | None = None
    samples: int | None = None
    seed: int = 0
    threads: int | None = None
    scale: float = 1.0
    gt_scale: float = 1.0
    normalize: Normalization | None = None
    dataset: PathLike | None = None
    scene: str | int | None = None
    floor: bool = True

    def __post_init__(self) -> None:
        require_number("--samples", self.samples, Integral, 1, MAX_POINTS)
        require_number("--seed", self.seed, Integral, 0, 2**63 - 1)
        require_number("--threads", self.threads, Integral, 1, 4096)
        require_number("--scale", self.scale, Real, 1e-30, 1e30)
        require_number("--gt-scale", self.gt_scale, Real, 1e-30, 1e30)
        if self.normalize not in (None, *(choices := get_args(Normalization))):
            raise UsageError(f"--normalize {self.normalize}", "is not a choice", suggest(self.normalize, choices))

    def applied_to(self, profile: Profile, *, on_scene: bool) -> Profile:
        steps = self._steps(profile)
        if on_scene and (moving := [step.id for step in steps if step.moves_gt and step.when in ("always", "scene")]):
            remedy = "Move the prediction into the scan's frame instead, or score without the benchmark: --scene none."
            raise UsageError(moving[0], "would part the benchmark's scan from its masks and its unit", remedy)
        return replace(profile, steps=tuple(steps), report=self._report(profile.report, on_scene))

    def _steps(self, profile: Profile) -> list[AnyStep]:
        steps = list(profile.steps)
        if self.samples is not None:
            if not any(isinstance(step, Sample) for step in steps):
                cause = f"profile {profile.name!r} draws no random samples"
                raise UsageError("--samples", cause, "Leave it out; --set changes the profile's own values.")
            steps = [replace(step, count=int(self.samples)) if isinstance(step, Sample) else step for step in steps]
        if self.normalize is not None:
            steps = [step for step in steps if not isinstance(step, Normalize)]
        if self.normalize is not None and self.normalize != "none":
            if profile.unit != FILE_UNITS:
                cause = f"profile {profile.name!r} measures in {profile.unit}, which normalising would undo"
                raise UsageError("--normalize", cause, "Leave it out, or use --profile unit.")
            scales = [place + 1 for place, step in enumerate(steps) if isinstance(step, Scale)]
            steps.insert(max(scales, default=0), Normalize(id="normalize", to=self.normalize))
        scalings = [
            Scale(id="scale", side="pred", factor=float(self.scale)),
            Scale(id="gt-scale", side="gt", factor=float(self.gt_scale)),
        ]
        chosen = {step.id: step for step in scalings if step.factor != 1}
        return [*chosen.values(), *(step for step in steps if step.id not in chosen)]

    def _report(self, report: Report, on_scene: bool) -> Report:
        thresholds = report.thresholds
        if self.tau is not None:
            thresholds = (*(thresholds if on_scene else ()), *_items("--tau", self.tau))
        by_threshold = [
            f"{name}@{threshold}" for threshold in thresholds if Threshold.parse(threshold) for name in SHARES
        ]
        names = report.metrics or (*report.headline, *STANDARD, *by_threshold)
        if self.metrics is not None:
            asked = [name.lower() for name in _items("--metrics", self.metrics)]
            names = (*(names if asked[0].startswith("+") else ()), *(name.removeprefix("+") for name in asked))
        return replace(report, thresholds=thresholds, metrics=tuple(dict.fromkeys(names)))


def require_number(option: str, value: Any, kind: type, low: float, high: float) -> None:
    if value is not None and not (issubclass(type(value), kind) and low <= value <= high):
        what = "a whole number" if kind is Integral else "a number"
        raise UsageError(f"{option} {value}", "is out of range", f"Give {what} from {low:g} to {high:.3g}.")


def _items(option: str, listing: Listing) -> list[str]:
    entries = listing if isinstance(listing, Iterable) and not isinstance(listing, str) else [listing]
    items = [item.strip() for entry in entries for item in str(entry).split(",") if item.strip()]
    if not items:
        raise UsageError(option, "is empty", "Give one or more, with commas between them.")
    return items

"""A score together with all that it depends on."""

import json
import re
from collections.abc import Iterable
from statistics import fmean
from typing import Any, Literal, Self

import msgspec
from msgspec import UNSET, Struct

from chamfer_eval.error_maps import ErrorMaps
from chamfer_eval.errors import UsageError
from chamfer_eval.geometry import Kind
from chamfer_eval.metrics.cloud import NormalSource
from chamfer_eval.profile.schema import Fidelity, Report
from chamfer_eval.steps.state import Fit


class Input(Struct, frozen=True):
    path: str | None
    kind: Kind
    points: int
    faces: int
    nonfinite: int  # points dropped on reading
    digest: str | None = None  # of the ground truth's geometry


class Tally(Struct, frozen=True):
    points: int  # targets
    scored: int  # queries


class StepRecord(Struct, frozen=True):
    id: str
    pred: Tally
    gt: Tally
    fit: Fit | None = None


class Result(Struct, frozen=True, kw_only=True):
    schema_version: int = 1
    signature: str  # equal signatures mean the same recipe
    title: str
    fidelity: Fidelity
    profile: dict[str, Any]  # resolved; as `profile=`, with this seed and scene, it repeats the run
    seed: int
    scene: str | None
    inputs: dict[Literal["pred", "gt"], Input]
    companions: list[str]  # the other files that were read
    steps: list[StepRecord]
    transform: list[list[float]] | None  # from the prediction file's frame to the ground truth file's
    unit: str
    gt_edge: float  # what a threshold in percent refers to
    metrics: dict[str, float | None]
    floor: dict[str, float]  # what a perfect surface, sampled independently, would score
    cut_off: dict[str, float]  # the share of each direction's distances at or past its cut-off
    normals: dict[Literal["pred", "gt"], NormalSource] = {}  # where they came from, if a metric used them
    warnings: list[str]
    _maps: Any = UNSET  # never saved

    @property
    def error_maps(self) -> ErrorMaps:
        if not isinstance(self._maps, ErrorMaps):
            raise UsageError("error_maps", "were not kept", "Pass error_maps=True to evaluate().")
        return self._maps

    @property
    def headline(self) -> list[str]:
        return list(self.profile.get("report", {}).get("headline", Report().headline))

    @property
    def labels(self) -> dict[str, str]:
        return dict(self.profile.get("report", {}).get("labels", {}))

    def to_json(self) -> str:
        return to_json(self.without_maps())

    def without_maps(self) -> Self:
        return msgspec.structs.replace(self, _maps=UNSET)


def recipe_of(signature: str) -> str:
    """Without the word on `emd`, which shows only if that metric was asked for. The hash covers it regardless."""
    return re.sub(r"\|emd:\d+", "", signature)


def to_json(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value), indent=2, allow_nan=False) + "\n"


def summarize(results: Iterable[Result]) -> dict[str, float | None]:
    """Each metric's mean over results of one recipe. A mean is None if any result lacks its value."""
    scored = list(results)
    if len(signatures := sorted({recipe_of(result.signature) for result in scored})) != 1:
        cause = f"have different signatures: {' and '.join(signatures)}" if scored else "are empty"
        raise UsageError("results", cause, "Give one or more results of the same profile and options.")
    means: dict[str, float | None] = {}
    for name in dict.fromkeys(name for result in scored for name in result.metrics):
        values = [value for result in scored if (value := result.metrics.get(name)) is not None]
        means[name] = fmean(values) if len(values) == len(scored) else None
    return means

"""How options change a profile. They act in the order scale, transform, align, normalize, before its own steps."""

import os
from typing import Any

from msgspec.structs import replace

from chamfer_eval.errors import MalformedError, UsageError
from chamfer_eval.io.matrices import as_matrix, read_matrix
from chamfer_eval.metrics import STANDARD
from chamfer_eval.metrics.fscore import SHARES
from chamfer_eval.options import Align, Options, items
from chamfer_eval.profile.schema import FILE_UNITS, Profile, Report
from chamfer_eval.steps import AnyStep
from chamfer_eval.steps.alignment import Alignment
from chamfer_eval.steps.auto_align import AutoIcp, Global
from chamfer_eval.steps.cull import Cull
from chamfer_eval.steps.deepsdf import DeepSdfFrame
from chamfer_eval.steps.dtu_masks import DtuBlocks, DtuBox
from chamfer_eval.steps.frustum import Frustum
from chamfer_eval.steps.lattice import Lattice
from chamfer_eval.steps.normalize import Normalize
from chamfer_eval.steps.paired import Paired
from chamfer_eval.steps.sample import Sample
from chamfer_eval.steps.scale import Scale
from chamfer_eval.steps.tnt_start import TntStart
from chamfer_eval.steps.transform import Transform

_ALIGNMENTS: dict[Align, list[AnyStep]] = {
    "none": [],
    "icp": [AutoIcp(id="align")],
    "icp-scale": [AutoIcp(id="align", scale=True)],
    "paired": [Paired(id="align")],
    "global": [Global(id="align")],
}
_PLACING = Scale | Transform | DeepSdfFrame | Cull | Alignment


def overridden(profile: Profile, options: Options, *, on_scene: bool) -> Profile:
    """With only the steps that will run."""
    placing = _placing_steps(options)
    steps = [*placing.values(), *(step for step in profile.active_steps(on_scene=on_scene) if step.id not in placing)]
    steps = _normalized(_aligned(_filled_in(steps, options, profile), options), options, profile)
    if not any(isinstance(step, DtuBox | DtuBlocks) for step in steps):  # then points far from the box count too
        steps = [replace(step, box_margin=None) if isinstance(step, Lattice) and on_scene else step for step in steps]
    if on_scene and (moving := [step.id for step in steps if step.moves_gt]):
        remedy = "Move the prediction into the scan's frame instead, or score without the benchmark: --scene none."
        raise UsageError(moving[0], "would part the benchmark's scan from its companion files and its unit", remedy)
    measure = replace(profile.measure, distance=options.distance or profile.measure.distance)
    report = _report(profile.report, options, on_scene, exact=measure.distance == "surface")
    return replace(profile, steps=tuple(steps), measure=measure, report=report, splits={})


def _placing_steps(options: Options) -> dict[str, AnyStep]:
    steps: list[AnyStep] = []
    if options.scale != 1:
        steps.append(Scale(id="--scale", side="pred", factor=float(options.scale)))
    if options.transform is not None:
        try:
            matrix = read_matrix(file) if (file := options.transform_file) else as_matrix(options.transform)
        except MalformedError as error:
            raise UsageError("transform", error.cause, error.remedy) from None
        steps.append(Transform(id="--transform", matrix=tuple(map(tuple, matrix.tolist()))))
    if options.gt_scale != 1:
        steps.append(Scale(id="--gt-scale", side="gt", factor=float(options.gt_scale)))
    return {step.id: step for step in steps}


def _filled_in(steps: list[AnyStep], options: Options, profile: Profile) -> list[AnyStep]:
    """An option that no step would heed is refused, since the user expects it to matter."""
    culling = "Choose a profile that culls, such as dtu-2dgs. To de-normalise only, use --transform."
    uses: list[tuple[str, Any, Any, str, str]] = [
        ("--samples", options.samples and int(options.samples), Sample, "count", "Leave it out, or use --set."),
        (
            "--trajectory",
            options.trajectory,
            TntStart | Frustum,
            "trajectory",
            "Use it with --profile replica, or tnt on its scenes.",
        ),
        ("--cameras", options.cameras, Cull, "cameras", culling),
        ("--masks", None if profile.inputs == "point-maps" else options.masks, Cull, "masks", culling),
    ]
    for option, value, kind, key, remedy in uses:
        if value is not None:
            if not any(isinstance(step, kind) for step in steps):
                raise UsageError(option, f"no step of profile {profile.name!r} uses it here", remedy)
            change = {key: os.fspath(value) if isinstance(value, os.PathLike) else value}
            steps = [replace(step, **change) if isinstance(step, kind) else step for step in steps]
    placed = options.transform is not None
    return [
        replace(step, placed=True) if placed and isinstance(step, TntStart | DeepSdfFrame) else step for step in steps
    ]


def _aligned(steps: list[AnyStep], options: Options) -> list[AnyStep]:
    if options.align is None:
        return steps
    replaced = [step for step in steps if isinstance(step, Alignment) and not getattr(step, "trajectory", None)]
    parting = [
        n + 1 for n, step in enumerate(steps) if isinstance(step, Normalize) and (step.side, step.by) != ("both", "gt")
    ]
    place = steps.index(replaced[0]) if replaced else max([_after(steps, _PLACING), *parting])
    return [*steps[:place], *_ALIGNMENTS[options.align], *(step for step in steps[place:] if step not in replaced)]


def _normalized(steps: list[AnyStep], options: Options, profile: Profile) -> list[AnyStep]:
    if options.normalize is None:
        return steps
    steps = [step for step in steps if not isinstance(step, Normalize)]
    if options.normalize != "none":
        if profile.unit != FILE_UNITS:
            cause = f"profile {profile.name!r} measures in {profile.unit}, which normalising would undo"
            raise UsageError("--normalize", cause, "Leave it out, or use --profile unit.")
        steps.insert(_after(steps, _PLACING), Normalize(id="normalize", to=options.normalize))
    return steps


def _after(steps: list[AnyStep], kinds: Any) -> int:
    return max((place + 1 for place, step in enumerate(steps) if isinstance(step, kinds)), default=0)


def _report(report: Report, options: Options, on_scene: bool, *, exact: bool) -> Report:
    thresholds = report.thresholds
    if options.tau is not None:
        thresholds = (*(thresholds if on_scene else ()), *items("--tau", options.tau))
    by_threshold = [f"{name}@{threshold}" for threshold in thresholds for name in SHARES]
    names = report.metrics or (
        *report.headline,
        *report.labels,
        *report.also,
        *(name for name in STANDARD if not (exact and name == "chamfer_manhattan")),
    )
    if report.metrics is None or options.tau is not None:
        names = (*names, *by_threshold)
    if options.metrics is not None:
        asked = [name.lower() for name in items("--metrics", options.metrics)]
        names = (*(names if asked[0].startswith("+") else ()), *(name.removeprefix("+") for name in asked))
    return replace(report, thresholds=thresholds, metrics=tuple(dict.fromkeys(names)))

"""Read, prepare, measure, summarise."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec
import numpy as np

from chamfer_eval.datasets import DATASETS
from chamfer_eval.errors import InputError
from chamfer_eval.geometry import Geometry
from chamfer_eval.io import Source, path_of, read_pair
from chamfer_eval.measure import measure
from chamfer_eval.options import Listing, Normalization, Options, PathLike
from chamfer_eval.recipe import Recipe
from chamfer_eval.result import Input, Result, StepRecord, Tally
from chamfer_eval.steps import AnyStep
from chamfer_eval.steps.state import Side, State
from chamfer_eval.threads import limit_threads

Progress = Callable[[str], None]


def evaluate(
    pred: Source,
    gt: Source,
    profile: PathLike | dict[str, Any] = "default",
    *,
    tau: Listing | None = None,
    set: Mapping[str, Any] | None = None,
    metrics: Listing | None = None,
    samples: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    scale: float = 1.0,
    gt_scale: float = 1.0,
    normalize: Normalization | None = None,
    dataset: PathLike | None = None,
    scene: str | int | None = None,
    floor: bool = True,
    progress: Progress = lambda stage: None,
) -> Result:
    """Score a prediction against its ground truth.

    Args:
        pred: A path, an (N, 3) or (N, 2) array or tensor, `(vertices, faces)`, a `Geometry`, or a trimesh or
            Open3D object.
        gt: The same.
        profile: A built-in name, a YAML file, or the `profile` of an earlier result.
        tau: F-score thresholds: lengths, or percentages of the ground truth's longest edge, as in `[0.5, "1%"]`.
        set: Values of the profile to change, as in `{"spacing": 0.4}`.
        metrics: Only these or, if the first begins with `+`, these as well as the profile's.
        samples: How many points to draw from a mesh.
        seed: Of every random choice.
        threads: By default, the cores that this process may use.
        scale: Multiplies the prediction.
        gt_scale: Multiplies the ground truth.
        normalize: What of the ground truth becomes 1. The prediction gets the same map.
        dataset: The folder of a benchmark's companion files.
        scene: The benchmark's scene, or "none".
        floor: Whether to estimate the sampling floor.
        progress: Called with a few words as each stage begins.

    Raises:
        ChamferEvalError: For an input, a profile or an option that cannot be used.
    """
    options = Options(
        profile, tau, set, metrics, samples, seed, threads, scale, gt_scale, normalize, dataset, scene, floor
    )
    return run(pred, gt, Recipe.plan(options, path_of(pred), path_of(gt)), progress)


def run(pred: Source, gt: Source, recipe: Recipe, progress: Progress) -> Result:
    options, metrics = recipe.options, recipe.metrics
    with limit_threads(options.threads):
        progress("reading")
        geometries = read_pair(pred, gt)
        inputs = _describe(geometries[0]), _describe(geometries[1], geometries[1].digest)
        sides = Side("pred", geometries[0], geometries[0].points), Side("gt", geometries[1], geometries[1].points)
        state = State(*sides, recipe.profile.unit, int(options.seed), recipe.scene)
        warnings = [f"{side.name}: {warning}" for side in sides for warning in side.geometry.warnings]
        del geometries, sides  # so that each step can free what it replaces

        records = [_record("read", state)]
        for step in recipe.steps:
            progress(step.id)
            state = _require_points(step.apply(state), step)
            records.append(_record(step.id, state))

        progress("measuring")
        scores = measure(state, recipe.profile.measure, metrics, floor=options.floor)

    moved = not np.array_equal(state.pred.matrix, state.gt.matrix)
    return Result(
        signature=recipe.signature,
        title=recipe.title,
        fidelity=recipe.fidelity,
        profile=msgspec.json.decode(msgspec.json.encode(recipe.profile)),
        seed=state.seed,
        scene=recipe.scene.name if recipe.scene else None,
        inputs={"pred": inputs[0], "gt": inputs[1]},
        companions=[str(path) for path in recipe.files],
        steps=records,
        transform=np.linalg.solve(state.gt.matrix, state.pred.matrix).tolist() if moved else None,
        unit=state.unit,
        gt_edge=state.gt.geometry.box.longest_edge,
        metrics=scores.metrics,
        floor=scores.floor,
        cut_off=scores.cut_off,
        warnings=[*warnings, *_benchmark_hints(recipe, gt), *scores.warnings],
    )


def _describe(geometry: Geometry, digest: str | None = None) -> Input:
    faces = 0 if geometry.faces is None else len(geometry.faces)
    return Input(geometry.path, geometry.kind, len(geometry.points), faces, len(geometry.dropped), digest)


def _record(step: str, state: State) -> StepRecord:
    return StepRecord(step, *(Tally(len(side.points), side.scored_count) for side in state.sides))


def _require_points(state: State, step: AnyStep) -> State:
    for side in state.sides:
        if not side.scored_count:
            spans = f"the prediction spans {state.pred.geometry.box}, and the ground truth {state.gt.geometry.box}"
            remedy = "Bring the prediction into the ground truth's frame and unit, and check the scene."
            raise InputError(side.name, f"step {step.id!r} leaves no point to score; {spans}", remedy)
    return state


def _benchmark_hints(recipe: Recipe, gt: Source) -> list[str]:
    path = path_of(gt)
    return [
        f"the ground truth is named like {scene} of a benchmark; for that benchmark's number, pass --profile {name}"
        for name, dataset in DATASETS.items()
        if path and recipe.profile.dataset is None and (scene := dataset.recognise(path))
    ]

"""Read, prepare, measure, summarise."""

import json
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

from msgspec import UNSET

from chamfer_eval.diagnose import benchmark_hints, check_frame, refusal
from chamfer_eval.errors import InputError, MisfitError
from chamfer_eval.intake import read_inputs
from chamfer_eval.io import Source, path_of
from chamfer_eval.io.occupancies import read_occupancies
from chamfer_eval.measure import compare, measure
from chamfer_eval.metrics.metric import needs_of
from chamfer_eval.options import Align, Distance, Listing, Normalization, Options, PathLike
from chamfer_eval.recipe import Recipe
from chamfer_eval.result import Result, StepRecord, Tally, to_json
from chamfer_eval.steps.state import State
from chamfer_eval.threads import limit_threads

Progress = Callable[[str], None]
Refused = Callable[[State, InputError], None]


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
    transform: Source | None = None,
    align: Align | None = None,
    normalize: Normalization | None = None,
    distance: Distance | None = None,
    occupancies: PathLike | None = None,
    image_size: tuple[int, int] | str | None = None,
    dataset: PathLike | None = None,
    scene: str | int | None = None,
    trajectory: PathLike | None = None,
    cameras: PathLike | None = None,
    masks: Source | None = None,
    floor: bool = True,
    error_maps: bool = False,
    progress: Progress | None = None,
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
        transform: Moves the prediction: a 4x4 matrix, or a file that holds one.
        align: How to register the prediction to the ground truth, in place of the profile's alignment.
        normalize: What of the ground truth becomes 1. The prediction gets the same map.
        distance: Measure to the other side's sampled "points", or exactly to its "surface".
        occupancies: The ground truth's `points.npz`, for `iou`.
        image_size: The width and height that YOLO labels are shares of.
        dataset: The folder of a benchmark's companion files.
        scene: The benchmark's scene, or "none".
        trajectory: The cameras, for Tanks and Temples or Replica.
        cameras: The `cameras.npz` of a profile that culls by image masks.
        masks: The folder of those masks, if it is not `mask` beside the cameras; or the valid pixels of point maps.
        floor: Whether to estimate the sampling floor.
        error_maps: Whether to keep each point's distance and neighbour, as the result's `error_maps`.
        progress: Called with a few words as each stage begins.

    Raises:
        ChamferEvalError: For an input, a profile or an option that cannot be used.
    """
    given = locals()
    options = Options(**{field.name: given[field.name] for field in fields(Options)})
    return run(pred, gt, Recipe.plan(options, path_of(pred), path_of(gt)), progress)


def run(
    pred: Source, gt: Source, recipe: Recipe, progress: Progress | None = None, on_refusal: Refused | None = None
) -> Result:
    options, progress = recipe.options, progress or (lambda stage: None)
    with limit_threads(options.threads):
        progress("reading")
        state, inputs = read_inputs(pred, gt, recipe)
        occupancies = read_occupancies(recipe.occupancies) if recipe.occupancies else None
        records = [_record("read", state)]
        try:
            for step in recipe.steps:
                progress(step.id)
                state = step.run(state)
                records.append(_record(step.id, state))
            progress("measuring")
            needs = needs_of(recipe.metrics, with_matches=options.error_maps)
            pair = compare(state, recipe.profile.measure, needs, occupancies)
            hints = check_frame(state, pair, recipe) + benchmark_hints(recipe, path_of(gt))
        except (MisfitError, InputError) as failure:
            error = refusal(failure, state, recipe) if isinstance(failure, MisfitError) else failure
            if on_refusal:
                on_refusal(state, error)
            raise error from None
        scores = measure(state, pair, recipe.metrics, floor=options.floor, maps=options.error_maps)

    return Result(
        signature=recipe.signature,
        title=recipe.title,
        fidelity=recipe.fidelity,
        profile=json.loads(to_json(recipe.profile)),
        seed=state.seed,
        scene=recipe.scene.name if recipe.scene else None,
        inputs=inputs,
        companions=[str(path) for path in recipe.files],
        steps=records,
        transform=None if state.transform is None else state.transform.tolist(),
        unit=state.unit,
        gt_edge=state.gt.geometry.box.longest_edge,
        metrics=scores.metrics,
        floor=scores.floor,
        cut_off=scores.cut_off,
        normals=scores.normals,
        warnings=[*state.warnings, *hints, *scores.warnings],
        _maps=scores.maps or UNSET,
    )


def _record(step: str, state: State) -> StepRecord:
    pred, gt = (Tally(len(side.points), side.scored_count) for side in state.sides)
    return StepRecord(step, pred, gt, state.fits.get(step))

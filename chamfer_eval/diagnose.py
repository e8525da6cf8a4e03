"""Is the prediction in the ground truth's frame, and under the right profile? If not, refuse it or give a hint."""

from pathlib import Path

import numpy as np

from chamfer_eval.datasets import DATASETS
from chamfer_eval.errors import InputError, MisfitError
from chamfer_eval.frames import FEWEST_POINTS, Frames
from chamfer_eval.metrics.comparison import Comparison
from chamfer_eval.recipe import Recipe
from chamfer_eval.registration.robust import NEAR
from chamfer_eval.registration.surface import Surface, capped_mean, distances_between
from chamfer_eval.steps.state import State

_SUSPECT = 0.4  # a misfit, from 0 to 1, above which other frames are tried
_ALMOST_NOTHING = 0.05


def check_frame(state: State, pair: Comparison, recipe: Recipe) -> list[str]:
    """Refuse a prepared pair whose frames plainly differ, or return a hint, as the profile says."""
    refusing = recipe.profile.wrong_frame == "refuse"
    if state.pred.geometry.kind == "contour" and not refusing:  # in one image, a shift is the error itself
        return []
    if not refusing and min(len(side.points) for side in state.sides) < FEWEST_POINTS:
        return []
    pred, gt = (Surface(cloud.points, cloud.tree) for cloud in (pair.pred, pair.gt))
    there, back = distances_between(pred, gt, np.eye(4)[None], 256)
    radius, cutoff = gt.ball[1], recipe.profile.measure.accuracy_cutoff
    if not radius > 0 or capped_mean(there, back, NEAR * radius)[0] < _SUSPECT + min(gt.gap / (NEAR * radius), 0.5):
        return []

    reach = cutoff.limit if cutoff else radius / 2
    apart = max(np.mean(there < reach), np.mean(back < reach)) < _ALMOST_NOTHING
    frames = Frames(state, recipe)
    finding = frames.better_frame() or (frames.best_guess() if apart else None)
    if finding is None:
        return []
    if refusing and (finding.certain or apart) and not state.frame_confirmed:
        cause = f"hardly any of it lies within {reach:.3g} of the ground truth" if apart else "is in another frame"
        raise InputError(state.pred.name, f"{cause}: {finding.seen}", finding.remedy)
    return [f"{state.pred.name} may be in the wrong frame: {finding.seen}. {finding.remedy}"]


def refusal(error: MisfitError, state: State, recipe: Recipe) -> InputError:
    """For a step that could not go on from this state."""
    frames = Frames(state, recipe)
    finding = frames.better_frame() or frames.best_guess(error.remedy)
    return InputError(state.pred.name, f"{error.cause}: {finding.seen}", finding.remedy)


def benchmark_hints(recipe: Recipe, path: Path | None) -> list[str]:
    """Should this have been scored as a benchmark's scene?"""
    dataset = recipe.profile.dataset
    if path is None or recipe.scene or recipe.options.scene is not None:
        return []
    if dataset is not None:
        scene = DATASETS[dataset].mentioned(path)
        hint = f"{path} was not taken for the benchmark's {scene}; if it is that scan, pass --scene {scene}"
        return [hint] if scene else []
    return [
        f"the ground truth is named like {scene} of a benchmark; for that benchmark's number, pass --profile {name}"
        for name, other in DATASETS.items()
        if (scene := other.recognise(path))
    ]

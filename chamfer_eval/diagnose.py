"""Is the prediction in the ground truth's frame? If not, what would bring it there?"""

from dataclasses import dataclass

import numpy as np

from chamfer_eval.arrays import Floats
from chamfer_eval.errors import InputError, MisfitError
from chamfer_eval.geometry import Box
from chamfer_eval.meshes import sample_surface
from chamfer_eval.metrics.distances import Cloud
from chamfer_eval.recipe import Recipe
from chamfer_eval.registration.robust import NEAR, align_nearby, overlays
from chamfer_eval.registration.rotations import AXIS_CHANGES
from chamfer_eval.registration.similarity import apply, inverse, scale_of
from chamfer_eval.registration.surface import Surface, capped_mean, distances_between
from chamfer_eval.steps.state import Side, State

_UNIT_FACTORS = [factor**power for factor in (10, 100, 1000, 25.4, 0.0254, 0.3048) for power in (1, -1)]
_SUSPECT = 0.4  # a misfit, from 0 to 1, above which other frames are tried
_ALMOST_NOTHING = 0.05
_FEWEST_POINTS = 100  # to recognise a shape by
_SKETCH, _PROBES = 30_000, 128
_GENERIC = "Bring it into that frame with --scale, --transform or --align global, and check that both show one scene."


@dataclass(frozen=True)
class Finding:
    seen: str
    remedy: str
    certain: bool = True  # that the frame is wrong, and the surface not merely poor


def check_frame(state: State, clouds: tuple[Cloud, Cloud], recipe: Recipe) -> list[str]:
    """Refuse a prepared pair whose frames plainly differ, or return a hint, as the profile says."""
    refusing = recipe.profile.wrong_frame == "refuse"
    if not refusing and min(len(side.points) for side in state.sides) < _FEWEST_POINTS:
        return []
    pred, gt = (Surface(side.points, cloud.tree) for side, cloud in zip(state.sides, clouds, strict=True))
    there, back = distances_between(pred, gt, np.eye(4)[None], 2 * _PROBES)
    radius, cutoff = gt.ball[1], recipe.profile.measure.accuracy_cutoff
    if not radius > 0:
        return []
    by_sampling = gt.gap / (NEAR * radius)
    if capped_mean(there, back, NEAR * radius)[0] < _SUSPECT + min(by_sampling, 0.5):
        return []

    reach = cutoff.limit if cutoff else radius / 2
    apart = bool(max(np.mean(there < reach), np.mean(back < reach)) < _ALMOST_NOTHING)
    finding = _explain(state, recipe, apart=apart)
    if finding is None:
        return []
    cause = f"hardly any of it lies within {reach:.3g} of the ground truth" if apart else "is in another frame"
    if refusing and finding.certain and not state.frame_confirmed:
        raise InputError(state.pred.name, f"{cause}: {finding.seen}", finding.remedy)
    return [f"{state.pred.name} may be in the wrong frame: {finding.seen}. {finding.remedy}"]


def refusal(error: MisfitError, state: State, recipe: Recipe) -> InputError:
    """For a step that could not go on from this state."""
    finding = _explain(state, recipe, apart=True, otherwise=error.remedy or _GENERIC)
    assert finding is not None
    return InputError(state.pred.name, f"{error.cause}: {finding.seen}", finding.remedy)


def _explain(state: State, recipe: Recipe, *, apart: bool, otherwise: str = _GENERIC) -> Finding | None:
    """Try the usual mistakes on sketches of the two sides, each in its file's frame."""
    options = recipe.options
    pred, gt = (_sketch(side, state) for side in state.sides)
    spans = f"the prediction spans {Box.around(pred.points)} and the ground truth {Box.around(gt.points)}"
    (pred_centre, pred_radius), (gt_centre, gt_radius) = pred.ball, gt.ball
    used = np.eye(4) if state.transform is None else state.transform
    moved, cameras = not np.allclose(used, np.eye(4)), options.cameras or options.transform_file or options.trajectory
    near_origin = pred_radius < 3 and np.linalg.norm(pred_centre) < 3
    normalised = Finding(f"{spans}; it looks normalised", _denormalise(recipe))

    if min(len(pred.points), len(gt.points)) >= _FEWEST_POINTS and pred_radius > 0 and gt_radius > 0:
        overlay, ratio = overlays(pred, gt, np.eye(3), scale=True), gt_radius / pred_radius
        as_stored = Finding(f"{spans}; it fits as it is stored, but not as it was moved", _leave_alone(recipe))
        trials = [(np.eye(4), as_stored)] if moved else []
        for factor in _UNIT_FACTORS:
            unit = Finding(
                f"{spans}; it fits when multiplied by {factor:g}", f"Pass --scale {factor * options.gt_scale:g}."
            )
            trials.append((np.diag([factor] * 3 + [1.0]), unit))
        trials += [(np.pad(axes, (0, 1)) + np.diag([0, 0, 0, 1]), _swapped(axes, spans)) for axes in AXIS_CHANGES[1:]]
        costs = _trial_misfits(pred, gt, np.array([used, overlay, *(matrix for matrix, _ in trials)]))
        good = min(0.55 * costs[0], 0.5)
        if costs[2:].min() < min(good, costs[1] + 0.1):  # the first that is about as good as the best is the simplest
            return trials[np.argmax(costs[2:] < min(good, costs[2:].min() + 0.03))][1]
        if cameras and moved and _fits_nearby(pred, gt, used, good):
            seen = f"{spans}; its shape fits, but not where {cameras} puts it"
            return Finding(
                seen, "That file may be another scene's, or another run's. Give the one that it was made with."
            )
        if costs[1] < good and not (cameras and moved):
            far = not 0.67 < ratio < 1.5 or np.linalg.norm(gt_centre - pred_centre) > gt_radius
            if far and near_origin and ratio > 1.5:
                return normalised
            seen = f"{spans}; it fits when shifted and multiplied by {ratio:.3g}"
            return Finding(seen, "Pass its matrix with --transform, or pass --align icp-scale.", apart or bool(far))
    if not apart:
        return None
    if cameras and moved:
        return Finding(
            spans, f"Check that {cameras} is this scene's, and that the prediction is in the frame it expects."
        )
    return normalised if near_origin and gt_radius > 10 * pred_radius and not moved else Finding(spans, otherwise)


def _sketch(side: Side, state: State) -> Surface:
    points = sample_surface(side.geometry, _SKETCH, state.random(side, "diagnose"))
    return Surface(apply(inverse(side.matrix), points))


def _trial_misfits(pred: Surface, gt: Surface, matrices: Floats) -> Floats:
    """Background does not count against a frame: only the half of the prediction that is nearer does."""
    there, back = distances_between(pred, gt, matrices, _PROBES)
    return capped_mean(np.sort(there)[:, : there.shape[1] // 2], back, NEAR * gt.ball[1])


def _fits_nearby(pred: Surface, gt: Surface, used: Floats, good: float) -> bool:
    found = align_nearby(Surface(apply(used, pred.points)), gt, scale=True).matrix
    shift = np.linalg.norm(apply(found, gt.ball[0][None]) - gt.ball[0]) / gt.ball[1] + abs(scale_of(found) - 1)
    return bool(shift > NEAR and _trial_misfits(pred, gt, (found @ used)[None])[0] < good)


def _swapped(axes: Floats, spans: str) -> Finding:
    names = ", ".join("-" * bool(row.sum() < 0) + "xyz"[np.abs(row).argmax()] for row in axes)
    rows = "; ".join(" ".join(f"{value + 0.0:g}" for value in [*row, 0]) for row in axes)
    remedy = f"Pass --transform with a text file that holds: {rows}; 0 0 0 1"
    return Finding(f"{spans}; its axes are swapped or reversed, for it fits with (x, y, z) taken as ({names})", remedy)


def _denormalise(recipe: Recipe) -> str:
    return (
        recipe.profile.if_normalized
        or "Pass its matrix with --transform (a cameras.npz will do), or pass --align global."
    )


def _leave_alone(recipe: Recipe) -> str:
    if recipe.options.cameras:
        return "It is in the world frame already: use a profile that expects that, such as dtu, without --cameras."
    return "Leave out --scale, --transform or --trajectory."

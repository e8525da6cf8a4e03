"""The usual mistakes of frame, tried one after another on sketches of the two sides."""

from dataclasses import dataclass

import numpy as np

from chamfer_eval.arrays import Floats
from chamfer_eval.geometry import Box
from chamfer_eval.meshes import sample_surface
from chamfer_eval.recipe import Recipe
from chamfer_eval.registration.robust import NEAR, align_nearby, overlays
from chamfer_eval.registration.rotations import AXIS_CHANGES
from chamfer_eval.registration.similarity import apply, compose, inverse, scale_of
from chamfer_eval.registration.surface import Surface, capped_mean, distances_between
from chamfer_eval.steps.state import Side, State

FEWEST_POINTS = 100  # to recognise a shape by

_UNIT_FACTORS = [factor**power for factor in (10, 100, 1000, 25.4, 0.0254, 0.3048) for power in (1, -1)]
_SKETCH, _PROBES = 30_000, 128
_GENERIC = "Bring it into that frame with --scale, --transform or --align global, and check that both show one scene."


@dataclass(frozen=True)
class Finding:
    seen: str
    remedy: str
    certain: bool = True  # that the frame is wrong, and the surface not merely poor


class Frames:
    """Both sides in their files' frames, and the transform that was used between them."""

    def __init__(self, state: State, recipe: Recipe) -> None:
        self.options, self.if_normalized = recipe.options, recipe.profile.if_normalized
        self.pred, self.gt = (_sketch(side, state) for side in state.sides)
        self.used = np.eye(4) if state.transform is None else state.transform
        self.moved = not np.allclose(self.used, np.eye(4))
        self.placed_by = self.moved and (self.options.cameras or self.options.transform_file or self.options.trajectory)
        pred_box, gt_box = Box.around(self.pred.points), Box.around(self.gt.points)
        self.spans = f"the prediction spans {pred_box} and the ground truth {gt_box}"

    def better_frame(self) -> Finding | None:
        """One that fits far better than the frame used."""
        if any(len(side.points) < FEWEST_POINTS or not side.ball[1] > 0 for side in (self.pred, self.gt)):
            return None
        overlay = overlays(self.pred, self.gt, np.eye(3), scale=True)
        mistakes = self._simple_mistakes()
        used_misfit, overlay_misfit, *misfits = self._misfits(self.used, overlay, *(matrix for matrix, _ in mistakes))
        good = min(0.55 * used_misfit, 0.5)
        if min(misfits) < min(good, overlay_misfit + 0.1):
            near_best = min(good, min(misfits) + 0.03)  # of those, the first is the simplest
            return next(finding for (_, finding), misfit in zip(mistakes, misfits, strict=True) if misfit < near_best)
        if self.placed_by:
            return self._misplaced(good)
        return self._shifted(scale_of(overlay)) if overlay_misfit < good else None

    def best_guess(self, remedy: str = "") -> Finding:
        """For a prediction that is plainly elsewhere, though no frame tried fits it."""
        if self.placed_by:
            remedy = f"Check that {self.placed_by} is this scene's, and that the prediction is in the frame it expects."
        elif not self.moved and self.gt.ball[1] > 10 * self.pred.ball[1] and self._is_near_origin():
            return self._normalised()
        return Finding(self.spans, remedy or _GENERIC)

    def _simple_mistakes(self) -> list[tuple[Floats, Finding]]:
        mistakes = []
        if self.moved:
            in_world = (
                "It is in the world frame already: use a profile that expects that, such as dtu, without --cameras."
            )
            remedy = in_world if self.options.cameras else "Leave out --scale, --transform or --trajectory."
            mistakes.append((np.eye(3), "it fits as it is stored, but not as it was moved", remedy))
        for factor in _UNIT_FACTORS:
            remedy = f"Pass --scale {factor * self.options.gt_scale:g}."
            mistakes.append((factor * np.eye(3), f"it fits when multiplied by {factor:g}", remedy))
        for axes in AXIS_CHANGES[1:]:
            names = ", ".join("-" * bool(row.sum() < 0) + "xyz"[np.abs(row).argmax()] for row in axes)
            rows = "; ".join(" ".join(f"{value + 0.0:g}" for value in [*row, 0]) for row in axes)
            seen = f"its axes are swapped or reversed, for it fits with (x, y, z) taken as ({names})"
            mistakes.append((axes, seen, f"Pass --transform with a text file that holds: {rows}; 0 0 0 1"))
        origin = np.zeros(3)
        return [(compose(linear, origin, origin), self._found(seen, remedy)) for linear, seen, remedy in mistakes]

    def _misplaced(self, good: float) -> Finding | None:
        """DTU's scans all lie in one volume, so another scan's cameras put the right shape a little off."""
        centre, radius = self.gt.ball
        found = align_nearby(Surface(apply(self.used, self.pred.points)), self.gt, scale=True).matrix
        change = np.linalg.norm(apply(found, centre[None]) - centre) / radius + abs(scale_of(found) - 1)
        if change <= NEAR or self._misfits(found @ self.used)[0] >= good:
            return None
        remedy = "That file may be another scene's, or another run's. Give the one that it was made with."
        return self._found(f"its shape fits, but not where {self.placed_by} puts it", remedy)

    def _shifted(self, ratio: float) -> Finding:
        if ratio > 1.5 and self._is_near_origin():
            return self._normalised()
        far = not 0.67 < ratio < 1.5 or np.linalg.norm(self.gt.ball[0] - self.pred.ball[0]) > self.gt.ball[1]
        scaled = abs(ratio - 1) > 0.02
        remedy = f"Pass its matrix with --transform, or pass --align {'icp-scale' if scaled else 'icp'}."
        return self._found(
            "it fits when shifted" + f" and multiplied by {ratio:.3g}" * scaled, remedy, certain=bool(far)
        )

    def _normalised(self) -> Finding:
        usual = "Pass its matrix with --transform (a cameras.npz will do), or pass --align global."
        return self._found("it looks normalised", self.if_normalized or usual)

    def _is_near_origin(self) -> bool:
        centre, radius = self.pred.ball
        return bool(radius < 3 and np.linalg.norm(centre) < 3)

    def _found(self, seen: str, remedy: str, *, certain: bool = True) -> Finding:
        return Finding(f"{self.spans}; {seen}", remedy, certain)

    def _misfits(self, *matrices: Floats) -> list[float]:
        """Background does not count against a frame: only the nearer half of the prediction does."""
        there, back = distances_between(self.pred, self.gt, np.array(matrices), _PROBES)
        return list(capped_mean(np.sort(there)[:, : there.shape[1] // 2], back, NEAR * self.gt.ball[1]))


def _sketch(side: Side, state: State) -> Surface:
    points = sample_surface(side.geometry, _SKETCH, state.random(side, "diagnose"))
    return Surface(apply(inverse(side.matrix), points))

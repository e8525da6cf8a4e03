"""Where Tanks and Temples' ICP starts from."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta

from chamfer_eval.arrays import Floats
from chamfer_eval.datasets.tnt import TntScene
from chamfer_eval.errors import InputError, MisfitError
from chamfer_eval.io.trajectories import read_centres, trajectory_file
from chamfer_eval.meshes import sample_surface
from chamfer_eval.registration.icp import Registration
from chamfer_eval.registration.ransac import best_draw
from chamfer_eval.registration.robust import NEAR
from chamfer_eval.registration.similarity import apply
from chamfer_eval.registration.surface import Surface, capped_mean, distances_between
from chamfer_eval.steps.alignment import Alignment
from chamfer_eval.steps.base import Positive
from chamfer_eval.steps.state import State

_PAIRS_TO_A_DRAW = 6
_SKETCH = 100_000
_PLAUSIBLE, _CERTAIN = 0.4, 0.8  # the share of either side that is near the other, for a frame to be that
_OFFICIAL, _OWN = "the official COLMAP frame", "the scan's own frame"


class TntStart(Alignment, frozen=True, kw_only=True, tag="tnt-start"):
    """Fit the prediction's cameras to the official ones by RANSAC. Without cameras, try the two known frames."""

    limit: Positive
    rounds: Annotated[int, Meta(ge=1, le=10_000_000)]
    video_above: int | None = None  # a trajectory of more poses has every frame of the video
    trajectory: str | None = None
    placed: bool = False  # by --transform, which stands in for the cameras

    LOCAL: ClassVar = ("trajectory", "placed")

    def files(self) -> list[Path]:
        return [trajectory_file(Path(self.trajectory))] if self.trajectory else []

    def apply(self, state: State) -> State:
        scene = state.scene_as(TntScene, self.id)
        if self.trajectory:
            state = self._by_cameras(state, scene, self.files()[0])
        elif not self.placed:
            state = self._by_trial(state, scene)
        there, back = _shares(*_overlap(state, scene, np.eye(4)))
        return replace(state, frame_confirmed=bool(max(there, back) > _CERTAIN and back > 0.1))

    def _by_cameras(self, state: State, scene: TntScene, file: Path) -> State:
        count = len(scene.cameras)
        centres = read_centres(file, count)
        if self.video_above is not None and len(centres) > self.video_above:
            frames = scene.video_frames()
            centres = centres[frames[frames < len(centres)]]
        if len(centres) < count:
            cause = f"has a pose for {len(centres)} images, but {scene.name} has {count}"
            raise InputError(file, cause, "Give this scene's trajectory, with one pose for each official image.")
        if len(centres) > count:
            state = state.warning(f"{file}: only the first {count} of its {len(centres)} poses are used")

        known = np.flatnonzero((np.abs(centres[:count]) < 1e30).all(axis=1))
        source, target = apply(state.pred.matrix, centres[known]), apply(scene.colmap_to_scan, scene.cameras[known])
        matrix, inliers = np.eye(4), np.empty(0)
        if len(known):
            draws = state.random(state.pred, "cameras").integers(len(known), size=(self.rounds, _PAIRS_TO_A_DRAW))
            matrix, inliers = best_draw(source, target, draws, self.limit, scale=True)
        share, seen = len(inliers) / count, f"{len(inliers)} of its cameras fit the {count} of {scene.name}"
        if share < 0.1:
            remedy = (
                "It may be another scene's, out of order, or world-to-camera. Give this scene's camera-to-world poses."
            )
            raise InputError(file, f"only {seen}", remedy)
        if share < 0.5:
            state = state.warning(f"{file}: only {seen}")
        same = np.array_equal(centres[:count], scene.cameras)
        note = f"the official cameras, so {_OFFICIAL}" if same else f"{count} cameras"
        return self.moved(state, Registration(matrix, share, _rms(inliers), self.limit, 0), note)

    def _by_trial(self, state: State, scene: TntScene) -> State:
        frames = {_OWN: np.eye(4), _OFFICIAL: scene.colmap_to_scan}
        overlaps = {frame: _overlap(state, scene, matrix) for frame, matrix in frames.items()}
        frame = min(overlaps, key=lambda frame: float(capped_mean(*overlaps[frame])))
        there, _, limit = overlaps[frame]
        if (shares := _shares(*overlaps[frame])).max() < _PLAUSIBLE or shares.min() < 0.02:
            remedy = "Pass its cameras with --trajectory, or its matrix with --transform."
            raise MisfitError(f"fits {scene.name} in neither {_OFFICIAL} nor {_OWN}", remedy)
        return self.moved(
            state, Registration(frames[frame], float(shares[0]), _rms(there[there < limit]), limit, 0), frame
        )


def _overlap(state: State, scene: TntScene, matrix: Floats) -> tuple[Floats, Floats, float]:
    """Some distances from the moved and cropped prediction to the scan, some back, and what counts as near."""
    pred = apply(matrix, sample_surface(state.pred.geometry, _SKETCH, state.random(state.pred, "overlap")))
    pred, scan = (
        pred[scene.crop.contains(pred)],
        Surface(state.gt.points[:: len(state.gt.points) // _SKETCH + 1].copy()),
    )
    there, back = (
        distances_between(Surface(pred), scan, np.eye(4)[None], 2000) if len(pred) else np.full((2, 1, 1), np.inf)
    )
    return there[0], back[0], NEAR * scan.ball[1]


def _shares(there: Floats, back: Floats, limit: float) -> Floats:
    return np.array([np.mean(there < limit), np.mean(back < limit)])


def _rms(distances: Floats) -> float:
    return float(np.sqrt(np.mean(distances**2)))

"""Steps that move the prediction onto the ground truth."""

from dataclasses import replace
from typing import Annotated, ClassVar, Literal, TypeAlias

import numpy as np
from msgspec import Meta

from chamfer_eval.errors import InputError, MisfitError
from chamfer_eval.meshes import sample_surface
from chamfer_eval.registration.features import match_features
from chamfer_eval.registration.icp import Registration, icp
from chamfer_eval.registration.robust import align_nearby, is_loose, polish
from chamfer_eval.registration.rotations import search_rotations
from chamfer_eval.registration.similarity import apply, fit_similarity, inverse, scale_of
from chamfer_eval.registration.surface import Surface
from chamfer_eval.steps.base import Positive, Step
from chamfer_eval.steps.crop import Crop
from chamfer_eval.steps.sample import Sample
from chamfer_eval.steps.state import Fit, Side, State
from chamfer_eval.steps.stride import Stride
from chamfer_eval.steps.thin import Thin
from chamfer_eval.steps.voxel import Voxel

Preparation: TypeAlias = Sample | Thin | Voxel | Stride | Crop


class Alignment(Step, frozen=True, kw_only=True):
    """Works on copies, and yields only a transform of the prediction. `--align` replaces all such steps."""

    side: Literal["pred"] = "pred"

    def apply(self, state: State) -> State:
        registration, note = self.register(state)
        return self.moved(state, registration, note)

    def register(self, state: State) -> tuple[Registration, str]:
        raise NotImplementedError

    def moved(self, state: State, registration: Registration, note: str) -> State:
        matrix, points = registration.matrix, state.gt.points[:: len(state.gt.points) // 1000 + 1]
        shift = float(np.sqrt(np.square(apply(inverse(matrix), points) - points).sum(axis=1).mean()))
        fit = Fit(*registration[1:], scale_of(matrix), shift, note)
        return replace(state, pred=state.pred.moved(matrix), fits=state.fits | {self.id: fit})


class Icp(Alignment, frozen=True, kw_only=True, tag="icp"):
    """One stage of Open3D's ICP, on copies that `using` prepares."""

    limit: Positive
    error: Literal["point", "plane"] = "point"
    scale: bool = False
    iterations: Annotated[int, Meta(ge=1, le=10_000)] = 30
    fitness_change: Positive = 1e-6
    rmse_change: Positive = 1e-6
    using: tuple[Preparation, ...] = ()

    def register(self, state: State) -> tuple[Registration, str]:
        for step in self.using:
            state = step.run(state)
        found = icp(
            state.pred.points,
            state.gt.points,
            self.limit,
            planes=self.error == "plane",
            scale=self.scale,
            iterations=self.iterations,
            settled=(self.fitness_change, self.rmse_change),
        )
        if not found.fitness:
            raise MisfitError(f"step {self.id!r} finds no point within {self.limit:g} of the ground truth")
        if scale_of(found.matrix) < 0.5:
            raise MisfitError(f"step {self.id!r} would shrink it to {scale_of(found.matrix):.2g} of its size")
        return found, ""

    @property
    def rule(self) -> str:
        return "align:icp-scale" if self.scale else "align:icp"


class CheckFit(Alignment, frozen=True, kw_only=True, tag="check-fit"):
    """Refuse stages of ICP that went far and still fit badly, unless the frame is known to be right."""

    def apply(self, state: State) -> State:
        fits = [fit for fit in state.fits.values() if fit.iterations]
        if not fits:
            return state
        fitness, scale = fits[-1].fitness, float(np.prod([fit.scale for fit in fits]))
        shift = sum(fit.shift for fit in fits) / state.gt.geometry.box.longest_edge
        seen = (
            f"ICP pairs {fitness:.0%} of it, after a move of {shift:.0%} of the scan's size and a scale of {scale:.3g}"
        )
        lost = fitness < 0.02 or not 0.67 < scale < 1.5 or (fitness < 0.3 and shift > 0.1)
        if lost and not state.frame_confirmed:
            raise MisfitError(f"its alignment does not fit: {seen}")
        return state.warning(f"the alignment or the surface is poor: {seen}") if lost or fitness < 0.3 else state

    IS_CHECK: ClassVar = True


class AutoIcp(Alignment, frozen=True, kw_only=True, tag="auto-icp"):
    """ICP that takes its distances from the data."""

    scale: bool = False

    def register(self, state: State) -> tuple[Registration, str]:
        return align_nearby(*_surfaces(state), scale=self.scale), ""

    @property
    def rule(self) -> str:
        return "align:auto-icp-scale" if self.scale else "align:auto-icp"


class Global(Alignment, frozen=True, kw_only=True, tag="global"):
    """From any pose: a search over rotations, then feature matching if that leaves much unexplained, then ICP."""

    scale: bool = True

    def apply(self, state: State) -> State:
        source, target = _surfaces(state)
        clean = source.without_floaters(50_000), target.without_floaters(50_000)
        clean = clean if min(surface.ball[1] for surface in clean) > 0 else (source, target)
        pose, note = search_rotations(*clean, state.dimensions, scale=self.scale), "rotation search"
        advice = "check the result's transform"
        if state.dimensions == 3 and is_loose(*clean, pose):
            try:
                matched = match_features(*clean, pose, state.random(state.pred, "features"), scale=self.scale)
            except ImportError:
                advice = 'if the two overlap only in part, install feature matching: pip install ".[open3d]" in a clone'
            else:
                pose, note = (pose, note) if matched is None else (matched, "feature matching")
        if is_loose(*clean, pose):
            state = state.warning(f"the global alignment leaves much of the two sides apart; {advice}")
        return self.moved(state, polish(source, target, pose, scale=self.scale), note)

    @property
    def rule(self) -> str:
        return "align:global"


class Paired(Alignment, frozen=True, kw_only=True, tag="paired"):
    """Umeyama's fit between the rows of the two files."""

    scale: bool = True

    def register(self, state: State) -> tuple[Registration, str]:
        pred, gt = (_finite_rows(side) for side in state.sides)
        if len(pred) != len(gt):
            cause = f"has {len(pred):,} rows and the ground truth {len(gt):,}, so they cannot be paired"
            raise InputError(state.pred.name, cause, "For points that do not correspond, use --align icp or global.")
        source, target = state.pred.geometry.points[gt[pred]], state.gt.geometry.points[pred[gt]]
        if len(source) < state.dimensions or not np.ptp(source, axis=0).any():
            raise InputError(state.pred.name, "has too few distinct finite rows to fix a pose", "Leave out --align.")
        matrix = fit_similarity(source[:, : state.dimensions], target[:, : state.dimensions], scale=self.scale)
        errors = np.square(apply(matrix, source) - target).sum(axis=1)
        if errors.mean() > 0.75 * target.var(axis=0).sum():  # the fit would shrink it to under half
            remedy = "Its rows do not seem to correspond to the ground truth's; use --align icp or global."
            raise InputError(state.pred.name, "is hardly nearer to its paired rows than their centroid is", remedy)
        return Registration(matrix, len(source) / len(pred), float(np.sqrt(errors.mean())), None, 0), "paired rows"

    @property
    def rule(self) -> str:
        return "align:paired"


def _finite_rows(side: Side) -> np.ndarray:
    """For each row of the file, whether it was kept."""
    finite = np.ones(len(side.geometry.points) + len(side.geometry.dropped), bool)
    finite[np.asarray(side.geometry.dropped, int)] = False
    return finite


def _surfaces(state: State) -> tuple[Surface, Surface]:
    surfaces = []
    for side in state.sides:
        is_mesh = side.geometry.kind == "mesh"
        surface = Surface(
            sample_surface(side.geometry, 300_000, state.random(side, "align")) if is_mesh else side.points
        )
        if not surface.ball[1] > 0:
            raise InputError(side.name, "is nearly all one point, which cannot be aligned", "Leave out --align.")
        surfaces.append(surface)
    return surfaces[0], surfaces[1]

"""Alignments that need no settings."""

from chamfer_eval.errors import InputError
from chamfer_eval.meshes import sample_surface
from chamfer_eval.registration.features import match_features
from chamfer_eval.registration.icp import Registration
from chamfer_eval.registration.robust import align_nearby, is_loose, polish
from chamfer_eval.registration.rotations import search_rotations
from chamfer_eval.registration.surface import Surface
from chamfer_eval.steps.alignment import Alignment
from chamfer_eval.steps.state import State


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
    features: bool = True  # without them, the outcome does not depend on which extras are installed

    def apply(self, state: State) -> State:
        source, target = _surfaces(state)
        clean = source.without_floaters(50_000), target.without_floaters(50_000)
        clean = clean if min(surface.ball[1] for surface in clean) > 0 else (source, target)
        pose, note = search_rotations(*clean, state.dimensions, scale=self.scale), "rotation search"
        advice = "check the result's transform"
        if self.features and state.dimensions == 3 and is_loose(*clean, pose):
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

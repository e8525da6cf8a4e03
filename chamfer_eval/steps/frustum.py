"""NICE-SLAM's way to leave out what no camera looked at."""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from msgspec import structs

from chamfer_eval import spatial
from chamfer_eval.errors import InputError
from chamfer_eval.io.trajectories import read_poses
from chamfer_eval.meshes import keep_vertices
from chamfer_eval.registration.similarity import inverse
from chamfer_eval.steps.base import Positive, Step
from chamfer_eval.steps.state import Side, State


class Frustum(Step, frozen=True, kw_only=True, tag="frustum"):
    """Remove the faces that have no vertex in any camera's image. Occlusion is ignored, and every vertex stays.

    Without a trajectory, the two sides are taken to be culled already.
    """

    width: Positive
    height: Positive
    focal: Positive
    trajectory: str | None = None

    LOCAL: ClassVar = ("trajectory",)

    def located(self, gt: Path) -> Self:
        """Replica has `room0/traj.txt` beside `room0_mesh.ply`."""
        file = gt.parent / gt.stem.removesuffix("_mesh") / "traj.txt"
        is_unculled = self.trajectory is None and gt.stem.endswith("_mesh") and file.parent.is_dir()
        return structs.replace(self, trajectory=str(file)) if is_unculled else self

    def files(self) -> list[Path]:
        return [Path(self.trajectory)] if self.trajectory else []

    def prepare(self, side: Side, state: State) -> Side:
        if self.trajectory is None:
            return side
        camera = np.array([[self.focal, 0, (self.width - 1) / 2], [0, self.focal, (self.height - 1) / 2], [0, 0, 1]])
        projections = camera @ inverse(state.gt.matrix @ read_poses(Path(self.trajectory)))[:, :3]
        geometry = side.geometry
        seen = spatial.in_any_view(geometry.points, projections, self.width, self.height)
        kept = seen if geometry.faces is None else np.logical_or.reduce(seen[geometry.faces.T])
        if not kept.any():
            remedy = "Give this scene's camera-to-world matrices, in the ground truth's frame and unit."
            raise InputError(self.trajectory, f"none of its cameras sees {side.name}", remedy)
        if geometry.faces is None:
            return side.with_geometry(keep_vertices(geometry, kept))
        return side.with_geometry(replace(geometry, faces=geometry.faces.compress(kept, axis=0)))

    @property
    def rule(self) -> str:
        return f"cull:{'frustum' if self.trajectory else 'none'}"

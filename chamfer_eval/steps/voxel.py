"""Tanks and Temples' way to even out density."""

from chamfer_eval import spatial
from chamfer_eval.errors import InputError, ProfileError
from chamfer_eval.geometry import Box
from chamfer_eval.steps.base import Positive, Step
from chamfer_eval.steps.state import Side, State

_MAX_VOXELS_ACROSS = 2**31  # Open3D's limit too; far beyond it, rounding would merge voxels


class Voxel(Step, frozen=True, kw_only=True, tag="voxel"):
    """The mean of each occupied voxel. As in Open3D, each side's grid starts half a voxel below its own minimum."""

    size: Positive

    def prepare(self, side: Side, state: State) -> Side:
        if side.scored is not None:
            raise ProfileError(
                f"step {self.id!r}", "would merge scored points with unscored ones", "Put it before the masks."
            )
        box = Box.around(side.points)
        if box.longest_edge > _MAX_VOXELS_ACROSS * self.size:
            cause = f"spans {box.longest_edge:.3g}, too much for voxels of {self.size:g}"
            raise InputError(side.name, cause, "Remove its far outliers, or check its unit (--scale).")
        return side.with_points(spatial.voxel_means(side.points, box.low - self.size / 2, self.size))

    @property
    def rule(self) -> str:
        return f"voxel:{self.size:g}"

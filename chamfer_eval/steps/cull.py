"""What DTU's mesh papers do first: remove what the images' masks call background."""

import math
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np
from msgspec import Meta

from chamfer_eval.arrays import Flags
from chamfer_eval.errors import MisfitError, UsageError
from chamfer_eval.io.views import View, read_views
from chamfer_eval.meshes import keep_vertices
from chamfer_eval.steps.base import Step
from chamfer_eval.steps.state import Side, State
from chamfer_eval.threads import parallel_map


class Cull(Step, frozen=True, kw_only=True, tag="cull"):
    """Keep the vertices that no view sees outside its dilated mask, and bring them to the world frame."""

    side: Literal["pred"] = "pred"
    frame: Literal["normalized", "world"]  # the prediction's
    radius: Annotated[int, Meta(ge=0, le=1000)]  # of the dilation, in pixels
    shape: Literal["disc", "ellipse"] = "disc"  # scikit-image's, or OpenCV's
    above: Annotated[int, Meta(ge=0, le=254)] = 0  # foreground is brighter than this
    border: Literal["centres", "pixels"] = "centres"  # the image ends at its outer pixels' centres, or with them
    cameras: str | None = None
    masks: str | None = None

    LOCAL: ClassVar = ("cameras", "masks")

    def views(self) -> list[View]:
        if self.cameras is None:
            remedy = "Pass the scan's --cameras cameras.npz. For a mesh that is culled already, use --profile dtu."
            raise UsageError(f"step {self.id!r}", "culls by the training images' masks, but has no cameras", remedy)
        return read_views(Path(self.cameras), None if self.masks is None else Path(self.masks))

    def files(self) -> list[Path]:
        masks = [view.mask_file for view in self.views()]
        return [Path(self.cameras or ""), *masks]

    def prepare(self, side: Side, state: State) -> Side:
        views, normalized = self.views(), self.frame == "normalized"
        precision = np.float32 if normalized else np.float64  # as the scripts that start from each frame have it
        x, y, z = side.geometry.points.T.astype(precision, order="C")
        kept = np.ones(len(x), bool)

        def cull(view: View) -> None:
            foreground = self._dilated(view.read_mask() > self.above)
            camera = view.projection.astype(precision)
            camera = camera @ view.to_world.astype(precision) if normalized else camera
            with np.errstate(all="ignore"):  # a vertex in the camera's own plane is in no image
                u, v, depth = (a * x + b * y + c * z + d for a, b, c, d in camera)
                u, v = u / (depth + 1e-6), v / (depth + 1e-6)
            columns, rows, (height, width) = np.rint(u), np.rint(v), foreground.shape
            if self.border == "centres":
                seen = np.flatnonzero((u > 0) & (u < width - 1) & (v > 0) & (v < height - 1))
            else:
                seen = np.flatnonzero((columns >= 0) & (columns < width) & (rows >= 0) & (rows < height))
            kept[seen[~foreground[rows[seen].astype(int), columns[seen].astype(int)]]] = False

        with np.errstate(over="ignore"):
            parallel_map(cull, views)
        if not kept.any():
            raise MisfitError(f"the masks of {self.cameras} cull all of it")
        side = side.with_geometry(keep_vertices(side.geometry, kept))
        return side.moved(views[0].to_world.astype(precision).astype(float)) if normalized else side

    def _dilated(self, mask: Flags) -> Flags:
        """Row by row of the shape, from its tips inwards, widening the mask as they widen."""
        dilated, wide, width = np.zeros_like(mask), mask, 0
        for dy in range(self.radius, -1, -1):
            square = self.radius**2 - dy**2
            while width < (math.isqrt(square) if self.shape == "disc" else round(math.sqrt(square))):
                narrow, wide, width = wide, wide.copy(), width + 1
                wide[:, 1:] |= narrow[:, :-1]
                wide[:, :-1] |= narrow[:, 1:]
            rest = max(len(mask) - dy, 0)
            dilated[dy:] |= wide[:rest]
            dilated[:rest] |= wide[dy:]
        return dilated

    @property
    def rule(self) -> str:
        return f"cull:{self.radius}"

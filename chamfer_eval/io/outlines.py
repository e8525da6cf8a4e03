"""Polygons and masks in memory, as contours."""

from dataclasses import replace

import numpy as np

from chamfer_eval.arrays import Flags
from chamfer_eval.contours import closed_loops, trace
from chamfer_eval.errors import MalformedError
from chamfer_eval.io.checks import Numbers, Stored

EMPTY = "An empty segmentation has no outline to score; check the job that made it."


def from_polygons(polygons: list[Numbers], canvas: tuple[int, int] | None = None) -> Stored:
    if not (polygons := [polygon for polygon in polygons if len(polygon)]):
        raise MalformedError("holds no polygon", EMPTY)
    if any(polygon.dtype.kind not in "fiu" for polygon in polygons):
        raise MalformedError("has a polygon that is not made of numbers", "Give each as an (N, 2) array.")
    return Stored(np.concatenate(polygons), segments=closed_loops([len(p) for p in polygons]), canvas=canvas)


def from_mask(mask: Flags, *warnings: str) -> Stored:
    if not mask.any():
        raise MalformedError("is a mask with no foreground", EMPTY)
    if mask[[0, -1]].all() and mask[:, [0, -1]].all():
        warnings += ("its whole border is foreground, and is scored; if the object is the dark part, invert it",)
    return replace(from_polygons(trace(mask), (mask.shape[1], mask.shape[0])), warnings=warnings)

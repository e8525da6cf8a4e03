"""Point maps: a point for each pixel of each frame, with one mask of valid pixels for both sides."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from chamfer_eval.arrays import Flags
from chamfer_eval.errors import InputError, MalformedError
from chamfer_eval.geometry import Geometry
from chamfer_eval.io.checks import Numbers, Stored, checked, require_within_limit
from chamfer_eval.io.guards import reading
from chamfer_eval.io.npy import open_npy
from chamfer_eval.io.npz import POINT_KEYS, Archive
from chamfer_eval.io.objects import Source, as_array, as_geometry, naming, path_of

_POINTS = *POINT_KEYS, "pts3d", "world_points", "pointmap", "point_map", "pointclouds"
_MASKS = "mask", "masks", "valid", "valid_mask", "point_masks"
_NAME_THEM = "Save the point maps as `points`, and the valid pixels as `mask`."
_MOST_COPIES = 0.01  # the share of the ground truth's pixels that may repeat their neighbour's point exactly


def read_point_maps(pred: Source, gt: Source, mask: Source | None) -> tuple[Geometry, Geometry]:
    """The ground truth's valid pixels. A predicted one that is not finite is dropped from the prediction only."""
    (guess, own_mask), (truth, stored_mask) = _opened(pred, "pred"), _opened(gt, "gt")
    pred_name, gt_name = path_of(pred) or "pred", path_of(gt) or "gt"
    if guess.size != truth.size or (min(guess.ndim, truth.ndim) > 2 and guess.squeeze().shape != truth.squeeze().shape):
        cause = f"has shape {guess.shape} and the ground truth {truth.shape}, so their pixels cannot be paired"
        raise InputError(pred_name, cause, "Resize the prediction to the ground truth's frames and images.")
    x, y, z = np.isfinite(truth.reshape(-1, 3)).T
    valid = x & y & z
    if mask is not None:
        with naming(path_of(mask) or "masks"):
            valid &= _flags(_mask_of(mask), truth.shape[:-1])
    elif stored_mask is not None:
        with naming(gt_name):
            valid &= _flags(stored_mask, truth.shape[:-1])
    else:
        _refuse_blanks(truth.reshape(-1, 3).compress(valid, axis=0), gt_name)
    if not valid.any():
        raise InputError(gt_name, "has no valid pixel", "Check its mask.")

    def side(points: Numbers, name: str | Path) -> Geometry:
        with naming(name):
            rows = points.reshape(-1, 3).compress(valid, axis=0)
            return checked(Stored(rows), str(name) if isinstance(name, Path) else None, normals=False)

    first = side(guess, pred_name)
    if own_mask is not None and mask is None and stored_mask is None:
        first = replace(first, warnings=(*first.warnings, "its own mask is not used; to use it, pass it as --mask"))
    return first, side(truth, gt_name)


def _opened(source: Source, name: str) -> tuple[Numbers, Numbers | None]:
    """The points, and any mask that is stored with them."""
    path = Path(source) if isinstance(source, str | PathLike) else None
    with reading(path) if path else naming(name):
        mask = None
        if path and path.suffix.lower() == ".npz":
            archive = Archive(path)
            mask = archive[masks[0]] if (masks := [key for key in _MASKS if key in archive]) else None
            points = archive.only(_POINTS, _NAME_THEM, besides=_MASKS)
        elif path and path.suffix.lower() == ".npy":
            points = open_npy(path)
        elif path or hasattr(source, "points"):
            cloud = as_geometry(source, name)
            points = np.insert(cloud.points, cloud.dropped - np.arange(len(cloud.dropped)), np.nan, axis=0)
        else:
            points = as_array(source)
        if points.ndim < 2 or points.shape[-1] != 3 or points.dtype.kind not in "fiu":
            raise MalformedError(f"has shape {points.shape} and type {points.dtype}", "Give (frames, H, W, 3) floats.")
        require_within_limit(points.size // 3)
        return points, mask


def _mask_of(source: Source) -> Numbers:
    if not isinstance(source, str | PathLike):
        return as_array(source)
    with reading(path := Path(source)):
        return Archive(path).only(_MASKS, _NAME_THEM) if path.suffix.lower() == ".npz" else open_npy(path)


def _flags(mask: Numbers, shape: tuple[int, ...]) -> Flags:
    is_flat = 1 in (mask.ndim, len(shape)) and mask.size == np.prod(shape)
    if not is_flat and mask.squeeze().shape != tuple(size for size in shape if size != 1):
        raise MalformedError(
            f"has a mask of shape {mask.shape} for pixels of shape {shape}", "Give one for each pixel."
        )
    if mask.dtype != bool and (mask.dtype.kind not in "fiu" or not np.isin(mask, (0, mask.max())).all()):
        raise MalformedError("has a mask with more than two values", "If it is a confidence, threshold it.")
    return np.asarray(mask != 0).ravel()


def _refuse_blanks(points: Numbers, name: str | Path) -> None:
    """Pixels without a depth all land on their camera, or on the origin."""
    x, y, z = (points[1:] == points[:-1]).T
    if (copies := np.count_nonzero(x & y & z)) > _MOST_COPIES * len(points) + 10:
        cause = f"has {copies:,} pixels that repeat their neighbour's point, as missing depths do, and no mask"
        raise InputError(name, cause, "Pass --mask FILE, store a `mask` with it, or make those pixels NaN.")

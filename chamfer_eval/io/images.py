"""Mask images, whose foreground's outline is the geometry."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.io.checks import Numbers, Stored
from chamfer_eval.io.outlines import from_mask

if TYPE_CHECKING:
    from PIL.Image import Image

IMAGES = ".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp"
_MOST_ROUGH = 0.25  # the share of a label's pixels that may lie on a slope or stand alone


@contextmanager
def opened(path: Path) -> Iterator["Image"]:
    from PIL import Image

    try:
        with Image.open(path) as image:
            yield image
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise MalformedError(f"is not a readable image ({error})") from None


def read_mask(path: Path) -> Stored:
    with opened(path) as image:
        if getattr(image, "n_frames", 1) > 1:
            raise MalformedError("holds several images", "Save one mask to a file.")
        values = (
            np.asarray(image)
            if len(image.getbands()) == 1 and image.mode != "P"
            else brightness(np.asarray(image.convert("RGBA")))
        )
        if image.mode == "P" and values.all():  # a palette without black only numbers its labels
            values = np.asarray(image)
    return from_pixels(values)


def brightness(channels: Numbers) -> Numbers:
    """Of (H, W, 1), RGB or RGBA. A silhouette or a photograph that is cut out is as bright as it is opaque."""
    colour, alpha = channels[..., :3].max(axis=2), channels[..., 3:].max(axis=2, initial=0)
    if not np.ptp(alpha):
        return np.asarray(colour)
    opaque = alpha > alpha.max() / 2
    is_cut_out = not opaque.all() and not 1 < len(np.unique(colour[opaque])) <= 32
    return np.asarray(alpha if is_cut_out else colour * opaque)


def from_pixels(values: Numbers) -> Stored:
    """Labels form flat regions, and all are foreground. Shades from smoothing or compression do not, and are cut."""
    if not np.isfinite(values).all() or values.min() < 0:
        raise MalformedError("is a mask with values that are negative or not finite", "Threshold it first.")
    dim = (values > 0) & (values < (brightest := values.max()))
    if not dim.any():
        return from_mask(values > 0)
    padded = np.pad(values.astype(float), 1, mode="edge")
    sides = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
    up, down, left, right = steps = np.sign([side[dim] - values[dim] for side in sides])
    if np.mean((up * down < 0) | (left * right < 0) | (np.count_nonzero(steps, axis=0) > 2)) < _MOST_ROUGH:
        return from_mask(values > 0, "its labels are all foreground; to score them apart, save a mask for each")
    shares = values / brightest
    if np.count_nonzero(np.abs(shares - 0.5) < 0.4) > np.count_nonzero(shares >= 0.9):
        raise MalformedError("is mostly grey, like a photograph or a map of probabilities", "Threshold it first.")
    return from_mask(shares > 0.5, "it has shades of grey; the brighter half is foreground")

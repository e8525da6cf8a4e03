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
        values, is_lossy = _values(image), image.format == "JPEG"
    levels = np.unique(values[values > 0])
    if len(levels) < 2:
        return from_mask(values > 0)
    shares = values / levels[-1]
    bright, grey = np.count_nonzero(shares >= 0.9), np.count_nonzero(np.abs(shares - 0.5) < 0.4)
    are_ids = 1 < levels[-1] < 128 or levels[-1] == len(levels) < 255
    if not is_lossy and (are_ids or (len(levels) <= 32 and not _are_rims(values, levels[-1]))):
        return from_mask(values > 0, f"its {len(levels)} labels are all foreground; to part them, save a mask for each")
    if grey > bright:
        raise MalformedError("is mostly grey, like a photograph or a map of probabilities", "Threshold it first.")
    return from_mask(shares > 0.5, "it has shades of grey; the brighter half is foreground")


def _are_rims(values: Numbers, brightest: float) -> bool:
    """Whether the dimmer values form only thin lines, as smoothing leaves them."""
    dim = (values > 0) & (values < brightest)
    return not (dim[:-3, :-3] & dim[3:, :-3] & dim[:-3, 3:] & dim[3:, 3:] & dim[1:-2, 1:-2]).any()


def _values(image: "Image") -> Numbers:
    """Grey levels; or the alpha channel, if that varies; or else the brightest channel."""
    if len(image.getbands()) == 1 and image.mode != "P":
        return np.asarray(image)
    channels = np.asarray(image.convert("RGBA"))
    values = channels[..., 3] if np.ptp(channels[..., 3]) else channels[..., :3].max(axis=2)
    return np.asarray(image) if image.mode == "P" and values.all() else values  # a palette without black has labels

"""YOLO segmentation labels: on each line a class, then a polygon in shares of the image's width and height."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from chamfer_eval.errors import InputError, MalformedError
from chamfer_eval.geometry import Geometry
from chamfer_eval.io.checks import Stored
from chamfer_eval.io.images import IMAGES, opened
from chamfer_eval.io.outlines import from_polygons
from chamfer_eval.io.text import parse_rows

_UNKNOWN = 1, 1
_SHARE = r"[ \t]+(?:-?0|1|-?0?\.\d+|1\.0\d*|-?\d(?:\.\d+)?e-\d+)"
_LINE = re.compile(rf"[ \t]*\d+(?:{_SHARE}){{6,}}[ \t]*")
_TURNED = 5, 6, 7, 8  # EXIF orientations that swap the width and the height


def is_yolo(text: str) -> bool:
    lines = [line for line in text[:1_000_000].split("\n")[:100] if line.strip()]
    return bool(lines) and "." in lines[0] and all(_LINE.fullmatch(line) for line in lines[:-1] or lines)


def read_yolo(text: str, path: Path) -> Stored:
    """A number left over at the end of every line is a confidence."""
    rows = parse_rows(text)
    if (
        rows.widths.min() < 7
        or np.ptp(rows.widths % 2)
        or np.abs(np.delete(rows.values, rows.starts) - 0.5).max() > 0.6
    ):
        raise MalformedError("is a YOLO label with a line that is not a class and three or more points; it may be cut")
    canvas = _size(image) if (image := image_of(path)) else _UNKNOWN
    spans = zip(rows.starts + 1, (rows.widths - 1) // 2, strict=True)
    return from_polygons([rows.values[at : at + 2 * size].reshape(-1, 2) * canvas for at, size in spans], canvas)


def image_of(label: Path) -> Path | None:
    """Where Ultralytics looks: in `images` in the place of the last `labels`."""
    before, found, after = label.absolute().as_posix().rpartition("/labels/")
    if not found or label.suffix.lower() != ".txt":
        return None
    images = (Path(before + "/", "images", after).with_suffix(case) for s in IMAGES for case in (s, s.upper()))
    return next((image for image in images if image.is_file()), None)


def _size(path: Path) -> tuple[int, int]:
    try:
        with opened(path) as image:
            width, height = image.size
            return (height, width) if image.getexif().get(274) in _TURNED else (width, height)
    except MalformedError as error:
        raise InputError(path, error.cause, error.remedy) from None


def in_pixels(pred: Geometry, gt: Geometry, canvas: tuple[int, int] | None) -> tuple[Geometry, Geometry]:
    """Labels that lack their image take the size given, or else the other side's."""
    sizes = list(dict.fromkeys(size for size in (pred.canvas, gt.canvas, canvas) if size not in (None, _UNKNOWN)))
    if len(sizes) > 1:
        cause = "the two sides, or --image-size, give different sizes: " + " and ".join(f"{w} x {h}" for w, h in sizes)
        raise InputError(pred.path or "pred", cause, "Resize the prediction to the ground truth's image.")

    def scaled(geometry: Geometry, name: str) -> Geometry:
        if geometry.canvas != _UNKNOWN:
            return geometry
        if not sizes:
            cause = "is a YOLO label, in shares of an image whose size is unknown"
            raise InputError(geometry.path or name, cause, "Pass --image-size WIDTHxHEIGHT.")
        return replace(geometry, points=geometry.points * sizes[0], canvas=sizes[0])

    return scaled(pred, "pred"), scaled(gt, "gt")

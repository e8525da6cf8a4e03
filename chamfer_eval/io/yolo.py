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
_LINE = re.compile(r"[ \t]*\d+(?:\.0*)?(?:[ \t]+[-+.\de]+){4,}[ \t]*")
_TURNED = 5, 6, 7, 8  # EXIF orientations that swap the width and the height


def could_be_yolo(text: str) -> bool:
    return bool(_LINE.fullmatch(text.lstrip()[:1_000_000].partition("\n")[0]))


def is_plainly_yolo(text: str) -> bool:
    """A few lines of shares, each wider than a table of points usually is."""
    if not could_be_yolo(text) or text.count("\n") > 1000:
        return False
    rows = [line.split() for line in text.splitlines() if line.strip()]
    are_shares = all(re.fullmatch(r"0|1|0\.\d+|1\.0+|\S+e-\d+", word) for row in rows for word in row[1:-1])
    return are_shares and len(rows[0]) > 8 and "." in text and (len(rows) < 20 or len(set(map(len, rows))) > 1)


def read_yolo(text: str, path: Path) -> Stored:
    """A line may end in a confidence, a track's number, or both."""
    rows = parse_rows(text)
    if rows.widths.max() < 7:
        raise MalformedError("is a YOLO label of boxes, not of polygons", "Give the labels of a segmentation model.")
    lasts = rows.values[rows.starts + rows.widths - 1]
    is_tracked = bool((lasts % 1 == 0).all() and lasts.max() > 1)
    sizes = (rows.widths - 1 - is_tracked) // 2
    polygons = [
        rows.values[at + 1 : at + 1 + 2 * size].reshape(-1, 2) for at, size in zip(rows.starts, sizes, strict=True)
    ]
    if sizes.min() < 3 or np.ptp(rows.widths % 2):
        raise MalformedError("is a YOLO label with a line that is not a class and three or more points; it may be cut")
    if max(np.abs(polygon - 0.5).max() for polygon in polygons) > 1:
        raise MalformedError(
            "is like a YOLO label, but its points are not from 0 to 1", "Divide them by the image's size."
        )
    canvas = _size(image) if (image := image_of(path)) else _UNKNOWN
    stored = from_polygons([polygon * canvas for polygon in polygons], canvas)
    if len(rows) == 1 and lasts[0] == 1 and rows.widths[0] % 2:
        return replace(stored, warnings=("its last two numbers are read as a vertex, not as a confidence and a track",))
    return stored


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

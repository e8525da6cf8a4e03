"""Both sides of a run, read as the kind of input that its profile expects."""

from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.geometry import Geometry
from chamfer_eval.io.checks import Numbers, Stored, checked
from chamfer_eval.io.guards import reading
from chamfer_eval.io.images import brightness, from_pixels
from chamfer_eval.io.npy import from_array, open_npy
from chamfer_eval.io.objects import Source, as_array, as_geometry, naming, require_same_dimensions
from chamfer_eval.io.outlines import EMPTY, from_polygons
from chamfer_eval.io.pointmaps import read_point_maps
from chamfer_eval.io.text import read_text
from chamfer_eval.io.yolo import could_be_yolo, in_pixels, read_yolo

Inputs = Literal["shapes", "outlines", "point-maps"]


def read_pair(
    pred: Source, gt: Source, inputs: Inputs, *, normals: bool, canvas: tuple[int, int] | None, mask: Source | None
) -> tuple[Geometry, Geometry]:
    if inputs == "point-maps":
        return read_point_maps(pred, gt, mask)
    first, second = (
        _outline(source, name) if inputs == "outlines" else as_geometry(source, name, normals=normals)
        for source, name in ((pred, "pred"), (gt, "gt"))
    )
    require_same_dimensions(first, second, ("pred", "gt"))
    return in_pixels(first, second, canvas)


def _outline(source: Source, name: str) -> Geometry:
    """Knowing that it is one settles what an array or a text file holds."""
    if isinstance(source, str | PathLike):
        path, suffix = Path(source), Path(source).suffix.lower()
        with naming(path):
            if suffix == ".txt" and path.is_file() and not path.stat().st_size:
                raise MalformedError("is a label with no polygon", EMPTY)
        with reading(path):
            if suffix == ".npy":
                return checked(_from_array(open_npy(path)), str(path), normals=False)
            if suffix == ".txt" and could_be_yolo(text := read_text(path)):
                return checked(read_yolo(text, path), str(path), normals=False)
    elif isinstance(source, tuple | list) or hasattr(source, "shape"):
        with naming(name):
            if isinstance(source, tuple | list) and all(as_array(part).shape[1:] in ((2,), (1, 2)) for part in source):
                return checked(from_polygons([as_array(part).reshape(-1, 2) for part in source]), None, normals=False)
            return checked(_from_array(as_array(source)), None, normals=False)
    return as_geometry(source, name)


def _from_array(array: Numbers) -> Stored:
    """Points have two columns, or by mistake three. Anything wider is an image."""
    table = np.squeeze(array) if array.ndim > 2 else array
    if table.dtype.kind in "bfiu" and table.size:
        if table.ndim == 3 and table.shape[2] in (3, 4):
            return from_pixels(brightness(table))
        if table.ndim == 2 and (table.dtype == bool or min(table.shape) > 3):
            return from_pixels(table)
    return from_array(table)

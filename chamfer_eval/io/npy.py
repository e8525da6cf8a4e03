"""NumPy arrays, on disk or in memory."""

from dataclasses import replace
from pathlib import Path
from tokenize import TokenError

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.io.checks import Numbers, Stored

PICKLED = "holds a pickled object, which is unsafe to load", "Save the (N, 3) array alone."

_MAX_COLUMNS = 12
_DAMAGE = ValueError, TypeError, OverflowError, SyntaxError, TokenError  # what NumPy raises for a bad header


def read_npy(path: Path) -> Stored:
    return from_array(open_npy(path))


def open_npy(path: Path) -> Numbers:
    try:
        array = np.lib.format.open_memmap(path, mode="r")  # checks the size first, and never unpickles
    except _DAMAGE as error:
        if "Python objects" in str(error):
            raise MalformedError(*PICKLED) from None
        raise MalformedError(f"is truncated, or not an NPY file ({error})") from None
    if array.offset + array.nbytes < path.stat().st_size:
        raise MalformedError("has more data than its header declares", "Save one array to the file.")
    return np.asarray(array)


def from_array(array: Numbers) -> Stored:
    """Points from the first columns, and normals from the next three if those have unit length."""
    if {"x", "y", "z"} <= set(fields := array.dtype.names or ()):
        names = [name for name in ("x", "y", "z", "nx", "ny", "nz") if name in fields]
        if all(array.dtype[name].kind in "fiu" for name in names):
            array = np.stack([array[name] for name in names], axis=-1)
    if array.dtype.kind not in "fiu":
        raise MalformedError(
            f"holds values of type {array.dtype}, not numbers",
            "Give an (N, 3) array of floats; or, for a mask, use --profile contour.",
        )
    table = array[0] if array.ndim == 3 and len(array) == 1 else array
    if table.shape == (0,):
        table = table.reshape(0, 3)
    if table.ndim != 2 or not 2 <= table.shape[1] <= (_MAX_COLUMNS if len(table) > 3 else 3):
        remedy = (
            "Transpose it."
            if table.ndim == 2 and len(table) in (2, 3)
            else "Give one cloud, with a point to a row."
            + " For point maps, use --profile pointmap." * (array.ndim > 2)
        )
        raise MalformedError(f"has shape {array.shape}, not (N, 3) or (N, 2)", remedy)
    extra = table[:, 3:6]
    with np.errstate(all="ignore"):
        is_normal = extra.shape[1] == 3 and np.allclose(
            np.linalg.norm(extra[:1000].astype(float), axis=1), 1, atol=0.01
        )
    return Stored(table[:, :3], normals=extra if is_normal else None)


def from_arrays(points: Numbers, faces: Numbers | None, normals: Numbers | None = None) -> Stored:
    stored = from_array(points)
    if normals is not None and normals.dtype.kind == "f" and normals.shape == (len(stored.points), 3):
        stored = replace(stored, normals=normals)
    if faces is None or not faces.size:
        return stored
    if faces.dtype.names == ("v1", "v2", "v3"):  # as pyntcloud saves them
        faces = np.stack([faces[name] for name in faces.dtype.names], axis=-1)
    corners = faces[0] if faces.ndim == 3 and len(faces) == 1 else faces
    if corners.ndim != 2 or corners.dtype.kind not in "fiu" or (len(corners) == 3 and corners.shape[1] > _MAX_COLUMNS):
        raise MalformedError(f"has faces of shape {faces.shape} and type {faces.dtype}", "Give (F, 3) integers.")
    return replace(stored, corners=corners)

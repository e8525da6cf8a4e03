"""NumPy arrays, on disk or in memory."""

import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.io.checks import Numbers, Stored

_MAX_COLUMNS = 12
_DAMAGE = ValueError, TypeError, OverflowError, SyntaxError, TokenError  # what NumPy raises for a bad header


def read_npy(path: Path) -> Stored:
    return from_array(open_npy(path))


def open_npz(path: Path) -> dict[str, Numbers]:
    """The archive's arrays, less any that are pickled."""
    arrays = {}
    try:
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                with archive.open(entry) as file:
                    if entry.filename.endswith(".npy") and b"'|O'" not in file.read(256).partition(b"}")[0]:
                        file.seek(0)
                        arrays[entry.filename.removesuffix(".npy")] = np.lib.format.read_array(file, allow_pickle=False)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        RuntimeError,
        MemoryError,
        *_DAMAGE,
    ) as error:
        raise MalformedError(f"is truncated, or not an NPZ file ({error})") from None
    return arrays


def open_npy(path: Path) -> Numbers:
    try:
        array = np.lib.format.open_memmap(path, mode="r")  # checks the size first, and never unpickles
    except _DAMAGE as error:
        if "Python objects" in str(error):
            raise MalformedError(
                "holds a pickled object, which is unsafe to load", "Save the (N, 3) array alone."
            ) from None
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
        raise MalformedError(f"holds values of type {array.dtype}, not numbers", "Give an (N, 3) array of floats.")
    table = array[0] if array.ndim == 3 and len(array) == 1 else array
    if table.shape == (0,):
        table = table.reshape(0, 3)
    if table.ndim != 2 or not 2 <= table.shape[1] <= (_MAX_COLUMNS if len(table) > 3 else 3):
        remedy = (
            "Transpose it." if table.ndim == 2 and len(table) in (2, 3) else "Give one cloud, with a point to a row."
        )
        raise MalformedError(f"has shape {array.shape}, not (N, 3) or (N, 2)", remedy)
    extra = table[:, 3:6]
    is_normal = extra.shape[1] == 3 and np.allclose(np.hypot.reduce(extra[:1000].astype(float), axis=1), 1, atol=0.01)
    return Stored(table[:, :3], normals=extra if is_normal else None)

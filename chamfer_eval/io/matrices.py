"""A 4x4 transform from text, JSON, NPY or the `cameras.npz` of a preprocessed scan."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from chamfer_eval.arrays import Floats
from chamfer_eval.errors import MalformedError
from chamfer_eval.io.guards import reading
from chamfer_eval.io.npy import open_npy
from chamfer_eval.io.npz import Archive
from chamfer_eval.io.text import parse_rows, read_text

_KEYS = "scale_mat_0", "transform", "transformation", "matrix", "arr_0"
_REMEDY = "Give a 4x4 matrix, row by row, whose last row is 0 0 0 1."


def read_matrix(path: Path) -> Floats:
    with reading(path):
        match path.suffix.lower():
            case ".npy":
                return as_matrix(open_npy(path))
            case ".npz":
                archive = Archive(path)
                return as_matrix(_denormalising(archive) if {"offset", "scale"} <= set(archive) else _entry(archive))
            case ".json":
                content = read_json(path)
                return as_matrix(_entry(content) if isinstance(content, dict) else content)
        text = re.sub(r"#.*", "", read_text(path))
        return as_matrix(parse_rows(re.sub(r"[][,;]", " ", text)).values)


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise MalformedError(f"is not valid JSON: {error}", "Correct it, or download it again.") from None


def as_matrix(values: Any) -> Floats:
    try:
        numbers = np.array(values, float)
    except (ValueError, TypeError, OverflowError):
        raise MalformedError("is not a table of numbers", _REMEDY) from None
    if numbers.shape not in ((4, 4), (3, 4), (16,), (12,)):
        raise MalformedError(f"holds {' x '.join(map(str, numbers.shape)) or 'no'} numbers, not 4 x 4", _REMEDY)
    matrix = np.eye(4)
    matrix[: numbers.size // 4] = numbers.reshape(-1, 4)
    if not (np.abs(matrix) < 1e30).all():
        raise MalformedError("holds a number that is not finite, or is past 1e30", _REMEDY)
    if not np.allclose(matrix[3], [0, 0, 0, 1], atol=1e-6):
        transposed = np.allclose(matrix[:, 3], [0, 0, 0, 1], atol=1e-6)
        raise MalformedError(
            "does not end in the row 0 0 0 1", "It looks transposed; transpose it." if transposed else _REMEDY
        )
    if np.linalg.matrix_rank(matrix[:3, :3]) < 3:
        raise MalformedError("is singular: it would flatten the prediction", _REMEDY)
    matrix[3] = 0, 0, 0, 1
    return matrix


def _denormalising(archive: Archive) -> Floats:
    """DeepSDF's normalisation parameters: p / scale - offset."""
    offset, scale = archive["offset"].ravel(), archive["scale"].ravel()
    if (
        (len(offset), len(scale)) != (3, 1)
        or {offset.dtype.kind, scale.dtype.kind} - set("fiu")
        or not scale[0] > 1e-30
    ):
        raise MalformedError("does not hold three numbers as `offset` and a positive one as `scale`")
    return np.column_stack([np.eye(3) / float(scale[0]), -offset.astype(float)])


def _entry(content: Mapping[str, Any]) -> Any:
    found = [key for key in _KEYS if key in content] or list(content)
    if len(found) != 1:
        raise MalformedError(f"does not have exactly one of the keys {', '.join(_KEYS)}", _REMEDY)
    return content[found[0]]

"""The sparse points of a COLMAP model. Each begins with an id, and ends with a track of any length."""

import re
import struct
from pathlib import Path

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.io.checks import Stored, require_count, require_within_limit
from chamfer_eval.io.text import parse_rows

_TRACK_LENGTH_AT, _RECORD, _OBSERVATION = 43, 51, 8  # bytes


def is_colmap_points(path: Path, text: str) -> bool:
    return text.startswith("# 3D point list") or path.name.lower() == "points3d.txt"


def read_colmap_points(text: str) -> Stored:
    rows = parse_rows(re.sub(r"#.*", "", text), text)
    if (wrong := (rows.widths < 8) | (rows.widths % 2 == 1)).any():
        raise MalformedError(
            f"point {wrong.argmax() + 1:,} is not an id, x y z, r g b, an error and a track; it may be cut"
        )
    if declared := re.search(r"# Number of points: ([0-9]{1,18})", text[:1000]):
        require_count(int(declared[1]), len(rows), "points")
    return Stored(rows.columns(4, "point")[:, 1:])


def read_colmap_binary(path: Path) -> Stored:
    if "points3d" not in path.name.lower():
        raise MalformedError(
            "is not COLMAP's points3D.bin, and raw numbers have no known layout", "Save it as NPY or PLY."
        )
    data, starts, offset = path.read_bytes(), [], 8
    declared, track_length = int.from_bytes(data[:8], "little"), struct.Struct("<Q").unpack_from
    require_within_limit(declared)
    while offset + _RECORD <= len(data):
        starts.append(offset)
        offset += _RECORD + _OBSERVATION * track_length(data, offset + _TRACK_LENGTH_AT)[0]
    require_count(declared, len(starts), "points")
    if offset != len(data):
        raise MalformedError("does not end where its last point does; it may be truncated")
    at_every_byte = np.ndarray(len(data) - 7, "<f8", data, strides=1)
    return Stored([at_every_byte[np.array(starts, int) + 8 * axis] for axis in (1, 2, 3)])

"""Cameras, from a Tanks and Temples `.log`, Replica's `traj.txt`, an array of poses, or a COLMAP model."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from chamfer_eval.arrays import Floats
from chamfer_eval.errors import InputError, MalformedError
from chamfer_eval.io.guards import reading
from chamfer_eval.io.npy import open_npy
from chamfer_eval.io.text import parse_rows, read_text
from chamfer_eval.paths import natural

_COLMAP_FILES = "images.bin", "images.txt"


def trajectory_file(path: Path) -> Path:
    """A COLMAP model may be given by its folder, or by its project's."""
    if not path.is_dir():
        return path
    for candidate in (path / below / name for below in ("", "0", "sparse", "sparse/0") for name in _COLMAP_FILES):
        if candidate.is_file():
            return candidate
    raise InputError(
        path, "holds no COLMAP model (images.bin or images.txt)", "Give the model's folder, a .log or an .npy."
    )


def read_centres(path: Path, expected: int = 0) -> Floats:
    """One row per image. If a COLMAP model has fewer than `expected`, those that it lacks are NaN."""
    with reading(path):
        if path.name.lower() in _COLMAP_FILES:
            return _by_name(
                dict(_colmap_binary(path) if path.suffix.lower() == ".bin" else _colmap_text(path)), expected
            )
        if path.suffix.lower() == ".npy":
            poses = open_npy(path)
            if poses.dtype.kind not in "fiu" or poses.shape[1:] not in ((4, 4), (3, 4), (3,)):
                raise MalformedError(f"has shape {poses.shape}", "Give camera-to-world matrices, as (N, 4, 4).")
            return np.array(poses if poses.ndim == 2 else poses[:, :3, 3], float)
        rows = parse_rows(read_text(path))
        if not len(rows) or len(rows) % 5 or (rows.widths.reshape(-1, 5) != [3, 4, 4, 4, 4]).any():
            cause = "is cut, or not a trajectory: each camera takes a line of three integers, then a 4x4 matrix"
            raise MalformedError(cause, "Give a .log, an .npy of camera-to-world matrices, or a COLMAP model.")
        return rows.values.reshape(-1, 19)[:, [6, 10, 14]]


def read_poses(path: Path) -> Floats:
    """(k, 4, 4) matrices from camera to world."""
    with reading(path):
        if path.suffix.lower() == ".npy":
            values = open_npy(path)
        else:
            rows = parse_rows(re.sub(r"#.*|[,;]", " ", read_text(path)))
            values = rows.values if set(rows.widths) <= {4, 16} else np.empty(0)
        if values.size and values.size % 16 == 0 and values.dtype.kind in "fiu" and np.isfinite(values).all():
            poses = np.array(values, float).reshape(-1, 4, 4)
            turns = poses[:, :3, :3]
            if np.allclose(poses[:, 3], [0, 0, 0, 1]) and np.allclose(
                turns @ turns.transpose(0, 2, 1), np.eye(3), atol=0.01
            ):
                return poses
        remedy = "Give a camera-to-world matrix on each line, as 16 numbers row by row, or an (N, 4, 4) .npy."
        raise MalformedError("is cut, or not a list of rigid poses", remedy)


def _by_name(poses: dict[str, Floats], expected: int) -> Floats:
    from scipy.spatial.transform import Rotation

    names = sorted(poses, key=natural)
    table = np.array([poses[name] for name in names]).reshape(-1, 7)
    if not len(table) or not np.isfinite(table).all() or not (np.abs(table[:, :4]).max(axis=1) > 0.1).all():
        raise MalformedError("holds no images, or a pose that is not valid")
    centres: Floats = -Rotation.from_quat(table[:, [1, 2, 3, 0]]).inv().apply(table[:, 4:])
    if len(names) >= expected:
        return centres
    numbers = [int(found[1]) if (found := re.search(r"(\d{1,9})\.\w+$", name)) else -1 for name in names]
    rows = np.array(numbers) - (0 not in numbers)
    if len(set(numbers)) < len(names) or rows.min() < 0 or rows.max() >= expected:
        cause = f"has {len(names)} images where the scene has {expected}, and their names do not tell which are missing"
        raise MalformedError(cause, "Check the scene, or number the images as the benchmark does: 000001.jpg and on.")
    whole = np.full((expected, 3), np.nan)
    whole[rows] = centres
    return whole


def _colmap_text(path: Path) -> Iterator[tuple[str, Floats]]:
    """Each image has two lines; the second, of its keypoints, may be blank."""
    text = read_text(path)
    lines = (line for line in text.splitlines() if not line.startswith("#"))
    for line in filter(str.strip, lines):
        words = line.split(maxsplit=9)
        if len(words) < 10:
            raise MalformedError(f"has a line that is not an image's: {line[:60]!r}")
        yield words[9].strip(), parse_rows(" ".join(words[1:8]), text).values
        next(lines, None)


def _colmap_binary(path: Path) -> Iterator[tuple[str, Floats]]:
    data, offset = path.read_bytes(), 8
    try:
        for _ in range(struct.unpack_from("<Q", data)[0]):
            pose, name_end = struct.unpack_from("<7d", data, offset + 4), data.index(0, offset + 64)
            yield data[offset + 64 : name_end].decode(errors="replace"), np.array(pose)
            offset = name_end + 9 + 24 * struct.unpack_from("<Q", data, name_end + 1)[0]
    except (struct.error, ValueError, OverflowError):
        offset = -1
    if offset != len(data):
        raise MalformedError("is cut, or not a COLMAP images.bin")

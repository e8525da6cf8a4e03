"""Files of several placed parts, as one geometry."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chamfer_eval.arrays import Floats
from chamfer_eval.errors import MalformedError
from chamfer_eval.geometry import MAX_FACES, transform_points
from chamfer_eval.io.checks import Numbers, Stored, checked_indices, require_within_limit
from chamfer_eval.io.libraries import library


class Part(NamedTuple):
    vertices: Numbers
    faces: Numbers | None
    matrix: Floats


def joined(parts: Sequence[Part]) -> Stored:
    """The parts with faces if there are any, or else the clouds."""
    meshes = [part for part in parts if part.faces is not None and len(part.faces)]
    warnings = ("its loose points are left out, since it also has faces",) if 0 < len(meshes) < len(parts) else ()
    parts = meshes or parts
    require_within_limit(sum(len(part.vertices) for part in parts))
    require_within_limit(sum(len(part.faces) for part in meshes if part.faces is not None), "faces", MAX_FACES)
    if any(np.shape(part.vertices)[1:] != (3,) or not np.isfinite(part.matrix).all() for part in parts):
        raise MalformedError("has a part whose positions or transform are not valid")

    points, faces, offset = [np.empty((0, 3))] * (not parts), [], 0
    for vertices, corners, matrix in parts:
        with np.errstate(all="ignore"):
            points.append(
                vertices if np.array_equal(matrix, np.eye(4)) else transform_points(vertices.astype(float), matrix)
            )
        if meshes and corners is not None:
            corners = corners if len(parts) == 1 else checked_indices(corners, len(vertices)) + offset
            faces.append(corners[:, ::-1] if np.linalg.det(matrix) < 0 else corners)  # a mirror image still faces out
        offset += len(vertices)
    return Stored(_stacked(points), _stacked(faces) if faces else None, warnings=warnings)


def _stacked(arrays: list[Numbers]) -> Numbers:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def read_scene(path: Path) -> Stored:
    """The formats that trimesh reads with no help."""
    with library(path.suffix[1:].upper(), "meshes"):
        import trimesh

        scene = trimesh.load_scene(path, process=False, ignore_broken=False)
        placed = (scene.graph[node] for node in scene.graph.nodes_geometry)
        shapes = [(scene.geometry[name], matrix) for matrix, name in placed]
        return joined(
            [Part(np.asarray(shape.vertices), getattr(shape, "faces", None), matrix) for shape, matrix in shapes]
        )

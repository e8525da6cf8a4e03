"""Whatever a Python caller passes, to `Geometry`. Other libraries are recognised by their attributes, not imported."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from chamfer_eval.errors import InputError, MalformedError
from chamfer_eval.geometry import Geometry
from chamfer_eval.io.checks import Numbers, Stored, checked
from chamfer_eval.io.files import load
from chamfer_eval.io.npy import from_array, from_arrays

Source: TypeAlias = Any
"""A path, an (N, 3) or (N, 2) array or tensor, `(vertices, faces)`, a `Geometry`, or a trimesh or Open3D object."""


def path_of(source: Source) -> Path | None:
    path = source.path if isinstance(source, Geometry) else source
    return Path(path) if isinstance(path, str | PathLike) else None


def as_geometry(source: Source, name: str, *, normals: bool = False) -> Geometry:
    """`name` stands for an object that has no path, in errors."""
    if isinstance(source, str | PathLike):
        return load(source, normals=normals)
    with naming(name):
        if isinstance(source, Geometry):  # kernels trust their input, and this may have been edited by hand
            stored = _mesh(source.points, source.faces, source.normals)
            stored = replace(
                stored,
                warnings=source.warnings,
                segments=source.segments,
                canvas=source.canvas,
                scanners=source.scanners,
            )
            geometry = checked(stored, source.path, normals=normals)
            return (
                geometry if len(geometry.dropped) else replace(geometry, dropped=np.asarray(source.dropped, np.int32))
            )
        return checked(_unpack(source), None, normals=normals)


@contextmanager
def naming(name: str | Path) -> Iterator[None]:
    """As `reading`, for what is in memory."""
    try:
        yield
    except MalformedError as error:
        remedy = error.remedy.replace(MalformedError.REMEDY, "Check how it was made.")
        raise InputError(name, error.cause, remedy) from None


def _unpack(source: Source) -> Stored:
    if hasattr(source, "to_legacy"):  # Open3D's tensor geometry
        source = source.to_legacy()
    if hasattr(source, "to_geometry"):  # trimesh's Scene
        source = source.to_geometry()
    if hasattr(source, "vertices"):
        return _mesh(source.vertices, source.faces if hasattr(source, "faces") else getattr(source, "triangles", None))
    if hasattr(source, "points"):
        return from_arrays(as_array(source.points), None, as_array(getattr(source, "normals", ())))
    if isinstance(source, tuple | list) and len(source) == 2 and as_array(source[0]).ndim > 1:
        return _mesh(*source)
    return from_array(as_array(source))


def _mesh(vertices: Source, faces: Source, normals: Source = None) -> Stored:
    return from_arrays(as_array(vertices), *(None if part is None else as_array(part) for part in (faces, normals)))


def as_array(source: Source) -> Numbers:
    if hasattr(source, "detach"):  # a PyTorch tensor; NumPy lacks some of its float types
        source = source.detach().cpu()
        source = source.float() if source.is_floating_point() and source.element_size() < 4 else source
    if isinstance(source, np.ma.MaskedArray) and source.mask.any():
        return np.where(source.mask, np.nan, source.data)
    try:
        return np.asarray(source)
    except (ValueError, TypeError) as error:
        raise MalformedError(f"is not an array ({error})", "Give an (N, 3) array, or (vertices, faces).") from None


def require_same_dimensions(first: Geometry, second: Geometry, names: Sequence[str]) -> None:
    ours, theirs = first.points.shape[1], second.points.shape[1]
    if ours != theirs:
        cause = f"has {ours}D points, but {second.path or names[1]} has {theirs}D points"
        raise InputError(first.path or names[0], cause, "Give both with two coordinates, or both with three.")

"""Polygon File Format: text or binary, clouds or meshes."""

import mmap
from pathlib import Path

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.io.checks import Numbers, Stored
from chamfer_eval.io.ply_body import Column, Table, binary_tables, text_tables
from chamfer_eval.io.ply_header import parse_header
from chamfer_eval.io.polygons import unstrip
from chamfer_eval.io.text import parse_rows, read_text

_SPLATS = "holds Gaussian splats, whose centres are scored; they are not samples of a surface"


def read_ply(path: Path) -> Stored:
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)  # lives as long as the arrays that view it
    header = parse_header(data)
    if header.binary:
        tables = binary_tables(header, data)
    else:
        whole = read_text(path)
        tables = text_tables(header, parse_rows(whole.split("\n", len(data[: header.size].splitlines()))[-1], whole))

    vertices = tables.get("vertex")
    if vertices is None:
        return Stored(np.empty((0, 3)))
    if "packed_position" in vertices:
        raise MalformedError("holds compressed splats, with no x, y and z", "Export it as an uncompressed PLY.")
    points = _scalars(vertices, "x", "y", "z") or _scalars(vertices, "x", "y")
    if points is None:
        raise MalformedError(f"has no vertex properties x, y and z, only: {', '.join(vertices)[:200]}")
    corners, sizes = _faces(tables)
    warnings = (_SPLATS,) if {"opacity", "scale_0", "rot_0"} <= vertices.keys() else ()
    return Stored(points, corners, sizes, _scalars(vertices, "nx", "ny", "nz"), warnings)


def _scalars(table: Table, *names: str) -> list[Numbers] | None:
    if not all(name in table for name in names):
        return None
    if any(table[name].values.ndim > 1 or table[name].sizes is not None for name in names):
        raise MalformedError(f"declares one of {', '.join(names)} as a list")
    return [table[name].values for name in names]


def _faces(tables: dict[str, Table]) -> Column:
    faces, strips = _corner_lists(tables, "face"), _corner_lists(tables, "tristrips")
    if not strips.values.size:
        return faces
    if faces.values.size:
        raise MalformedError("has both faces and triangle strips", "Export it with faces alone.")
    sizes = np.full(len(strips.values), strips.values.shape[1]) if strips.sizes is None else strips.sizes
    return Column(unstrip(strips.values.ravel().astype(np.float64), sizes))


def _corner_lists(tables: dict[str, Table], element: str) -> Column:
    table = tables.get(element, {})
    if not any(len(column.values) for column in table.values()):
        return Column(np.empty(0))
    column = table.get("vertex_indices") or table.get("vertex_index")
    if column is None or (column.sizes is None and column.values.ndim == 1):
        raise MalformedError(f"has a {element} element without a list named vertex_indices")
    return column

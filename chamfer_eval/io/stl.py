"""STL: a soup of triangles, each with three vertices of its own."""

import re
from itertools import count
from pathlib import Path

import numpy as np

from chamfer_eval.arrays import Floats
from chamfer_eval.errors import MalformedError
from chamfer_eval.io.checks import Stored, require_count, require_within_limit
from chamfer_eval.io.libraries import library
from chamfer_eval.io.text import line_spans, parse_rows, read_text

_HEADER, _FACET = 84, 50  # bytes


def read_stl(path: Path) -> Stored:
    with path.open("rb") as file:
        start = file.read(1024)
    declared, (present, rest) = (
        int.from_bytes(start[80:_HEADER], "little"),
        divmod(path.stat().st_size - _HEADER, _FACET),
    )
    if (
        (present, rest) != (declared, 0) and b"solid" in start.lower() and b"\0" not in start
    ):  # binary may say "solid" too
        return _from_text(read_text(path))

    require_count(declared, max(present, 0), "facets")  # trimesh would pass such a file as empty
    require_within_limit(3 * declared)
    with library("STL", "meshes"), path.open("rb") as file:
        from trimesh.exchange.stl import load_stl_binary

        solid = load_stl_binary(file)
    return Stored(solid.get("vertices", np.empty((0, 3))), solid.get("faces"))


def _from_text(text: str) -> Stored:
    if not re.search(r"endsolid[^\n]*\s*$", text[-4096:].lower()):
        raise MalformedError("is truncated: it does not end with endsolid")
    facets, blocks = zip(*(_vertices(text[span].lower(), text) for span in line_spans(text, 1 << 22)), strict=True)
    points = np.concatenate(blocks)
    require_count(3 * sum(facets), len(points), "corners of facets")
    return Stored(points, np.arange(len(points), dtype=np.int32).reshape(-1, 3))


def _vertices(lines: str, whole: str) -> tuple[int, Floats]:
    """Several times faster than trimesh, since a vertex recurs in each of its facets but is parsed once."""
    written = re.findall(r"vertex[ \t]++(?=[-+.0-9]|nan|inf)([^\n]++)", lines)
    distinct: dict[str, int] = {}
    firsts = np.fromiter(map(distinct.setdefault, written, count()), np.intp, len(written))
    rows = (np.cumsum(firsts == np.arange(len(written))) - 1)[firsts]
    return lines.count("endloop"), parse_rows("\n".join(distinct), whole).columns(3, "distinct vertex").take(
        rows, axis=0
    )

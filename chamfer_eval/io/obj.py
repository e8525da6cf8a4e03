"""Wavefront OBJ: its `v` and `f` statements. Texture and normal indices never split a vertex."""

import re
from pathlib import Path

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.io.checks import Stored
from chamfer_eval.io.text import Rows, parse_rows, read_text


def read_obj(path: Path) -> Stored:
    whole = read_text(path)
    text = re.sub(r"\n[ \t]+", "\n", "\n" + whole.lower().replace("\\\n", " "))
    vertices, faces = _statements("v", text, whole), _statements("f", text, whole)
    _check_ending(text, has_faces=len(faces) > 0)
    corners = faces.values
    if (corners == 0).any():
        raise MalformedError("has a face index of 0, but OBJ counts vertices from 1")
    if (corners < 0).any():  # these count back from the face's own line
        is_vertex = np.array(re.findall(_statement("([vf])"), text)) == "v"
        corners = np.where(
            corners < 0, corners + np.repeat(np.cumsum(is_vertex)[~is_vertex], faces.widths) + 1, corners
        )
    return Stored(vertices.columns(3, "vertex"), corners - 1, faces.widths)


def _check_ending(text: str, *, has_faces: bool) -> None:
    """OBJ has no counts, so only what is left unfinished can show a cut."""
    keyword, *words = text.rpartition("\n")[2].partition("#")[0].split() or [""]
    forms = {re.sub(r"[^/]+", "1", word) for word in words}
    if (keyword == "f" and len(forms) > 1) or len(words) < {"vn": 3, "vt": 2}.get(keyword, 0):
        raise MalformedError("is cut: it ends in the middle of a line")
    if not has_faces and re.search(_statement("vt"), text) and not re.search(_statement("p"), text):
        raise MalformedError("is cut: it has texture coordinates, but no faces")


def _statement(keyword: str) -> str:
    return rf"\n{keyword}(?![^ \t\n])"


def _statements(keyword: str, text: str, whole: str) -> Rows:
    line = _statement(keyword) + r"[^\n]*+"
    lines = "".join(re.findall(f"{line}(?:{line})*+", text)).replace(f"\n{keyword}", "\n")  # a run of lines at a time
    for mark, rest in (("#", ".*"), ("/", r"\S*")):
        lines = re.sub(mark + rest, "", lines) if mark in lines else lines
    rows = parse_rows(lines, whole)
    if len(rows) < lines.count("\n"):
        raise MalformedError(f"has a {keyword!r} line with no numbers; it may be cut")
    return rows

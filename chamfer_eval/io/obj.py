"""Wavefront OBJ: its `v` and `f` statements. Texture and normal indices never split a vertex."""

import re
from pathlib import Path

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.io.checks import Stored
from chamfer_eval.io.text import Rows, parse_rows, read_text


def read_obj(path: Path) -> Stored:
    whole = read_text(path)
    text = "\n" + whole.replace("\\\n", " ")
    vertices, faces = _statements("v", text, whole), _statements("f", text, whole)
    _check_ending(text, has_faces=len(faces) > 0)
    corners = faces.values
    if (corners == 0).any():
        raise MalformedError("has a face index of 0, but OBJ counts vertices from 1")
    if (corners < 0).any():  # these count back from the face's own line
        is_vertex = np.char.lower(re.findall(_statement("([vVfF])"), text)) == "v"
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
    return rf"\n[ \t]*{keyword}(?![^ \t\n])"


def _statements(keyword: str, text: str, whole: str) -> Rows:
    lines = re.findall(_statement(f"[{keyword}{keyword.upper()}]") + r"([^\n#]*)", text)
    rows = parse_rows(re.sub(r"/\S*", "", "\n".join(lines)), whole)
    if len(rows) < len(lines):
        raise MalformedError(f"has a {keyword!r} line with no numbers; it may be cut")
    return rows

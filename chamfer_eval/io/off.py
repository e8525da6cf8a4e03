"""Object File Format, as text, with or without normals and colours."""

import re
from pathlib import Path

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.io.checks import Stored, require_count
from chamfer_eval.io.text import parse_rows, read_text, runs

# ModelNet glues the counts to the keyword.
_HEADER = re.compile(r"\s*(?:ST)?C?(N?)C?OFF\s*(\d{1,18})[ \t]+(\d{1,18})(?:[ \t]+\d+)?[ \t]*(?:\n|$)", re.IGNORECASE)


def read_off(path: Path) -> Stored:
    whole = read_text(path)
    text = re.sub(r"#.*", "", whole)
    header = _HEADER.match(text)
    if header is None:
        raise MalformedError(
            "does not begin with OFF and the counts of its vertices and faces", "Save it as text OFF or PLY."
        )
    vertex_count, face_count = int(header[2]), int(header[3])
    rows = parse_rows(text[header.end() :], whole)
    require_count(vertex_count + face_count, len(rows), "vertices and faces")
    vertices, faces = rows[:vertex_count].columns(6 if header[1] else 3, "vertex"), rows[vertex_count:]
    declared = faces.values[faces.starts]
    if (wrong := ~((declared >= 0) & (declared < faces.widths) & (declared == np.floor(declared)))).any():
        raise MalformedError(f"face {wrong.argmax() + 1:,} lacks the corners that it declares; it may be cut")
    sizes = declared.astype(np.int64)
    return Stored(
        vertices[:, :3], faces.values[runs(faces.starts + 1, sizes)], sizes, vertices[:, 3:] if header[1] else None
    )

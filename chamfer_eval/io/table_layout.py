"""Where a table's data begins, what separates its cells, and which columns are the coordinates."""

import csv
import re
from dataclasses import dataclass

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.io.text import NUMBER

NAME_THEM = "Put a header above the data that names the columns x, y and z."

_AXES = [
    rf"((pos|position|point|coord)[ _.]?)?{axis}([ _]?(coord|coordinate|m|cm|mm))?|points[:_]{number}|{surveyed}"
    for number, (axis, surveyed) in enumerate([("x", "easting"), ("y", "northing"), ("z", "elevation|height")])
]
_NORMALS = [rf"n{axis}|normal[ _]?{axis}" for axis in "xyz"]
_LOOKAHEAD = 1000  # lines


@dataclass(frozen=True)
class Layout:
    first: int  # the first line of data, from 0
    delimiter: str | None  # None is any white space
    width: int
    columns: list[int]  # x, y and z, then any normal
    named: bool  # by a header
    count: int | None  # declared on the line above the data, as in PTS


def find_layout(lines: list[str]) -> Layout:
    clean, delimiter = _first_clean_row(lines[:_LOOKAHEAD])
    rows = [split(line, delimiter) for line in lines[clean : clean + 10]]
    width = len(rows[0])
    # A damaged row above the first clean one must be refused, not taken for a title.
    first = next((n for n in range(clean) if _resembles_data(lines[n], delimiter, width)), clean)
    preamble = [line for line in lines[:first] if line.strip()]
    count = int(preamble.pop()) if preamble and is_count(preamble[-1]) else None
    named = _named_columns(preamble, rows[0], delimiter)
    fullest = max((row for row in rows if len(row) == width), key=lambda row: sum(map(is_number, row)))
    return Layout(first, delimiter, width, named or _leading_columns(preamble, fullest, delimiter), bool(named), count)


def split(line: str, delimiter: str | None) -> list[str]:
    line = re.sub(r"\s#\s.*", "", line).replace("\N{MINUS SIGN}", "-")
    if delimiter is None:
        return [cell.strip('"') for cell in line.split()]
    return [cell.strip() for cell in next(csv.reader([line[:100_000].replace("\0", " ")], delimiter=delimiter), [])]


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell.replace(",", ".")) is not None


def is_count(line: str) -> bool:
    return re.fullmatch(r"\s*[0-9]{1,18}\s*", line, re.ASCII) is not None


def is_comment(line: str) -> bool:
    return re.match(r"\s*(//|%|#(?![A-Z/0]+[!?]|N/A))", line) is not None  # #DIV/0! and #N/A are a spreadsheet's cells


def _first_clean_row(lines: list[str]) -> tuple[int, str | None]:
    for index, line in enumerate(lines):
        numbers = {mark: sum(map(is_number, split(line, mark))) for mark in (";", "|", "\t", None, ",")}
        marks = [mark for mark in ";|" if numbers[mark] > 1]
        if numbers[None] == len(split(line, None)) > 1 and not marks:  # in "1,5 2,5 3,5", commas give numbers too
            return index, None
        mark = marks[0] if marks else max(("\t", ",", None), key=numbers.__getitem__)
        cells = split(line, mark)
        is_title = mark is None and not is_number((cells or [""])[0])
        if numbers[mark] >= min(max(sum(map(bool, cells)), 2), 3) and not (
            is_title or is_comment(line) or _is_pandas(cells)
        ):
            return index, mark
    raise MalformedError("holds no rows of coordinates", "Give a point to a line, as x y z.")


def _resembles_data(line: str, delimiter: str | None, width: int) -> bool:
    cells = split(line, delimiter)
    figures = [bool(re.match(r"\W*\d", cell)) for cell in cells]
    return not (is_comment(line) or _is_pandas(cells)) and sum(figures) > 1 and (len(cells) == width or all(figures))


def _is_pandas(cells: list[str]) -> bool:
    """The header of a frame with numbered columns, saved with its index."""
    return len(cells) > 2 and cells == ["", *map(str, range(len(cells) - 1))]


def _named_columns(preamble: list[str], row: list[str], delimiter: str | None) -> list[int]:
    for line in reversed(preamble):
        if _is_pandas(split(line, delimiter)):
            return list(range(1, min(len(row), 4)))
        line = re.sub(r" ?(\([^()]*\)|\[[^][]*\])", "", line[:10_000].lower().lstrip("#/% "))  # without units
        for names in (split(line, delimiter), re.split(r"[\s,;]+", line.strip())):
            if len(axes := _find(_AXES, names)) < 2:
                continue
            if any(names[len(row) :]) or any(row[len(names) :]):
                cause = f"its header names {len(names)} columns, but its first row has {len(row)}"
                raise MalformedError(cause, "Name every column. If commas are decimal marks, separate by semicolons.")
            normals = _find(_NORMALS, names)
            return axes + normals * (len(axes) == len(normals) == 3)
    return []


def _find(patterns: list[str], names: list[str]) -> list[int]:
    """The column of each pattern in turn, up to the first that has none."""
    columns = []
    for pattern in patterns:
        found = [index for index, name in enumerate(names) if re.fullmatch(pattern, name)]
        found = [index for index in found if len(names[index]) == 1] or found
        if len(found) > 1:
            raise MalformedError(f"its header has two columns for {names[found[0]]!r}", "Rename or remove one of them.")
        if not found:
            break
        columns += found
    return columns


def _leading_columns(preamble: list[str], row: list[str], delimiter: str | None) -> list[int]:
    """The first three numbers, and the next three if they have unit length."""
    numeric = [index for index, cell in enumerate(row) if is_number(cell)]
    titles = [line for line in preamble if not is_comment(line)]
    if len(numeric) > 3 and titles and len(names := split(titles[-1], delimiter)) == len(row) and all(names[1:]):
        raise MalformedError(f"its header does not say which columns are x, y and z: {titles[-1][:80]!r}", NAME_THEM)
    if numeric[:3][-1] - numeric[0] >= len(numeric[:3]):
        raise MalformedError("its first three numbers are not side by side", NAME_THEM)
    extra = [min(abs(float(row[index].replace(",", "."))), 2) for index in numeric[3:6]]
    return numeric[: 6 if len(extra) == 3 and abs(np.linalg.norm(extra) - 1) < 1e-3 else 3]

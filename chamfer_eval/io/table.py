"""Points as rows of text: XYZ, PTS, TXT and CSV, as scanners, scripts and spreadsheets write them."""

import re
from pathlib import Path

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.io.checks import Numbers, Stored, require_count
from chamfer_eval.io.colmap import is_colmap_points, read_colmap_points
from chamfer_eval.io.table_layout import NAME_THEM, Layout, find_layout, is_comment, is_count, is_number, split
from chamfer_eval.io.text import NUMBER, read_text
from chamfer_eval.io.yolo import is_plainly_yolo, read_yolo


def read_table(path: Path) -> Stored:
    text = read_text(path)
    if is_colmap_points(path, text):
        return read_colmap_points(text)
    if path.suffix.lower() == ".txt" and is_plainly_yolo(text):
        return read_yolo(text, path)
    lines = text.split("\n")
    layout = find_layout(lines)
    rows, further = lines[layout.first :], 0
    if _has_decimal_commas(rows, layout):
        rows = [_with_decimal_points(row, layout.delimiter) for row in rows]
    try:
        values = _parse(rows, layout)
    except ValueError:
        values, further = _parse_slowly(rows, layout)
    if layout.count is not None:
        require_count(layout.count + further, len(values[0]), "points")
    if not layout.named:
        _refuse_row_numbers(values, rows[0], layout)
    return Stored(values[:3], normals=values[3:] or None)


def _has_decimal_commas(rows: list[str], layout: Layout) -> bool:
    mark = '"' if layout.delimiter == "," else ","
    some = [split(row, layout.delimiter) for row in rows[:1000] if mark in row and not is_comment(row)]
    cells = [row[column] for row in some for column in layout.columns if column < len(row)]
    commas = [cell for cell in cells if "," in cell]
    grouped = all(re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", cell) for cell in commas)
    if commas and (grouped or any("." in cell for cell in cells)):
        cause = f"the comma in {commas[0][:40]!r} may mark decimals or thousands"
        raise MalformedError(cause, "Export it with decimal points and no thousands separators.")
    return bool(commas)


def _with_decimal_points(row: str, delimiter: str | None) -> str:
    return (
        re.sub(r'"[^"]*"', lambda cell: cell[0].replace(",", "."), row) if delimiter == "," else row.replace(",", ".")
    )


def _parse(rows: list[str], layout: Layout) -> list[Numbers]:
    """Other columns are kept as one character: they need not be numbers, but every row must have them."""
    dtype = np.dtype([(f"c{column}", float if column in layout.columns else "U1") for column in range(layout.width)])
    table = np.loadtxt(rows, dtype, delimiter=layout.delimiter, quotechar='"', comments=None, ndmin=1)
    return [table[f"c{column}"] for column in layout.columns]


def _parse_slowly(rows: list[str], layout: Layout) -> tuple[list[Numbers], int]:
    """Leave out empty rows, and name the first line at fault. Also returns the sum of any further blocks' counts."""
    values, further = [], 0
    for number, row in enumerate(rows, layout.first + 1):
        cells = split(row, layout.delimiter)
        if layout.count is not None and is_count(row):
            further += int(row)
        elif any(cells) and not is_comment(row):
            if len(cells) != layout.width:
                raise MalformedError(f"line {number:,} has {len(cells)} columns, not {layout.width}; it may be cut")
            for cell in (cells[column] for column in layout.columns):
                if not NUMBER.fullmatch(cell):
                    raise MalformedError(
                        f"line {number:,} has {cell[:40]!r} where a number should be", "Mend that line."
                    )
                values.append(float(cell))
    return list(np.reshape(values, (-1, len(layout.columns))).T), further


def _refuse_row_numbers(values: list[Numbers], first_row: str, layout: Layout) -> None:
    """Without a header, an index column or pandas' numbered header would pass for coordinates."""
    cells = split(first_row, layout.delimiter)
    x = values[0]
    whole, rising = (np.floor(x) == x).all(), len(x) > 3 and (x[1:] > x[:-1]).all()
    if sum(map(is_number, cells)) > 3 and whole and rising:
        raise MalformedError("its first column counts the rows, so it may be an id or x", NAME_THEM)
    if layout.delimiter == "," and cells == [str(n) for n in range(len(cells))] and not whole:
        raise MalformedError(f"its first line, {first_row[:40]!r}, may be a point or pandas' column numbers", NAME_THEM)

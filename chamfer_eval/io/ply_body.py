"""The records of a PLY file, as columns. The data must match the header exactly."""

import struct
from collections.abc import Callable
from mmap import mmap
from typing import Any, NamedTuple

import numpy as np

from chamfer_eval.arrays import Counts
from chamfer_eval.errors import MalformedError
from chamfer_eval.io.checks import Numbers
from chamfer_eval.io.ply_header import Element, Header
from chamfer_eval.io.text import Rows, runs


class Column(NamedTuple):
    values: Numbers
    sizes: Counts | None = None  # for lists of unequal length, whose values are then joined


Table = dict[str, Column]


def text_tables(header: Header, rows: Rows) -> dict[str, Table]:
    tables, numbers = {}, rows.values
    for element in header.elements:
        if not element.properties:
            continue
        records, rows = rows[: element.count], rows[element.count :]
        if len(records) < element.count:
            raise _truncated(element, len(records))
        tables[element.name] = _columns(element, records.starts, records.widths, lambda _: (numbers, 1))
    if len(rows):
        raise MalformedError(f"has more data than its header declares: {len(rows):,} extra lines")
    return tables


def binary_tables(header: Header, data: mmap) -> dict[str, Table]:
    def at_every_byte(dtype: np.dtype[Any]) -> tuple[Numbers, int]:
        return np.ndarray(len(data) - dtype.itemsize + 1, dtype, data, strides=1), dtype.itemsize

    tables, offset = {}, header.size
    for element in header.elements:
        if not (element.count and element.properties):
            continue
        if (records := _equal_records(element, data, offset)) is not None:
            tables[element.name] = {p.name: Column(records[f"v{n}"]) for n, p in enumerate(element.properties)}
            offset += records.nbytes
        else:
            edges = _record_edges(element, data, offset, element.count)
            tables[element.name] = _columns(element, edges[:-1], np.diff(edges), at_every_byte)
            offset = int(edges[-1])
    if data[offset : offset + 3] not in (b"", b"\n", b"\r\n"):
        cause = f"has more data than its header declares: {len(data) - offset:,} extra bytes"
        raise MalformedError(cause, "Export it again, or copy it again in binary mode.")
    return tables


def _equal_records(element: Element, data: mmap, offset: int) -> Numbers | None:
    """A view of the records, if each list is as long in all of them as in the first."""
    _record_edges(element, data, offset, 1)
    fields: list[Any] = []
    lengths, place = {}, offset
    for n, prop in enumerate(element.properties):
        shape: tuple[int, ...] = ()
        if prop.length_dtype is not None:
            lengths[f"n{n}"] = length = int(np.frombuffer(data, prop.length_dtype, 1, place)[0])
            fields.append((f"n{n}", prop.length_dtype))
            shape, place = (length,), place + prop.length_dtype.itemsize
        fields.append((f"v{n}", prop.dtype, shape))
        place += prop.dtype.itemsize * (shape[0] if shape else 1)
    present = min((len(data) - offset) // (place - offset), element.count)
    records = np.frombuffer(data, np.dtype(fields), present, offset)
    if any((records[name] != length).any() for name, length in lengths.items()):
        return None
    if present < element.count and not lengths:
        raise _truncated(element, present)
    return records if present == element.count else None


def _record_edges(element: Element, data: mmap, offset: int, count: int) -> Counts:
    """Where each of the first `count` records begins, and the last one ends."""
    layout = [
        (p.dtype.itemsize, None if p.length_dtype is None else _length_reader(p.length_dtype))
        for p in element.properties
    ]
    edges, end = [offset], len(data)
    for done in range(count):
        for size, length in layout:
            if length is None or offset + length.size > end:
                offset += size if length is None else length.size
            else:
                offset += length.size + size * length.unpack_from(data, offset)[0]
        if offset > end:
            raise _truncated(element, done)
        edges.append(offset)
    return np.array(edges)


def _length_reader(dtype: np.dtype[Any]) -> struct.Struct:
    """Unsigned, so that a negative length runs past the end of the file."""
    return struct.Struct((">" if dtype.str[0] == ">" else "<") + {1: "B", 2: "H", 4: "I", 8: "Q"}[dtype.itemsize])


def _columns(
    element: Element, starts: Counts, widths: Counts, view: Callable[[np.dtype[Any]], tuple[Numbers, int]]
) -> Table:
    """Step through all records at once. `view` gives the data as one type, and the places that one value takes."""
    table, cursor, ends = {}, starts, starts + widths

    def require(fits: Numbers) -> None:
        if not fits.all():
            cause = f"{element.name} {fits.argmin() + 1:,} does not hold the values that the header declares"
            raise MalformedError(f"{cause}; it may be truncated")

    for prop in element.properties:
        values, step = view(prop.dtype)
        require(cursor < ends)
        if prop.length_dtype is None:
            table[prop.name], cursor = Column(values[cursor]), cursor + step
            continue
        lengths, skip = view(prop.length_dtype)
        declared = lengths[cursor]
        require((declared >= 0) & (declared <= (ends - cursor - skip) // step) & (declared == np.floor(declared)))
        sizes = declared.astype(np.int64)
        table[prop.name], cursor = Column(values[runs(cursor + skip, sizes, step)], sizes), cursor + skip + sizes * step
    require(cursor == ends)
    return table


def _truncated(element: Element, present: int) -> MalformedError:
    return MalformedError(f"is truncated: it declares {element.count:,} {element.name} records and holds {present:,}")

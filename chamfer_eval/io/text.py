"""Lines of numbers, parsed strictly and in bulk."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from chamfer_eval.arrays import Counts, Floats
from chamfer_eval.errors import MalformedError
from chamfer_eval.threads import parallel_map

NUMBER = re.compile(r"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE | re.ASCII)

_CHUNK = 1 << 20  # characters parsed at once


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


@dataclass(frozen=True)
class Rows:
    """The lines that are not blank: line r holds `values[starts[r] : starts[r] + widths[r]]`."""

    values: Floats
    starts: Counts
    widths: Counts

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, span: slice) -> Self:
        return type(self)(self.values, self.starts[span], self.widths[span])

    def columns(self, count: int, what: str) -> Floats:
        """The first `count` values of each row."""
        if len(self) and self.widths.min() < count:
            row = self.widths.argmin()
            raise MalformedError(f"{what} {row + 1:,} has {self.widths[row]} of its {count} numbers; it may be cut")
        return np.asarray(self.values[self.starts[:, None] + np.arange(count)])


def runs(starts: Counts, lengths: Counts, stride: int = 1) -> Counts:
    """The places of `lengths[r]` items from each `starts[r]` on, joined."""
    if len(lengths) and (lengths == lengths[0]).all():  # as they nearly always are
        return np.ravel(np.add.outer(np.arange(lengths[0]) * stride, starts).T)
    before = np.cumsum(lengths) - lengths
    return np.asarray(np.repeat(starts - before * stride, lengths) + np.arange(lengths.sum()) * stride)


def line_spans(text: str, size: int) -> list[slice]:
    """Whole lines, about `size` characters at a time."""
    cuts = [0]
    while cuts[-1] < len(text):
        cuts.append(text.find("\n", cuts[-1] + size) + 1 or len(text))
    return [slice(*span) for span in pairwise(cuts)]


def parse_rows(text: str, whole: str | None = None) -> Rows:
    """`whole` is the file that `text` was taken from, where an error finds its line number."""
    chunks = parallel_map(lambda span: _parse_chunk(text[span], whole or text), line_spans(text, _CHUNK))
    values, widths = zip((np.empty(0), np.empty(0, np.int64)), *chunks, strict=True)
    width = np.concatenate(widths)
    return Rows(np.concatenate(values, dtype=np.float64), np.cumsum(width) - width, width)


def _parse_chunk(chunk: str, whole: str) -> tuple[NDArray[Any], Counts]:
    """Its numbers, and how many are on each line."""
    codes = np.frombuffer(f" {chunk}\n".encode("ascii", "replace"), np.uint8)
    blank = codes <= ord(" ")
    words = np.flatnonzero(blank[:-1] & ~blank[1:])
    if not len(words):
        return np.empty(0), np.empty(0, np.int64)
    widths = np.diff(np.searchsorted(words, np.flatnonzero(codes == ord("\n"))), prepend=0)
    digits_only = "." not in chunk and (blank | (codes - ord("0") < 10)).all()
    for dtype in (np.int64, np.float64) if digits_only else (np.float64,):  # whole numbers parse thrice as fast
        with suppress(ValueError):
            values = np.loadtxt([chunk.replace("\n", " ")], dtype, comments=None, ndmin=1)
            if len(values) == len(words):
                return values, widths[widths > 0]
    raise _bad_number(chunk, whole)


def _bad_number(chunk: str, whole: str) -> MalformedError:
    words = re.findall(r"[^ \t\n]+", chunk)
    word = next((word for word in words if not NUMBER.fullmatch(word)), max(words, key=len))
    found = re.search(rf"(?<![^ \t\n]){re.escape(word)}(?![^ \t\n/#])", whole)
    where = f"line {whole.count(chr(10), 0, found.start()) + 1:,}" if found else "a line"
    cause = f"{where} has {word[:40]!r} where a number should be"
    if re.fullmatch(r"[-+]?\d+,\d+([eE][-+]?\d+)?", word):
        return MalformedError(cause, "It has decimal commas; export it again with decimal points (LC_NUMERIC=C).")
    return MalformedError(cause)

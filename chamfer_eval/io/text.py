"""Lines of numbers, parsed strictly and in bulk."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from chamfer_eval.arrays import Counts, Floats
from chamfer_eval.errors import MalformedError

_CHUNK = 1 << 18  # characters parsed at once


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
    before = np.cumsum(lengths) - lengths
    return np.asarray(np.repeat(starts - before * stride, lengths) + np.arange(lengths.sum()) * stride)


def parse_rows(text: str, whole: str | None = None) -> Rows:
    """`whole` is the file that `text` was taken from, where an error finds its line number."""
    values, widths, start = [np.empty(0)], [np.empty(0, np.int64)], 0
    while start < len(text):
        stop = text.find("\n", start + _CHUNK) + 1 or len(text)
        chunk, start = text[start:stop], stop
        codes = np.frombuffer(f" {chunk}\n".encode("ascii", "replace"), np.uint8)
        blank = codes <= ord(" ")
        words = np.flatnonzero(blank[:-1] & ~blank[1:])
        if not len(words):
            continue
        values.append(_numbers(chunk, len(words), whole or text))
        counts = np.diff(np.searchsorted(words, np.flatnonzero(codes == ord("\n"))), prepend=0)
        widths.append(counts[counts > 0])
    width = np.concatenate(widths)
    return Rows(np.concatenate(values, dtype=np.float64), np.cumsum(width) - width, width)


def _numbers(chunk: str, count: int, whole: str) -> NDArray[Any]:
    line = chunk.replace("\n", " ")
    whole_numbers = not line.encode("ascii", "replace").translate(None, b"0123456789 ")  # which parse thrice as fast
    try:
        values = np.loadtxt([line], np.int64 if whole_numbers else np.float64, comments=None, ndmin=1)
        if len(values) == count:
            return values
    except ValueError:
        pass
    words = re.findall(r"[^ \t\n]+", chunk)
    word = next((word for word in words if not _NUMBER.fullmatch(word)), max(words, key=len))
    found = re.search(rf"(?<![^ \t\n]){re.escape(word)}(?![^ \t\n/#])", whole)
    where = f"line {whole.count(chr(10), 0, found.start()) + 1:,}" if found else "a line"
    cause = f"{where} has {word[:40]!r} where a number should be"
    if re.fullmatch(r"[-+]?\d+,\d+([eE][-+]?\d+)?", word):
        raise MalformedError(cause, "It has decimal commas; export it again with decimal points (LC_NUMERIC=C).")
    raise MalformedError(cause)


_NUMBER = re.compile(r"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE | re.ASCII)

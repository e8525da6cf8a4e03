"""Rows for a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator

from chamfer_eval.result import Result


def result_csv(result: Result) -> str:
    row = {
        "pred": result.inputs["pred"].path,
        "gt": result.inputs["gt"].path,
        **result.metrics,
        **{f"floor_{name}": result.floor.get(name) for name in result.metrics},
        "unit": result.unit,
        "signature": result.signature,
    }
    return "".join(csv_lines([row, row.values()]))


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    for row in rows:
        csv.writer(line := io.StringIO()).writerow(map(_inert, row))
        yield line.getvalue().removesuffix("\r\n") + "\n"


def _inert(cell: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell

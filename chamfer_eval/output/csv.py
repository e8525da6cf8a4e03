"""A result as one row of a spreadsheet."""

import csv
import io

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
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([row, map(_inert, row.values())])
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell

"""Scores under a paper's own labels. A label such as "CD-L2 x1000" also states its multiplier.

In brackets, as in "Acc. (cm) [x100]", the multiplier is applied but not shown.
"""

import re
from collections.abc import Mapping

from chamfer_eval.output.sheet import Sheet

Values = Mapping[str, float | None]


def multiplier(label: str) -> float:
    found = re.search(r" \[?x(\d+(?:\.\d+)?(?:e-?\d{1,2})?)\]?$", label)
    return float(found[1]) if found else 1.0


def heading(label: str) -> str:
    return re.sub(r" \[x[^]]*\]$", "", label)


def is_a_row(labels: Mapping[str, str]) -> bool:
    """A lone word for one metric needs no row of its own."""
    return len(labels) > 1 or any(multiplier(label) != 1 for label in labels.values())


def published_sheets(labels: Mapping[str, str], rows: list[tuple[str, Values]]) -> list[Sheet]:
    """One sheet, or none if there is nothing to show under these labels."""
    shown = {name: label for name, label in labels.items() if any(name in values for _, values in rows)}
    if not (shown and is_a_row(labels)):
        return []

    def cell(value: float | None, label: str) -> str:
        return "-" if value is None else f"{value * multiplier(label):#.4g}".removesuffix(".")

    body = [[name, *(cell(values.get(metric), label) for metric, label in shown.items())] for name, values in rows]
    return [Sheet("", ["", *map(heading, shown.values())], body)]

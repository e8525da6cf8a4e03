"""A web page of tables and Plotly's charts, in one file that needs no network."""

from base64 import b64encode
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader

from chamfer_eval.output.sheet import Bold, Sheet
from chamfer_eval.output.text import printable

Spec = dict[str, Any]


@dataclass(frozen=True)
class Chart:
    title: str
    data: list[Spec]
    layout: Spec
    size: str = "half"  # or "tall" or "small"


@dataclass(frozen=True)
class Section:
    title: str
    sheets: list[Sheet] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sortable: bool = False


def page(title: str, facts: list[tuple[str, str]], warnings: list[str], sections: list[Section]) -> str:
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters["text"], templates.tests["bold"] = printable, lambda cell: isinstance(cell, Bold)
    plotly = (files("plotly") / "package_data/plotly.min.js").read_text(encoding="utf-8")
    specs = [{"data": chart.data, "layout": chart.layout} for section in sections for chart in section.charts]
    contents = {"title": title, "facts": facts, "warnings": warnings, "sections": sections}
    return templates.get_template("page.html").render(contents, specs=specs, plotly=plotly)


def literal(words: str) -> str:
    """Plotly reads a few HTML tags in its labels."""
    return printable(words).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def packed(values: np.ndarray) -> Spec:
    """As Plotly's typed array, a third the size of JSON's numbers."""
    return {"dtype": "f4", "bdata": b64encode(values.clip(-1e38, 1e38).astype("<f4").tobytes()).decode()}

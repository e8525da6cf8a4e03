"""From a profile's plain data to its typed form."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from operator import mul, truediv
from typing import Any

import numpy as np

from chamfer_eval.datasets import DATASETS
from chamfer_eval.errors import ProfileError, suggest
from chamfer_eval.metrics.rules import Measure
from chamfer_eval.profile.document import Document, merge
from chamfer_eval.profile.schema import Profile, Report
from chamfer_eval.profile.validate import convert


def with_settings(document: Document, settings: Mapping[str, Any]) -> Document:
    """A key is a name under `values`, or a dotted path such as `thin.spacing` or `measure.within`."""
    for key, value in settings.items():
        values, steps = document.data["values"], document.data["steps"]
        path = key.split(".")
        if path[0] in values and len(path) == 1:
            path.insert(0, "values")
        elif path[0] in steps and len(path) > 1:
            path.insert(0, "steps")
        known = {"values": values, "steps": steps}.get(path[0])
        depth = 3 if path[0] == "steps" else 2
        if (
            (len(path) < depth or path[1] not in known)
            if known is not None
            else path[0] not in Profile.__struct_fields__
        ):
            raise ProfileError(f"--set {key}", f"names nothing in {document.origin}", suggest(key, _keys(document)))
        value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        for name in reversed(path):
            value = {name: value}
        own_values = (*document.own_values, *value.get("values", ()))
        document = replace(document, data=merge(document.data, value), own_values=own_values)
    return replace(document, origin=f"{document.origin} with --set") if settings else document


def _keys(document: Document) -> list[str]:
    steps = [
        f"{name}.{key}" for name, step in document.data["steps"].items() for key in step if key not in ("id", "step")
    ]
    sections = [f"{kind.__name__.lower()}.{key}" for kind in (Measure, Report) for key in kind.__struct_fields__]
    return [*document.data["values"], *steps, *sections]


def scene_values(document: Document) -> list[str]:
    """The names of the values that each scene has its own of."""
    return [name for name, value in document.data["values"].items() if value == "scene"]


def resolve(document: Document, from_scene: Mapping[str, float] | None = None) -> Profile:
    """Put each named value in the place of its `$name`, and check every key and type.

    Without `from_scene`, a scene's values get one stand-in, which gives the form that all scenes share.
    """
    data, used = dict(document.data), set()
    values = data.pop("values")
    values = values | {name: math.pi if from_scene is None else from_scene[name] for name in scene_values(document)}

    def fill(item: Any) -> Any:
        if isinstance(item, dict):
            named = {"id": item["step"]} if "step" in item else {}
            return named | {key: fill(value) for key, value in item.items()}
        if isinstance(item, list | tuple):
            return [fill(value) for value in item]
        if not (isinstance(item, str) and item.startswith("$")):
            return item
        name, *arithmetic = re.split(r"\s*([*/])\s*", item[1:], maxsplit=1)
        if name not in values:
            raise ProfileError(document.origin, f"${name} is not among its values", suggest(name, values))
        used.add(name)
        if not arithmetic:
            return values[name]
        try:
            return {"*": mul, "/": truediv}[arithmetic[0]](float(values[name]), float(arithmetic[1]))
        except (ValueError, TypeError, ArithmeticError):
            cause = f"{item} cannot be worked out with {name} = {values[name]!r}"
            raise ProfileError(document.origin, cause, "Multiply or divide a number by a number.") from None

    profile = convert(fill(data | {"steps": list(data["steps"].values())}), Profile, document.origin)
    for name in document.own_values:
        if name not in used:
            remedy = suggest(name, sorted(used)) if used else f"Use it as ${name}, or remove it."
            raise ProfileError(document.origin, f"nothing uses the value {name!r}", remedy)
    if profile.dataset is not None and profile.dataset not in DATASETS:
        raise ProfileError(
            document.origin, f"there is no dataset {profile.dataset!r}", suggest(profile.dataset, DATASETS)
        )
    return profile

"""The scores of many items under one recipe, and their means."""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal, Self

import numpy as np
from msgspec import Struct

from chamfer_eval.profile.schema import Fidelity, MeanRule
from chamfer_eval.result import Result

Status = Literal["ok", "failed", "missing"]
Values = dict[str, float | None]


class Item(Struct, frozen=True, omit_defaults=True):
    id: str
    status: Status
    pred: str | None = None
    gt: str | None = None
    gt_digest: str | None = None
    metrics: Values = {}
    floor: dict[str, float] = {}
    warnings: list[str] = []
    error: str | None = None

    @classmethod
    def scored(cls, item: str, result: Result, pred: str | None, gt: str | None) -> Self:
        return cls(item, "ok", pred, gt, result.inputs["gt"].digest, result.metrics, result.floor, result.warnings)


class ClassSummary(Struct, frozen=True):
    ok: int
    expected: int
    metrics: Values


class Summary(Struct, frozen=True):
    """Over the items that were scored. A value is None if one of them lacks it."""

    complete: bool
    ok: int
    failed: int
    missing: int
    mean_by: MeanRule
    metrics: Values  # the means
    median: Values
    std: Values
    floor: dict[str, float]
    classes: dict[str, ClassSummary]

    @property
    def mean_of_classes(self) -> str | None:
        """Words for the mean, if it is not simply that of the items."""
        return f"mean of {len(self.classes)} classes" if self.mean_by == "class" and len(self.classes) > 1 else None

    @property
    def coverage(self) -> str:
        lost = [
            f"{count:,} {status}" for status, count in (("failed", self.failed), ("missing", self.missing)) if count
        ]
        return ", ".join([f"{self.ok:,} of {self.ok + self.failed + self.missing:,} items", *lost])


class Run(Struct, frozen=True, kw_only=True):
    """All but the items, which may be too many to hold, and so are passed beside it."""

    schema_version: int = 1
    signature: str | None  # None if nothing was scored
    title: str
    fidelity: Fidelity
    unit: str
    seed: int
    headline: list[str]
    labels: dict[str, str] = {}
    split: str
    unpaired: list[str]  # predictions without a ground truth
    summary: Summary

    @classmethod
    def of_one(cls, result: Result) -> tuple[Self, list[Item]]:
        """A pair, so that gates and comparisons need know only runs."""
        items = [Item.scored("", result, result.inputs["pred"].path, result.inputs["gt"].path)]
        return cls.like(result, "one pair", [], summary_of(items, "instance")), items

    @classmethod
    def like(cls, result: Result, split: str, unpaired: list[str], summary: Summary) -> Self:
        recipe = {
            name: getattr(result, name)
            for name in ("signature", "title", "fidelity", "unit", "seed", "headline", "labels")
        }
        return cls(**recipe, split=split, unpaired=unpaired, summary=summary)

    @property
    def is_pair(self) -> bool:
        return self.split == "one pair"


def class_of(item: str) -> str:
    """An id's first folder, or the synset that begins a name in ShapeNet-55, or nothing."""
    found = re.match(r"[^/]*(?=/)|0\d{7}(?=-)", item)
    return found[0] if found else ""


def summary_of(items: Iterable[Item], mean_by: MeanRule) -> Summary:
    statuses, expected, classes = Counter[Status](), Counter[str](), []
    columns: dict[str, array[float]] = defaultdict(lambda: array("d"))
    floor_columns: dict[str, array[float]] = defaultdict(lambda: array("d"))
    for item in items:
        statuses[item.status] += 1
        expected[class_of(item.id)] += 1
        if item.status == "ok":
            classes.append(class_of(item.id))
            for name, value in item.metrics.items():
                columns[name].append(math.nan if value is None else value)
                floor_columns[name].append(item.floor.get(name, math.nan))

    values = {name: np.array(column) for name, column in columns.items() if len(column) == len(classes)}
    kinds, which, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    by_class = {name: np.bincount(which, column) / sizes for name, column in values.items()}

    def mean(column: np.ndarray) -> float:
        return float(np.mean(np.bincount(which, column) / sizes if mean_by == "class" else column))

    scored = {
        kind: ClassSummary(
            int(sizes[n]), expected[kind], _defined({name: means[n] for name, means in by_class.items()})
        )
        for n, kind in enumerate(kinds.tolist())
    }
    return Summary(
        complete=statuses["ok"] == statuses.total(),
        ok=statuses["ok"],
        failed=statuses["failed"],
        missing=statuses["missing"],
        mean_by=mean_by,
        metrics=_defined({name: mean(column) for name, column in values.items()}),
        median=_defined({name: np.median(column) for name, column in values.items()}),
        std=_defined({name: column.std(ddof=1) if len(column) > 1 else math.nan for name, column in values.items()}),
        floor={name: floor for name in values if math.isfinite(floor := mean(np.array(floor_columns[name])))},
        classes={
            kind: scored.get(kind, ClassSummary(0, count, {})) for kind, count in expected.items() if any(expected)
        },
    )


def _defined(values: Mapping[str, float | np.floating]) -> Values:
    return {name: float(value) if math.isfinite(value) else None for name, value in values.items()}

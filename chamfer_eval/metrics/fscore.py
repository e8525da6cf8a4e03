"""Precision, recall and their harmonic mean, at a threshold."""

import math
from dataclasses import dataclass
from typing import Self

from chamfer_eval.errors import UndefinedError, UsageError
from chamfer_eval.metrics.comparison import Comparison
from chamfer_eval.metrics.metric import Metric

SHARES = ("precision", "recall", "fscore")


@dataclass(frozen=True)
class Threshold:
    value: float
    relative: bool  # a percentage of the longest edge of the ground truth's box

    @classmethod
    def parse(cls, written: float | str) -> Self:
        text = str(written).strip()
        try:
            value = float(text.removesuffix("%"))
        except ValueError:
            value = math.nan
        if not 0 < value < math.inf:
            raise UsageError(f"threshold {text!r}", "is not a positive length or percentage", "Write it as 0.5 or 1%.")
        return cls(value, text.endswith("%"))

    def length(self, gt_edge: float) -> float:
        if self.relative and not gt_edge:
            raise UndefinedError("the ground truth has no extent to take a percentage of")
        return self.value * gt_edge / 100 if self.relative else self.value

    def __str__(self) -> str:
        return f"{self.value:g}{'%' * self.relative}"


def harmonic_mean(p: float, r: float) -> float:
    return 2 * p * r / (p + r) if p + r else 0.0


def shares(threshold: Threshold, *, named: bool = True) -> dict[str, Metric]:
    """The three metrics, by their plain names. At a profile's own threshold, those are their names too."""

    def length(pair: Comparison) -> float:
        return threshold.length(pair.gt_edge)

    def precision(pair: Comparison) -> float:
        return pair.accuracy.share_within(length(pair), inclusive=pair.rules.within == "<=")

    def recall(pair: Comparison) -> float:
        return pair.completeness.share_within(length(pair), inclusive=pair.rules.within == "<=")

    def fscore(pair: Comparison) -> float:
        return harmonic_mean(precision(pair), recall(pair))

    formulas = f"share of a within {threshold}", f"share of c within {threshold}", "2 P R / (P + R)"
    return {
        name: Metric(
            f"{name}@{threshold}" if named else name,
            formula,
            "Tanks and Temples",
            compute,
            0,
            "higher",
            threshold=length,
        )
        for name, formula, compute in zip(SHARES, formulas, (precision, recall, fscore), strict=True)
    }

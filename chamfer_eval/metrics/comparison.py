"""All that a metric may look at."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

from chamfer_eval.geometry import Occupancies
from chamfer_eval.metrics.cloud import Cloud, Need, Search
from chamfer_eval.metrics.distances import Distances
from chamfer_eval.metrics.rules import Measure

Outcome = TypeVar("Outcome")


@dataclass(frozen=True, eq=False)
class Comparison:
    there: Search  # from the prediction to the ground truth
    back: Search
    accuracy: Distances  # a: those of `there`
    completeness: Distances  # c: those of `back`
    rules: Measure
    gt_edge: float  # what a threshold in percent refers to
    occupancies: Occupancies | None  # the ground truth's
    _done: dict[object, Any] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls,
        pred: Cloud,
        gt: Cloud,
        rules: Measure,
        needs: frozenset[Need],
        gt_edge: float = math.nan,
        occupancies: Occupancies | None = None,
    ) -> Self:
        there, back = (Search(*ends, rules.distance == "surface", needs) for ends in ((pred, gt), (gt, pred)))
        accuracy = Distances(there.distances, rules.accuracy_cutoff)
        return cls(
            there, back, accuracy, Distances(back.distances, rules.completeness_cutoff), rules, gt_edge, occupancies
        )

    @property
    def pred(self) -> Cloud:
        return self.there.source

    @property
    def gt(self) -> Cloud:
        return self.back.source

    def with_shares_of(self, other: Self) -> Self:
        accuracy = replace(self.accuracy, for_shares=other.accuracy)
        return replace(self, accuracy=accuracy, completeness=replace(self.completeness, for_shares=other.completeness))

    def once(self, work: Callable[[Self], Outcome]) -> Outcome:
        """For work that several metrics share."""
        if work not in self._done:
            self._done[work] = work(self)
        outcome: Outcome = self._done[work]
        return outcome

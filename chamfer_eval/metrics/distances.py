"""The statistics of one direction's distances."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chamfer_eval.arrays import Floats
from chamfer_eval.metrics.cloud import Norm
from chamfer_eval.metrics.rules import Cutoff


@dataclass(frozen=True, eq=False)
class Distances:
    """From each scored point of one side to the other side. Statistics of no points are NaN."""

    measure: Callable[[Norm], Floats]
    cutoff: Cutoff | None = None
    stands_for: "Distances | None" = None  # for a sample of distances, whose count its sums are scaled to
    for_shares: "Distances | None" = None  # if precision and recall see other points

    @cached_property
    def every(self) -> Floats:
        return self.measure(2)

    @cached_property
    def counted(self) -> Floats:
        """After the cut-off."""
        return self._cut(self.every)

    @property
    def judged(self) -> Floats:
        """Those that precision or recall is a share of."""
        return self.counted if self.cutoff and self.cutoff.shares else (self.for_shares or self).every

    @cached_property
    def mean(self) -> float:
        return _mean(self.counted)

    @cached_property
    def mean_square(self) -> float:
        return _mean(np.square(self.counted))

    @cached_property
    def mean_manhattan(self) -> float:
        return _mean(self._cut(self.measure(1)))

    @property
    def count(self) -> int:
        return len(self.counted) if self.stands_for is None else self.stands_for.count

    @property
    def median(self) -> float:
        return _percentile(self.counted, 50)

    @cached_property
    def maximum(self) -> float:
        return float(self.every.max()) if len(self.every) else math.nan

    @property
    def share_cut_off(self) -> float | None:
        """None without a cut-off, or if no metric has needed these distances."""
        if self.cutoff is None or not len(vars(self).get("every", ())):
            return None
        return int(np.count_nonzero(self.every >= self.cutoff.limit)) / len(self.every)

    def percentile(self, rank: float) -> float:
        return _percentile(self.every, rank)

    def share_within(self, threshold: float, *, inclusive: bool = False) -> float:
        if not len(values := self.judged):
            return math.nan
        return int(np.count_nonzero(values <= threshold if inclusive else values < threshold)) / len(values)

    def _cut(self, values: Floats) -> Floats:
        if self.cutoff is None or self.maximum < self.cutoff.limit:
            return values
        within = self.every < self.cutoff.limit
        return values[within] if self.cutoff.rule == "drop" else np.where(within, values, self.cutoff.limit)


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan


def _percentile(values: Floats, rank: float) -> float:
    """As `np.percentile` interpolates, but with one partition, which NumPy vectorises, instead of several."""
    if not len(values):
        return math.nan
    place = (len(values) - 1) * rank / 100
    above = math.ceil(place)
    parted = np.partition(values, above)
    return float(parted[above] - (above - place) * (parted[above] - parted[: max(above, 1)].max()))

"""A metric is defined once. The table, the JSON and the help all read it from here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from chamfer_eval.metrics.cloud import Need
from chamfer_eval.metrics.comparison import Comparison


@dataclass(frozen=True)
class Metric:
    name: str
    formula: str  # in terms of a and c, the distances from the prediction and from the ground truth
    source: str
    compute: Callable[[Comparison], float]
    power: Literal[0, 1, 2] = 1  # of length, in its unit; 0 is a share or another pure number
    better: Literal["higher", "lower"] = "lower"
    has_floor: bool = True
    threshold: Callable[[Comparison], float] | None = None  # as a length
    needs: Need | None = None  # of the search, besides the distances

    @property
    def sign(self) -> int:
        """Times this, a larger value is worse."""
        return 1 if self.better == "lower" else -1


def needs_of(metrics: Iterable[Metric], *, with_matches: bool = False) -> frozenset[Need]:
    needs = frozenset(metric.needs for metric in metrics if metric.needs)
    return needs | {"matches"} if with_matches else needs

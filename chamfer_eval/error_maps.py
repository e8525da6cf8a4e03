"""The error of each point, for those who want to see where it is."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from chamfer_eval.arrays import Flags, Floats, Indices
from chamfer_eval.metrics.cloud import Search
from chamfer_eval.metrics.distances import Distances


@dataclass(frozen=True, eq=False)
class ErrorMap:
    """One side's points, as the profile's steps left them."""

    points: Floats  # (n, 3), in the frame that was scored
    distances: Floats  # to the other side; NaN where a point was masked out
    indices: Indices  # of the nearest of the other map's points, or of the nearest face; -1 where masked out
    cutoff: float  # a distance this large was dropped or clamped; infinite without a cut-off
    judged: Floats = field(repr=False)  # the distances that precision or recall is a share of
    ideal: Floats = field(repr=False)  # a sample of those that a perfect surface would have; empty without a floor

    @classmethod
    def of(cls, search: Search, actual: Distances, ideal: Distances | None) -> Self:
        count, rows, found = len(search.source.points), search.source.scored_rows, search.nearest
        distances, indices = np.full(count, np.nan), np.full(count, -1, np.int32)
        distances[rows], indices[rows] = found.distances, found.rows
        cutoff = actual.cutoff.limit if actual.cutoff else np.inf
        return cls(
            search.source.points, distances, indices, cutoff, actual.judged, ideal.judged if ideal else np.empty(0)
        )

    @property
    def masked_out(self) -> Flags:
        return self.indices < 0

    @property
    def cut_off(self) -> Flags:
        return self.distances >= self.cutoff


class ErrorMaps(NamedTuple):
    accuracy: ErrorMap  # on the prediction
    completeness: ErrorMap  # on the ground truth

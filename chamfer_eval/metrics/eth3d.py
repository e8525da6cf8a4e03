"""ETH3D's shares. Each is averaged within voxels first, and accuracy counts only what a laser beam has observed."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.arrays import Flags, Floats, Indices
from chamfer_eval.errors import UndefinedError
from chamfer_eval.metrics.cloud import Cloud
from chamfer_eval.metrics.comparison import Comparison
from chamfer_eval.metrics.fscore import Threshold, harmonic_mean
from chamfer_eval.metrics.metric import Metric
from chamfer_eval.threads import parallel_map

NAMES = "eth3d_accuracy", "eth3d_completeness", "eth3d_fscore"


@dataclass(frozen=True, eq=False)
class _Verdicts:
    """One side's points, ready for any threshold."""

    errors: Floats
    counted: Flags  # even when its error is over the threshold
    voxels: list[Indices]  # each point's, in the two grids
    shares: dict[float, float] = field(default_factory=dict)

    def share(self, threshold: float) -> float:
        def total(voxels: Indices) -> tuple[float, int]:
            return spatial.sum_of_shares(voxels, self.errors, threshold, self.counted)

        if threshold not in self.shares:
            sums, counts = zip(*parallel_map(total, self.voxels), strict=True)
            self.shares[threshold] = sum(sums) / max(sum(counts), 1)
        return self.shares[threshold]


def _voxels(cloud: Cloud, size: float) -> list[Indices]:
    points = np.ascontiguousarray(cloud.queries.T)
    return [spatial.voxel_numbers(points, np.full(3, shift), size) for shift in (0, -size / 2)]


def _accuracy(pair: Comparison) -> _Verdicts:
    scan, rules = pair.gt.geometry, pair.rules
    if scan.scanners is None:
        raise UndefinedError(f"{pair.gt.name} does not say where its scanners stood; give the scene's .mlp file")
    queries = np.ascontiguousarray(pair.pred.queries)
    squares, passed = np.full(queries.shape[1], np.inf), np.zeros(queries.shape[1], bool)
    beam = rules.beam_radius, float(np.tan(np.radians(rules.beam_degrees)))
    for origin, (start, stop) in zip(scan.scanners.origins, pairwise(scan.scanners.edges), strict=True):
        spatial.follow_beams(queries, scan.points[start:stop], origin, beam, squares, passed)
    return _Verdicts(np.sqrt(squares), passed, _voxels(pair.pred, rules.share_voxel))


def _completeness(pair: Comparison) -> _Verdicts:
    errors = pair.completeness.every
    return _Verdicts(errors, np.ones(len(errors), bool), _voxels(pair.gt, pair.rules.share_voxel))


def shares(threshold: Threshold) -> dict[str, Metric]:
    def accuracy(pair: Comparison) -> float:
        return pair.once(_accuracy).share(threshold.length(pair.gt_edge))

    def completeness(pair: Comparison) -> float:
        return pair.once(_completeness).share(threshold.length(pair.gt_edge))

    def fscore(pair: Comparison) -> float:
        return harmonic_mean(accuracy(pair), completeness(pair))

    formulas = "observed share, by voxel", "share of c, by voxel", "their harmonic mean"
    return {
        name: Metric(f"{name}@{threshold}", formula, "ETH3D", compute, 0, "higher", has_floor=False)
        for name, formula, compute in zip(NAMES, formulas, (accuracy, completeness, fscore), strict=True)
    }

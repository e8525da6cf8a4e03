"""A cloud as the target of scattered queries."""

import math
from functools import cached_property

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.arrays import Floats, Indices
from chamfer_eval.registration.similarity import apply, inverse
from chamfer_eval.threads import parallel_spans


class Surface:
    def __init__(self, points: Floats, tree: "spatial.Tree | None" = None) -> None:
        self.points, self.tree = points, tree or spatial.build_tree(points)

    def nearest(self, queries: Floats) -> tuple[Floats, Indices]:
        """Distances and rows, in the shape of the (..., 3) queries."""
        rows = self.tree.order[spatial.k_nearest(queries.reshape(-1, 3), self.tree, 1)].reshape(queries.shape[:-1])
        offsets = queries - self.points.take(rows, axis=0)
        return np.sqrt(np.einsum("...d,...d->...", offsets, offsets)), rows

    def few(self, count: int) -> Floats:
        """At most `count` points, spread evenly along the tree's order."""
        total = len(self.points)
        places = np.linspace(0, total - 1, min(count, total)).astype(int)
        return np.asarray(self.points[self.tree.order[places]])

    @cached_property
    def ball(self) -> tuple[Floats, float]:
        """The centroid and the root-mean-square radius, without far floaters."""
        points = self.few(4096)
        reach = np.linalg.norm(points - np.median(points, axis=0), axis=1)
        points = points[reach <= 3 * np.median(reach)]
        return points.mean(axis=0), float(np.sqrt(points.var(axis=0).sum()))

    @property
    def gap(self) -> float:
        """About how far a point of the surface is from the nearest sample, were it a sphere sampled at random."""
        return self.ball[1] * math.sqrt(math.pi / len(self.points))

    def without_floaters(self, count: int) -> "Surface":
        """At most `count` points, less those whose neighbours are unusually far."""
        few = Surface(self.few(count))
        last = few.tree.order[spatial.k_nearest(few.points, few.tree, min(8, len(few.points)))[:, -1]]
        reach = np.linalg.norm(few.points[last] - few.points, axis=1)
        return Surface(few.points[reach <= 3 * np.median(reach)])

    @cached_property
    def _frames(self) -> tuple[Floats, Floats, np.ndarray]:
        count = len(self.points)
        return np.empty((count, 3)), np.empty((count, 3, 3)), np.zeros(count, bool)

    def frames(self, rows: Indices) -> tuple[Floats, Floats]:
        """The variances around these points, rising, and their axes as rows: the first is the normal."""
        variances, axes, known = self._frames
        new = np.unique(rows[~known[rows]])

        def estimate(start: int, stop: int) -> None:
            chosen = new[start:stop]
            _, variances[chosen], axes[chosen] = spatial.patches_around(self.points[chosen], self.tree)
            known[chosen] = True

        parallel_spans(estimate, len(new), 1024)
        return variances[rows], axes[rows]


def distances_between(source: Surface, target: Surface, matrices: Floats, count: int) -> tuple[Floats, Floats]:
    """For a stack of transforms, the distances of a few points there and back, in the target's unit."""
    there = target.nearest(apply(matrices, source.few(count)))[0]
    back = source.nearest(apply(inverse(matrices), target.few(count)))[0]
    return there, back * np.linalg.norm(matrices[:, :3, 0], axis=1, keepdims=True)


def capped_mean(there: Floats, back: Floats, cap: float) -> Floats:
    """A misfit from 0 to 1. As it looks both ways, shrinking the source onto a patch of the target gains nothing."""
    return np.asarray((np.minimum(there, cap).mean(axis=-1) + np.minimum(back, cap).mean(axis=-1)) / (2 * cap))

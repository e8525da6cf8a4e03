"""Iterative closest point, with Open3D's pairing, updates and stopping rule."""

from typing import NamedTuple

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.arrays import Floats
from chamfer_eval.geometry import BATCH
from chamfer_eval.registration.planes import plane_moments, plane_update
from chamfer_eval.registration.similarity import best_linear, compose
from chamfer_eval.registration.surface import Surface
from chamfer_eval.threads import parallel_spans


class Registration(NamedTuple):
    matrix: Floats
    fitness: float  # the share of the source that has a pair
    rmse: float  # of those pairs
    limit: float | None  # a pair is closer than this
    iterations: int


def icp(
    source: Floats,
    target: Floats,
    limit: float,
    *,
    planes: bool,
    scale: bool,
    iterations: int,
    settled: tuple[float, float],
) -> Registration:
    """From the identity, until the fitness and the RMSE both change by less than `settled`."""
    queries, tree = spatial.build_trees(source, target)
    surface, moved = Surface(target, tree), queries._replace(xyz=queries.xyz.copy())
    centre, radius = surface.ball
    # Open3D turns about the origin. From far away, as in survey coordinates, that would throw the points off.
    pivot = np.zeros(3) if planes and np.linalg.norm(centre) < 100 * radius else centre
    matrix, previous = np.eye(4), (np.inf, np.inf)

    def moments(start: int, stop: int) -> Floats:
        paired = np.flatnonzero(rows[start:stop] >= 0) + start
        points, matches = moved.xyz.take(paired, axis=1), target.take(rows[paired], axis=0)
        if planes:
            return plane_moments(points.T, matches, surface.frames(rows[paired])[1][:, 0], pivot)
        table = np.ones((7, len(paired)))
        table[:3], table[3:6] = points - pivot[:, None], matches.T - pivot[:, None]
        return table @ table.T

    def move(start: int, stop: int) -> None:
        moved.xyz[:, start:stop] = matrix[:3, :3] @ queries.xyz[:, start:stop] + matrix[:3, 3:]

    for done in range(iterations + 1):
        distances, rows, _ = spatial.search(moved, tree, limit=limit, rows=True)
        distances = distances[rows >= 0]
        fit = len(distances) / len(source), float(np.sqrt(np.square(distances).sum() / max(len(distances), 1)))
        if done == iterations or not len(distances) or (np.abs(np.subtract(fit, previous)) < settled).all():
            break
        total = np.sum(parallel_spans(moments, len(source), BATCH), axis=0)
        update = plane_update(total, pivot, radius or 1, scale=scale) if planes else _point_update(total, pivot, scale)
        matrix, previous = update @ matrix, fit
        parallel_spans(move, moved.xyz.shape[1], BATCH)
    return Registration(matrix, *fit, limit, done)


def _point_update(moments: Floats, pivot: Floats, scale: bool) -> Floats:
    means = moments[6, :6] / moments[6, 6]
    covariance = moments[:6, :6] / moments[6, 6] - np.outer(means, means)
    linear = best_linear(covariance[3:, :3], np.trace(covariance[:3, :3]) if scale else None)
    return compose(linear, pivot + means[:3], pivot + means[3:])

"""Distances between points as they are given: no profile, no sampling and no floor."""

from typing import Literal

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.arrays import Counts, Floats
from chamfer_eval.errors import InputError, UsageError
from chamfer_eval.geometry import Geometry
from chamfer_eval.io.objects import Source, as_geometry, require_same_dimensions
from chamfer_eval.metrics import find_metric
from chamfer_eval.metrics.distances import Cloud, Comparison
from chamfer_eval.options import require_threads
from chamfer_eval.threads import limit_threads, parallel_map


def chamfer_distance(a: Source, b: Source, convention: str = "chamfer_l1", *, threads: int | None = None) -> float:
    """One distance between two clouds, by any name that `chamfer-eval metrics` lists. `a` is the prediction."""
    metric = find_metric(convention)
    if not metric.power:
        raise UsageError(f"convention {convention!r}", "is not a distance", "Use evaluate() for it.")
    with limit_threads(require_threads(threads)):
        pred, gt = _clouds(a, b, ("a", "b"))
        return metric.compute(Comparison(pred.distances_to(gt), gt.distances_to(pred)))


def nearest(
    queries: Source, points: Source, *, norm: Literal[1, 2] = 2, threads: int | None = None
) -> tuple[Floats, Counts]:
    """Each query's exact distance to the nearest of `points`, and that point's row."""
    if norm not in (1, 2):
        raise UsageError(f"norm={norm!r}", "is not supported", "Use 2 (Euclidean) or 1 (Manhattan).")
    with limit_threads(require_threads(threads)):
        source, target = _clouds(queries, points, ("queries", "points"))
        matches = spatial.search(source.tree, target.tree, manhattan=norm == 1, rows=True)
    distances, rows = np.empty(len(matches.rows)), np.empty(len(matches.rows), np.int64)
    distances[source.tree.order], rows[source.tree.order] = matches
    return distances, rows


def _clouds(first: Source, second: Source, names: tuple[str, str]) -> tuple[Cloud, Cloud]:
    (a, cloud_a), (b, cloud_b) = parallel_map(lambda entry: _cloud(*entry), zip((first, second), names, strict=True))
    require_same_dimensions(a, b, names)
    return cloud_a, cloud_b


def _cloud(source: Source, name: str) -> tuple[Geometry, Cloud]:
    geometry = as_geometry(source, name)
    if geometry.kind == "mesh":
        raise InputError(geometry.path or name, "is a mesh", "Pass its vertices, or let evaluate() sample its surface.")
    if len(geometry.dropped):
        cause = f"has {len(geometry.dropped):,} points that are not finite, first in row {geometry.dropped[0]:,}"
        raise InputError(geometry.path or name, cause, "Remove them, or use evaluate(), which drops and counts them.")
    return geometry, Cloud.of(geometry.in_3d().points)

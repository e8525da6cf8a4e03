"""Distances between points as they are given: no profile, no sampling and no floor."""

from functools import partial
from typing import Literal

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.arrays import Counts, Floats
from chamfer_eval.errors import InputError, UndefinedError, UsageError
from chamfer_eval.io.objects import Source, as_geometry, require_same_dimensions
from chamfer_eval.metrics import find_metric
from chamfer_eval.metrics.cloud import Cloud
from chamfer_eval.metrics.comparison import Comparison
from chamfer_eval.metrics.metric import needs_of
from chamfer_eval.metrics.rules import Measure
from chamfer_eval.options import Distance, require_threads
from chamfer_eval.steps.state import ROLES, Role, stream
from chamfer_eval.threads import limit_threads, parallel_map


def chamfer_distance(a: Source, b: Source, convention: str = "chamfer_l1", *, threads: int | None = None) -> float:
    """One distance between two clouds, by any name that `chamfer-eval metrics` lists. `a` is the prediction."""
    metric = find_metric(convention)
    if metric.better == "higher" or metric.needs == "normals":
        raise UsageError(f"convention {convention!r}", "is not a distance", "Use evaluate() for it.")
    with limit_threads(require_threads(threads)):
        pred, gt = _clouds(a, b, ("a", "b"))
        try:
            return metric.compute(Comparison.of(pred, gt, Measure(), needs_of([metric])))
        except UndefinedError as error:
            raise InputError("a and b", f"have no {convention}, because {error}", "Remove those points.") from None


def nearest(
    queries: Source,
    points: Source,
    *,
    norm: Literal[1, 2] = 2,
    distance: Distance = "points",
    threads: int | None = None,
) -> tuple[Floats, Counts]:
    """Each query's exact distance to the nearest of `points`, and that point's row.

    With `distance="surface"`, `points` is a mesh or a contour, and the rows are those of its faces or segments.
    """
    if norm not in (1, 2):
        raise UsageError(f"norm={norm!r}", "is not supported", "Use 2 (Euclidean) or 1 (Manhattan).")
    if distance not in ("points", "surface") or (distance, norm) == ("surface", 1):
        raise UsageError(f"distance={distance!r}", "is not supported", 'Use "points", or "surface" in the 2-norm.')
    with limit_threads(require_threads(threads)):
        if distance == "surface":
            source, shape = _cloud(queries, "queries", "pred"), as_geometry(points, "points")
            require_same_dimensions(source.geometry, shape, ("queries", "points"))
            if shape.kind == "cloud":
                raise InputError(
                    shape.path or "points", "has no faces", 'Give a mesh, or leave out distance="surface".'
                )
            matches = spatial.nearest_triangles(
                source.queries, spatial.index_triangles(shape.in_3d().points, shape.triangles)
            )
        else:
            source, target = _clouds(queries, points, ("queries", "points"))
            matches = spatial.search(source.tree, target.tree, manhattan=norm == 1, rows=True)
    distances, rows = np.empty(len(matches.rows)), np.empty(len(matches.rows), np.int64)
    distances[source.tree.order], rows[source.tree.order] = matches[:2]
    return distances, rows


def _clouds(first: Source, second: Source, names: tuple[str, str]) -> tuple[Cloud, Cloud]:
    a, b = parallel_map(lambda entry: _cloud(*entry), zip((first, second), names, ROLES, strict=True))
    require_same_dimensions(a.geometry, b.geometry, names)
    return a, b


def _cloud(source: Source, name: str, role: Role) -> Cloud:
    geometry = as_geometry(source, name)
    if geometry.kind != "cloud":
        raise InputError(
            geometry.path or name, f"is a {geometry.kind}", "Pass its vertices, or let evaluate() sample it."
        )
    if len(geometry.dropped):
        cause = f"has {len(geometry.dropped):,} points that are not finite, first in row {geometry.dropped[0]:,}"
        raise InputError(geometry.path or name, cause, "Remove them, or use evaluate(), which drops and counts them.")
    points = geometry.in_3d().points
    return Cloud(name, geometry, points, spatial.build_tree(points), partial(stream, 0, role))

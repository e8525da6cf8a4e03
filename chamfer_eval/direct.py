"""Distances between points as they are given: no profile, no sampling and no floor."""

from functools import partial
from typing import Literal

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.arrays import Counts, Floats
from chamfer_eval.errors import InputError, UndefinedError, UsageError
from chamfer_eval.geometry import Geometry
from chamfer_eval.io.objects import Source, as_geometry, require_same_dimensions
from chamfer_eval.metrics import find_metric
from chamfer_eval.metrics.cloud import Cloud
from chamfer_eval.metrics.comparison import Comparison
from chamfer_eval.metrics.metric import needs_of
from chamfer_eval.metrics.rules import Measure
from chamfer_eval.options import Distance, require_threads
from chamfer_eval.steps.state import ROLES, stream
from chamfer_eval.threads import limit_threads


def chamfer_distance(a: Source, b: Source, convention: str = "chamfer_l1", *, threads: int | None = None) -> float:
    """One distance between two clouds, by the name that `chamfer-eval metrics` gives it. `a` is the prediction."""
    metric = find_metric(convention)
    if metric.better == "higher" or metric.needs == "normals":
        raise UsageError(f"convention {convention!r}", "is not a distance", "Use evaluate() for it.")
    with limit_threads(require_threads(threads)):
        geometries = _pair({"a": a, "b": b})
        trees = spatial.build_trees(*(geometry.points for geometry in geometries))
        pred, gt = (
            Cloud(role, geometry, geometry.points, tree, partial(stream, 0, role))
            for role, geometry, tree in zip(ROLES, geometries, trees, strict=True)
        )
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
        source, target = _pair({"queries": queries, "points": points}, to_surface=distance == "surface")
        if distance == "surface":
            tree = spatial.build_tree(source.points)
            triangles = spatial.index_triangles(target.points, target.triangles)
            matches = spatial.nearest_triangles(tree.xyz[:, : len(tree.order)], triangles)
        else:
            tree, other = spatial.build_trees(source.points, target.points)
            matches = spatial.search(tree, other, manhattan=norm == 1, rows=True)
    distances, rows = np.empty(len(matches.rows)), np.empty(len(matches.rows), np.int64)
    distances[tree.order], rows[tree.order] = matches[:2]
    return distances, rows


def _pair(sources: dict[str, Source], *, to_surface: bool = False) -> list[Geometry]:
    """In 3D. Each is a cloud, unless the second is to be a surface."""
    geometries = [as_geometry(source, name) for name, source in sources.items()]
    for name, geometry, is_surface in zip(sources, geometries, (False, to_surface), strict=True):
        subject, dropped = geometry.path or name, geometry.dropped
        if is_surface and geometry.kind == "cloud":
            raise InputError(subject, "has no faces", 'Give a mesh, or leave out distance="surface".')
        if not is_surface and geometry.kind != "cloud":
            raise InputError(subject, f"is a {geometry.kind}", "Pass its vertices, or let evaluate() sample it.")
        if not is_surface and len(dropped):
            cause = f"has {len(dropped):,} points that are not finite, first in row {dropped[0]:,}"
            raise InputError(subject, cause, "Remove them, or use evaluate(), which drops and counts them.")
    require_same_dimensions(geometries[0], geometries[1], list(sources))
    return [geometry.in_3d() for geometry in geometries]

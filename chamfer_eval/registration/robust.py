"""ICP that takes its distances from the data, and bears floaters and partial overlap."""

import numpy as np

from chamfer_eval.arrays import Floats
from chamfer_eval.registration.icp import Registration
from chamfer_eval.registration.planes import plane_moments, plane_update
from chamfer_eval.registration.similarity import apply, compose, inverse, scale_of
from chamfer_eval.registration.surface import Surface, capped_mean, distances_between

_ROUGH, _FINE = (1000, 40), (20_000, 30)  # points, and iterations at most
NEAR = 0.1  # of the target's radius: fits are compared by the distances under this
_MOST_RESCALING = 2.0


def refine(source: Surface, target: Surface, start: Floats, effort: tuple[int, int], *, scale: bool) -> Registration:
    """Only pairs that are nearly each other's nearest count.

    A floater, or a part that the target lacks, fails that test. So does a source that is shrinking onto a patch.
    """
    points, (pivot, radius), matrix = source.few(effort[0]), target.ball, start
    for done in range(1, effort[1] + 1):  # noqa: B007 (it is reported)
        moved = apply(matrix, points)
        there, rows = target.nearest(moved)
        back = source.nearest(apply(inverse(matrix), target.points[rows]))[0] * scale_of(matrix)
        mutual = there <= 1.5 * back + (there - 1.5 * back).min().clip(1e-9 * radius)
        limit = 3 * float(np.median(there[mutual])) + 1e-9 * radius
        kept = (mutual & (there < 2 * limit)) | (there < limit / 2)

        # Each axis of the target's patch counts by its thinness, which suits curves and volumes as well as surfaces.
        variances, axes = target.frames(rows[kept])
        softened = variances + 0.02 * variances[:, 2:] + (1e-9 * radius) ** 2
        weights = softened[:, :1] / softened / np.hypot(1, there[kept, None] / limit)
        pairs = np.repeat(moved[kept], 3, axis=0), np.repeat(target.points[rows[kept]], 3, axis=0)
        moments = plane_moments(*pairs, (axes * weights[..., None]).reshape(-1, 3), pivot)
        update = plane_update(moments, pivot, radius, scale=scale)
        if not 1 / _MOST_RESCALING < scale_of(update @ matrix) / scale_of(start) < _MOST_RESCALING:
            break
        matrix = update @ matrix
        if np.abs(apply(update, moved[kept]) - moved[kept]).max() < 2e-3 * limit:
            break
    inliers = there[there < limit]
    return Registration(matrix, len(inliers) / len(there), float(np.sqrt(np.mean(inliers**2))), limit, done)


def misfit(source: Surface, target: Surface, matrices: Floats, count: int = 2000, near: float = NEAR) -> Floats:
    return capped_mean(*distances_between(source, target, matrices, count), near * target.ball[1])


def best_fit(source: Surface, target: Surface, matrices: Floats) -> int:
    """Of those that fit about equally well, as on a symmetric shape, the first.

    The closer look favours a part that fits exactly over a whole that fits roughly.
    """
    there, back = distances_between(source, target, matrices, 2000)
    costs = sum(capped_mean(there, back, near * target.ball[1]) for near in (NEAR, NEAR / 4))
    return int(np.argmax(costs <= 1.02 * np.min(costs) + 1e-6))


def is_loose(source: Surface, target: Surface, matrix: Floats) -> bool:
    """Whether the two lie well farther apart than the spacing of their points explains."""
    by_sampling = (source.gap * scale_of(matrix) + target.gap) / (2 * NEAR * target.ball[1])
    return bool(misfit(source, target, matrix[None])[0] > 0.1 + by_sampling)


def best_start(source: Surface, target: Surface, starts: Floats, *, scale: bool) -> Floats:
    """The best after refining each roughly."""
    matrices = np.array([refine(source, target, start, _ROUGH, scale=scale).matrix for start in starts])
    return np.asarray(matrices[best_fit(source, target, matrices)])


def polish(source: Surface, target: Surface, start: Floats, *, scale: bool) -> Registration:
    return refine(source, target, start, _FINE, scale=scale)


def overlays(source: Surface, target: Surface, rotations: Floats, *, scale: bool) -> Floats:
    """Each rotation, with the centres and perhaps the sizes made to agree."""
    (source_centre, source_radius), (target_centre, target_radius) = source.ball, target.ball
    return compose(rotations * (target_radius / source_radius if scale else 1), source_centre, target_centre)


def align_nearby(source: Surface, target: Surface, *, scale: bool) -> Registration:
    starts = np.array([np.eye(4), overlays(source, target, np.eye(3), scale=scale)])
    return polish(source, target, best_start(source, target, starts, scale=scale), scale=scale)

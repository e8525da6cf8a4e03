"""The pose of a whole shape, by trying rotations."""

from itertools import permutations, product

import numpy as np

from chamfer_eval.arrays import Floats
from chamfer_eval.registration.robust import best_start, misfit, overlays
from chamfer_eval.registration.surface import Surface

_TRIED, _REFINED = 3000, 12
_DISTINCT = np.cos(np.radians(25))  # rotations nearer than this would refine to one pose

# Every way to reorder and reverse the axes: the identity first, and mirror images last.
AXIS_CHANGES = np.array(
    sorted(
        (np.eye(3)[list(order)] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3)),
        key=lambda matrix: (np.linalg.det(matrix) < 0, np.count_nonzero(matrix != np.eye(3))),
    )
)


def search_rotations(source: Surface, target: Surface, dimensions: int, *, scale: bool) -> Floats:
    rotations = _turns_in_the_plane() if dimensions == 2 else np.concatenate([AXIS_CHANGES[:24], _spread_rotations()])
    starts = overlays(source, target, rotations, scale=scale)
    coarse = Surface(source.few(2000)), Surface(target.few(2000))
    ranking = np.argsort(misfit(*coarse, starts, 100, near=0.3))[: _TRIED // 10]
    chosen = [0]  # the unrotated pose, which wins a tie
    for index in ranking[np.argsort(misfit(*coarse, starts[ranking], 500), kind="stable")]:
        cosines = (np.einsum("nij,ij->n", rotations[chosen], rotations[index]) - 1) / 2
        if len(chosen) <= _REFINED and (cosines < _DISTINCT).all():
            chosen.append(index)
    return best_start(source, target, starts[chosen], scale=scale)


def _spread_rotations() -> Floats:
    """Alexa's super-Fibonacci spiral over the quaternions."""
    from scipy.spatial.transform import Rotation

    steps = np.arange(_TRIED) + 0.5
    inner, outer = np.sqrt(steps / _TRIED), np.sqrt(1 - steps / _TRIED)
    alpha, beta = 2 * np.pi * steps / np.sqrt(2), 2 * np.pi * steps / 1.533751168755204
    quaternions = np.column_stack(
        [inner * np.sin(alpha), inner * np.cos(alpha), outer * np.sin(beta), outer * np.cos(beta)]
    )
    return np.asarray(Rotation.from_quat(quaternions).as_matrix())


def _turns_in_the_plane() -> Floats:
    angles = np.radians(np.arange(0, 360, 3))
    return np.array(
        [[[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]] for cos, sin in zip(np.cos(angles), np.sin(angles), strict=True)]
    )

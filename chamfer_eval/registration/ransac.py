"""A similarity from pairs of which many are wrong."""

import numpy as np

from chamfer_eval.arrays import Counts, Floats
from chamfer_eval.registration.similarity import fit_similarity
from chamfer_eval.threads import parallel_spans


def best_draw(source: Floats, target: Floats, draws: Counts, limit: float, *, scale: bool) -> tuple[Floats, Floats]:
    """Fit each row of `draws`. The most pairs under `limit` wins, then their least error; it is not fitted again.

    Returns the transform, and the distances of its inliers.
    """
    homogeneous = np.vstack([source.T, np.ones(len(source))])

    def attempt(start: int, stop: int) -> tuple[int, float, Floats, Floats]:
        matrices = fit_similarity(source[draws[start:stop]], target[draws[start:stop]], scale=scale)
        offsets = (matrices[:, :3].reshape(-1, 4) @ homogeneous).reshape(stop - start, 3, -1) - target.T
        squares = np.einsum("rdn,rdn->rn", offsets, offsets)
        inliers = squares < limit * limit
        counts, errors = np.count_nonzero(inliers, axis=1), np.einsum("rn,rn->r", squares, inliers)
        winner = np.lexsort([errors, -counts])[0]
        return -counts[winner], errors[winner], matrices[winner].copy(), np.sqrt(squares[winner, inliers[winner]])

    return min(parallel_spans(attempt, len(draws), (1 << 16) // len(source) + 1), key=lambda best: best[:2])[2:]

"""The least-squares rotation, translation and scale between paired points (Umeyama 1991)."""

import numpy as np

from chamfer_eval.arrays import Floats


def apply(matrix: Floats, points: Floats) -> Floats:
    """For few points; either argument may be a stack."""
    return points @ np.swapaxes(matrix[..., :3, :3], -1, -2) + matrix[..., None, :3, 3]


def inverse(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.inv(matrix), np.float64)


def compose(linear: Floats, source: Floats, target: Floats) -> Floats:
    """The transform with this linear part that takes the point `source` to `target`. Each may be a stack."""
    size = linear.shape[-1]
    matrix = np.tile(np.eye(4), (*linear.shape[:-2], 1, 1))
    matrix[..., :size, :size] = linear
    matrix[..., :size, 3] = target - (linear @ source[..., None])[..., 0]
    return matrix


def scale_of(matrix: Floats) -> float:
    return float(np.linalg.norm(matrix[:3, 0]))


def best_linear(covariance: Floats, variance: Floats | float | None) -> Floats:
    """From the mean of (y - mean y)(x - mean x)ᵀ: a rotation, which is scaled if the variance of x is given."""
    u, singular, vt = np.linalg.svd(covariance)
    signs = np.ones_like(singular)
    signs[..., -1] = np.sign(np.linalg.det(u @ vt))
    if variance is not None:
        trace = (singular * signs).sum(axis=-1)
        signs *= np.divide(trace, variance, out=np.ones_like(trace), where=(trace > 0) & (variance > 0))[..., None]
    return np.asarray((u * signs[..., None, :]) @ vt)


def fit_similarity(source: Floats, target: Floats, *, scale: bool) -> Floats:
    """From (..., n, d) points to the same number."""
    source_mean, target_mean = source.mean(axis=-2), target.mean(axis=-2)
    x, y = source - source_mean[..., None, :], target - target_mean[..., None, :]
    variance = np.square(x).sum(axis=(-1, -2)) if scale else None
    return compose(best_linear(np.swapaxes(y, -1, -2) @ x, variance), source_mean, target_mean)

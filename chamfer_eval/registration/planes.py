"""The point-to-plane update: the small motion that best brings points onto planes."""

import numpy as np

from chamfer_eval.arrays import Floats
from chamfer_eval.registration.similarity import compose


def plane_moments(points: Floats, matches: Floats, normals: Floats, pivot: Floats) -> Floats:
    """The normal equations for turning, shifting and scaling about `pivot`. A normal's length weighs its pair."""
    arms = points - pivot
    leverage, errors = np.einsum("nd,nd->n", arms, normals), np.einsum("nd,nd->n", matches - points, normals)
    rows = np.column_stack([np.cross(arms, normals), normals, leverage, errors])
    return rows.T @ rows


def plane_update(moments: Floats, pivot: Floats, radius: float, *, scale: bool) -> Floats:
    """A motion that the planes leave free, such as sliding along a floor, stays at 0."""
    units = np.array([1 / radius] * 3 + [1.0] * 3 + [scale / radius])  # so that "free" means the same in any unit
    solution = units * np.linalg.lstsq(moments[:7, :7] * np.outer(units, units), moments[:7, 7] * units, rcond=1e-12)[0]
    (cx, cy, cz), (sx, sy, sz) = np.cos(solution[:3]), np.sin(solution[:3])
    about_x = np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    about_z = np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
    growth = np.exp(solution[6].clip(-0.5, 0.5))
    return compose(growth * about_z @ about_y @ about_x, pivot, pivot + solution[3:6])

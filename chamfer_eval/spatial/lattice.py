"""DTU's lattice: on the triangle (A, B, C), the points A + a (B - A) + b (C - A) with a + b < 1,
where a = (i + 0.5) / n1 and b = (j + 0.5) / n2.
"""

import math

import numpy as np

from chamfer_eval.arrays import Floats, Indices
from chamfer_eval.spatial.jit import inlined, kernel, signed
from chamfer_eval.spatial.lanes import greater, lesser
from chamfer_eval.spatial.norms import Point, corners, dot, minus
from chamfer_eval.threads import parallel_spans

_BATCH = 1 << 15  # faces to a task
_FINEST = 2.0**50  # past this many steps along an edge, a float cannot tell one row from the next


def lattice_counts(vertices: Floats, faces: Indices, spacing: float, box: Floats, limit: int) -> Floats:
    """How many lattice points each face has within the (2, 3) box, whose bounds may be infinite.

    If their sum passes `limit`, some may be estimates.
    """
    counts, nowhere = np.empty(len(faces)), np.empty((0, 3))

    def count(start: int, stop: int) -> None:
        _lattice(vertices, faces[start:stop], spacing, box, float(limit), counts[start:stop], nowhere)

    parallel_spans(count, len(faces), _BATCH)
    return counts


def fill_lattice(vertices: Floats, faces: Indices, spacing: float, box: Floats, counts: Floats, out: Floats) -> None:
    """Write the points that `lattice_counts` counted."""
    ends = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])

    def fill(start: int, stop: int) -> None:
        _lattice(vertices, faces[start:stop], spacing, box, np.inf, counts[start:stop], out[ends[start] : ends[stop]])

    parallel_spans(fill, len(faces), _BATCH)


@inlined
def _cross(u: Point, v: Point) -> Point:
    return u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


@inlined
def _norm(u: Point) -> float:
    return math.sqrt(dot(u, u))


@kernel
def _lattice(
    vertices: Floats, faces: Indices, spacing: float, box: Floats, limit: float, counts: Floats, out: Floats
) -> None:
    """Count each face's points, and write them if `out` has rows."""
    total = 0.0
    for face in range(len(faces)):
        corner, second, third = corners(vertices, faces, face)
        e1, e2 = minus(second, corner, 1.0), minus(third, corner, 1.0)
        normal = _cross(e1, e2)
        l1, l2, twice_area = _norm(e1), _norm(e2), _norm(normal)
        step = spacing * math.sqrt(l1 * l2 / twice_area)
        n1, n2 = np.floor(l1 / step), np.floor(l2 / step)
        counts[face] = 0
        if not (twice_area > 0 and n1 > 0 and n2 > 0):
            continue

        # The box spans only these values of a, which is linear in space.
        gradient, a0, a1 = _cross(e2, normal), 0.0, 0.0
        for axis in range(3):
            if gradient[axis] != 0:
                slope = gradient[axis] / twice_area / twice_area
                low, high = slope * (box[0, axis] - corner[axis]), slope * (box[1, axis] - corner[axis])
                a0, a1 = a0 + lesser(low, high), a1 + greater(low, high)
        i, rows_end = np.floor(greater(a0, 0.0) * n1), np.ceil(lesser(a1, 1.0) * n1)
        if i < rows_end and (total > limit or rows_end - i > limit or greater(n1, n2) > _FINEST):
            estimate = (rows_end - i) * n2 / 2
            counts[face] = estimate if total > limit else greater(estimate, limit + 1)
            continue

        while i < rows_end:
            a = (i + 0.5) / n1
            i += 1
            row_end = np.ceil((1 - a) * n2 - 0.5)  # then the reference's own test decides a tie
            row_end += a + (row_end + 0.5) / n2 < 1
            row_end -= a + (row_end - 0.5) / n2 >= 1
            j = 0.0
            for axis in range(3):
                origin = corner[axis] + a * e1[axis]
                if e2[axis] != 0:
                    low, high = (box[0, axis] - origin) / e2[axis], (box[1, axis] - origin) / e2[axis]
                    j = greater(np.ceil(lesser(low, high) * n2 - 0.5), j)
                    row_end = lesser(np.floor(greater(low, high) * n2 + 0.5), row_end)
                elif not box[0, axis] <= origin <= box[1, axis]:
                    row_end = 0.0
            made = greater(row_end - j, 0.0)
            for n in range(signed(made) if len(out) else 0):
                b = (j + n + 0.5) / n2
                for axis in range(3):
                    out[signed(total) + n, axis] = e1[axis] * a + e2[axis] * b + corner[axis]
            counts[face] += made
            total += made

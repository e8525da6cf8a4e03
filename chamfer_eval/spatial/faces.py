"""Points on a mesh's faces, and the angles between their normals."""

import numpy as np

from chamfer_eval.arrays import Floats, Indices
from chamfer_eval.spatial.jit import kernel, unsigned
from chamfer_eval.spatial.norms import corners, dot, point_at


@kernel
def place_on_faces(
    vertices: Floats,
    faces: Indices,
    areas: Floats,
    draws: Floats,
    radial: Floats,
    along: Floats,
    points: Floats,
    chosen: Indices,
) -> None:
    """Each rising draw picks the face whose cumulative area first exceeds it, from `chosen[0]` on."""
    face = unsigned(chosen[0])
    for n in range(unsigned(len(draws))):
        while face + unsigned(1) < unsigned(len(areas)) and areas[face] <= draws[n]:
            face += unsigned(1)
        a, b, c = corners(vertices, faces, face)
        root, chosen[n] = np.sqrt(radial[n]), face
        for axis in range(3):
            points[n, axis] = a[axis] + root * (b[axis] - a[axis] + along[n] * (c[axis] - b[axis]))


@kernel
def fill_cosines(first: Floats, first_rows: Indices, second: Floats, second_rows: Indices, cosines: Floats) -> None:
    """Between those rows of two arrays of directions, which may have any length but 0."""
    for n in range(len(cosines)):
        a, b = point_at(first, first_rows[n]), point_at(second, second_rows[n])
        cosines[n] = min(max(dot(a, b) / (np.sqrt(dot(a, a)) * np.sqrt(dot(b, b))), -1.0), 1.0)

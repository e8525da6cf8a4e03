"""Outlines in the plane: from masks, and to points."""

import numpy as np

from chamfer_eval.arrays import Flags, Floats, Indices
from chamfer_eval.geometry import Geometry


def closed_loops(sizes: list[int]) -> Indices:
    """The segments of polygons whose vertices follow one another."""
    stops = np.cumsum(sizes)
    ends = np.arange(1, stops[-1] + 1)
    ends[stops - 1] = stops - sizes
    return np.column_stack([np.arange(stops[-1]), ends]).astype(np.int32)


def trace(mask: Flags) -> list[Floats]:
    """The outlines of the foreground and of its holes, as (x, y) polygons through the centres of their pixels.

    Those are the pixels with a background pixel beside them. Pixels that touch at a corner are joined, as in OpenCV.
    """
    width, pixels = mask.shape[1] + 2, np.pad(mask, 1).ravel()
    steps = np.array([-width, 1, width, -1])  # up, right, down, left
    # A crack is one side of a foreground pixel that faces the background. Each leads clockwise to exactly one other.
    cracks = np.sort(
        np.concatenate([4 * np.flatnonzero(pixels & ~np.roll(pixels, -step)) + n for n, step in enumerate(steps)])
    )
    here, side = np.divmod(cracks, 4)
    ahead = here + steps[(side + 1) % 4]
    corner = ahead + steps[side]
    turned = np.where(pixels[ahead], 4 * ahead + side, 4 * here + (side + 1) % 4)
    following = np.searchsorted(cracks, np.where(pixels[corner], 4 * corner + (side - 1) % 4, turned)).tolist()

    polygons, seen = [], [False] * len(cracks)
    for crack in range(len(cracks)):
        loop = []
        while not seen[crack]:
            seen[crack] = True
            loop.append(crack)
            crack = following[crack]
        if loop:
            path = here[loop]
            path = path[moves] if (moves := path != np.roll(path, 1)).any() else path[:1]
            polygons.append(np.column_stack([path % width, path // width]) - 1.0)
    return polygons


def sample_segments(contour: Geometry, count: int, random: np.random.Generator) -> Floats:
    """A random point in each of `count` equal stretches of its length, and a vertex of any outline that gets none."""
    first, second = contour.triangles[:, :2].T
    starts, runs = contour.points[first], contour.points[second] - contour.points[first]
    reached = np.cumsum(lengths := np.linalg.norm(runs, axis=1))
    if not reached[-1]:
        return np.asarray(starts)
    places = (np.arange(count) + random.random(count)) * (reached[-1] / count)
    chosen = np.searchsorted(reached, places).clip(np.flatnonzero(lengths)[0], np.flatnonzero(lengths)[-1])
    points = starts[chosen] + runs[chosen] * (1 - (reached[chosen] - places) / lengths[chosen])[:, None]

    begins = np.flatnonzero(np.concatenate([[True], first[1:] != second[:-1]]))
    is_missed = np.add.reduceat(np.bincount(chosen, minlength=len(first)), begins) == 0
    return np.concatenate([points, starts[begins[is_missed]]])

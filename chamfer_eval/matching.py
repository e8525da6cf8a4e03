"""Chamfer matching: find a template's outline among the edges of an image.

Points are (x, y) in pixels, and `edges` is a 2D array that is true on an edge.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from chamfer_eval.arrays import Counts, Flags, Floats
from chamfer_eval.errors import InputError, UsageError

BARROW, BORGEFORS = (2, 3), (3, 4)  # what a step costs along an axis, and along a diagonal
_COARSEST_RADIUS = 5  # pixels: a smaller template loses its shape
_PLACES, _KEPT = 16, 512  # poses for each angle and scale, and in all, on the coarsest level
_OUTSIDE = 3  # what a point beyond the image counts as there, in pixels


class Pose(NamedTuple):
    """The template is scaled and turned about the origin, from x towards y, and then moved by (x, y)."""

    x: float
    y: float
    angle: float  # degrees
    scale: float
    distance: float  # from its points to the edges, in pixels: the root of the mean square

    def apply(self, template: ArrayLike) -> Floats:
        moved = _complex(template) * self.scale * np.exp(1j * np.radians(self.angle)) + complex(self.x, self.y)
        return np.column_stack([moved.real, moved.imag])


def distance_transform(edges: ArrayLike, steps: tuple[int, int] = BARROW) -> Counts:
    """Each pixel's cheapest path to an edge, by two raster passes. Divided by `steps[0]`, it is in pixels."""
    flags, (straight, diagonal) = _flags(edges), steps
    table = np.where(flags, 0, diagonal * sum(flags.shape))
    ramp = straight * np.arange(table.shape[1])
    for view in (table, table[::-1, ::-1]):
        for above, row in zip([view[0], *view[:-1]], view, strict=True):
            np.minimum(row, above + straight, out=row)
            np.minimum(row[1:], above[:-1] + diagonal, out=row[1:])
            np.minimum(row[:-1], above[1:] + diagonal, out=row[:-1])
            row[:] = np.minimum.accumulate(row - ramp) + ramp  # each pixel from its left neighbour, all at once
    return table


def score(transform: Counts, points: ArrayLike) -> int:
    """Barrow's measure: the sum of the transform under the points, each at its nearest pixel."""
    places = _complex(points)
    x, y = np.rint([places.real, places.imag])
    if not ((x >= 0) & (x < transform.shape[1]) & (y >= 0) & (y < transform.shape[0])).all():
        raise InputError("points", "do not all lie in the image", "Give (x, y) in pixels, with x the column.")
    return int(transform[y.astype(int), x.astype(int)].sum())


def find_pose(
    edges: ArrayLike,
    template: ArrayLike,
    *,
    angles: Sequence[float] = (-180, 180),
    scales: Sequence[float] = (1, 1),
) -> Pose:
    """Borgefors' search: a grid of poses on a coarse copy of the edges, and the best refined on ever finer ones.

    Args:
        edges: The image's edges.
        template: (N, 2) points along the outline to find, about a pixel apart.
        angles: The least and the greatest turn, in degrees.
        scales: The least and the greatest scale.
    """
    if not (
        np.shape(angles) == np.shape(scales) == (2,) and angles[0] <= angles[1] and 0 < scales[0] <= scales[1] < np.inf
    ):
        raise UsageError(
            "angles and scales", "are not two ranges", "Give each as (least, greatest), with scales above 0."
        )
    points, pyramid = _complex(template), [_flags(edges)]
    centre = points.mean()
    radius = max(float(np.sqrt(np.mean(np.abs(points - centre) ** 2))), 1.0)
    while radius * scales[0] / 2 ** len(pyramid) >= _COARSEST_RADIUS:
        fine = np.pad(pyramid[-1], [(0, size % 2) for size in pyramid[-1].shape])
        pyramid.append(fine[::2, ::2] | fine[1::2, ::2] | fine[::2, 1::2] | fine[1::2, 1::2])

    # A pose is where the template's centre goes, its angle, and the logarithm of its scale.
    (height, width), turn = pyramid[0].shape, np.radians(np.clip(angles, angles[0], angles[0] + 360))
    low, high = np.array([[0, 0, turn[0], np.log(scales[0])], [width - 1, height - 1, turn[1], np.log(scales[1])]])
    pixel = np.array([1, 1, 1 / (radius * scales[1]), 1 / (radius * scales[1])])  # what moves its points by one
    fields = [
        _Field(
            distance_transform(level, BORGEFORS) / BORGEFORS[0],
            2**n,
            (points - centre)[:: min(2**n, len(points) // 24 + 1)],
        )
        for n, level in enumerate(pyramid)
    ]
    counts = np.ceil((high - low) / (fields[-1].pixel * pixel)).astype(int) + 1
    turns = product(*map(np.linspace, low[2:], high[2:], counts[2:]))
    poses = np.concatenate([fields[-1].best_places(angle, growth) for angle, growth in turns])
    if angles[1] - angles[0] >= 360:
        low[2], high[2] = -np.inf, np.inf

    for done, field in enumerate(reversed(fields)):
        poses = field.descend(field.best(poses, max(_KEPT >> done, 16)), field.pixel * pixel, low, high)
    for share in (1 / 2, 1 / 4, 1 / 8):
        poses = field.descend(poses, share * pixel, low, high)
    x, y, angle, growth = best = field.best(poses, 1)[0]
    origin = complex(x, y) - centre * np.exp(growth + 1j * angle)
    degrees = (np.degrees(angle) - angles[0] + 1e-9) % 360 + angles[0] - 1e-9
    return Pose(*map(float, (origin.real, origin.imag, round(degrees, 6), np.exp(growth), field.costs(best[None])[0])))


class _Field(NamedTuple):
    """One level of the pyramid."""

    distances: Floats
    pixel: int
    points: Floats  # complex, about the template's centre

    def costs(self, poses: Floats) -> Floats:
        from scipy.ndimage import map_coordinates

        costs = []
        for x, y, angle, growth in (part.T[..., None] for part in np.array_split(poses, len(poses) // 1024 + 1)):
            places = (self.points * np.exp(growth + 1j * angle) + x + 1j * y + 0.5 + 0.5j) / self.pixel - 0.5 - 0.5j
            coordinates = np.array([places.imag, places.real])
            within = coordinates.clip(0, np.reshape(self.distances.shape, (2, 1, 1)) - 1)
            found = map_coordinates(self.distances, within, order=1) + np.abs(coordinates - within).sum(axis=0)
            costs.append(np.sqrt(np.square(found).mean(axis=1)))
        return np.concatenate(costs)

    def best_places(self, angle: float, growth: float) -> Floats:
        """The best few poses with this angle and scale, of those with the centre on each pixel."""
        offsets = self.points * np.exp(growth + 1j * angle) / self.pixel
        reach, (height, width) = int(np.abs(offsets).max()) + 1, self.distances.shape
        squares, totals = (
            np.pad(np.square(self.distances), reach, constant_values=_OUTSIDE**2),
            np.zeros((height, width)),
        )
        for x, y in np.rint([offsets.real, offsets.imag]).astype(int).T + reach:
            totals += squares[y : y + height, x : x + width]
        y, x = np.divmod(np.argpartition(totals.ravel(), min(_PLACES, totals.size) - 1)[:_PLACES], width)
        return np.column_stack(
            np.broadcast_arrays((x + 0.5) * self.pixel - 0.5, (y + 0.5) * self.pixel - 0.5, angle, growth)
        )

    def best(self, poses: Floats, count: int) -> Floats:
        poses = np.unique(poses.round(9), axis=0)
        return poses[np.argsort(self.costs(poses), kind="stable")[:count]]

    def descend(self, poses: Floats, steps: Floats, low: Floats, high: Floats) -> Floats:
        """Move each pose by one step at a time, until none lowers its cost."""
        free = np.diag(steps)[low < high]
        moves, poses, moving = np.vstack([np.zeros(4), free, -free]), poses.copy(), np.arange(len(poses))
        while len(moving):
            tried = (poses[moving, None] + moves).clip(low, high)
            choice = self.costs(tried.reshape(-1, 4)).reshape(len(moving), -1).argmin(axis=1)
            poses[moving] = tried[np.arange(len(moving)), choice]
            moving = moving[choice > 0]
        return poses


def _flags(edges: ArrayLike) -> Flags:
    flags = np.asarray(edges, bool)
    if flags.ndim != 2 or not flags.any():
        raise InputError("edges", "is not a 2D array with an edge in it", "Give an image that is true on its edges.")
    return flags


def _complex(points: ArrayLike) -> Floats:
    array = np.asarray(points, float)
    array = array[:, 0] if array.shape[1:] == (1, 2) else array  # as OpenCV has them
    if array.ndim != 2 or array.shape[1] != 2 or not array.size or not np.isfinite(array).all():
        raise InputError("points", f"has shape {array.shape}, or is not finite", "Give an (N, 2) array of (x, y).")
    return np.asarray(array[:, 0] + 1j * array[:, 1])

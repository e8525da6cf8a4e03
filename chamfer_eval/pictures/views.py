"""Which points of an error map to show, and from where."""

import re
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from chamfer_eval.arrays import Counts, Floats
from chamfer_eval.error_maps import ErrorMap, ErrorMaps
from chamfer_eval.errors import UsageError

TITLES = "Accuracy: the prediction", "Completeness: the ground truth"
_CELLS = 40  # across the grid that tells which points are in front


class Angle(NamedTuple):
    azimuth: float | None = None  # in degrees; None until it is chosen
    elevation: float = 0
    up: str = "z"
    cut: bool = False  # whether the near half is left out, to show the inside

    @classmethod
    def parse(cls, text: str) -> Self:
        number = r"(-?\d{1,3}(?:\.\d+)?),"
        found = re.fullmatch(rf"(?:{number}{number})?(?:(-?[xyz]),)?(cut,)?", text.lower().replace(" ", "") + ",")
        if found is None:
            remedy = "Write it as 30,20 in degrees, as y if y is up, or as 30,20,y,cut."
            raise UsageError(f"--angle {text}", "is not an azimuth and an elevation", remedy)
        return cls(float(found[1]) if found[1] else None, float(found[2] or 0), found[3] or "z", bool(found[4]))

    def facing_the_error(self, maps: ErrorMaps, top: float) -> Self:
        """Unless it is given, the view that shows most of the error. A flat shape is seen as in an image."""
        if self.azimuth is not None:
            return self
        if is_flat(maps):
            return type(self)(0, 0, "-y")
        samples = [
            (side.points[rows], side.distances[rows]) for side in maps for rows in [spread(side, 15_000, scored=True)]
        ]
        low, high = frame_of(samples[1][0])

        def shown(angle: Self) -> float:
            total = 0.0
            for points, distances in samples:
                x, y, depth = angle.axes @ ((points - (low + high) / 2) / (high - low).max()).T
                kept = (np.maximum(np.abs(x), np.abs(y)) < 0.5) & ((depth < 0) | (not angle.cut))
                cells = ((x[kept] + 0.5) * _CELLS).astype(int) * (_CELLS + 1) + ((y[kept] + 0.5) * _CELLS).astype(int)
                front = np.full((_CELLS + 1) ** 2, -np.inf)
                np.maximum.at(front, cells, depth[kept])
                seen = depth[kept] > front[cells] - 0.05
                total += (np.minimum(distances[kept][seen] / top, 2) ** 3 / np.bincount(cells[seen])[cells[seen]]).sum()
            return total / (1.5 if angle.cut else 1)

        views = product(range(0, 360, 30), (20, 45), {self.cut, True})
        return max((type(self)(azimuth, elevation, self.up, cut) for azimuth, elevation, cut in views), key=shown)

    @property
    def axes(self) -> Floats:
        """As rows: to the right, upwards, and towards the eye."""
        azimuth, elevation = np.radians([self.azimuth or 0, self.elevation])
        right = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
        eye = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
        axes = np.array([right, np.cross(eye, right), eye]) * ([-1, 1, -1] if self.up[0] == "-" else 1)
        return np.asarray(np.roll(axes, "zxy".index(self.up[-1]), axis=1))

    def __str__(self) -> str:
        return f"{self.azimuth:g},{self.elevation:g},{self.up}" + ",cut" * self.cut


def is_flat(maps: ErrorMaps) -> bool:
    return not any(np.ptp(side.points[:, 2]) for side in maps)


def spread(side: ErrorMap, count: int, *, scored: bool) -> Counts:
    """The rows of at most `count` of its scored points, or of the others. A stride would follow a scan's lines."""
    rows = np.flatnonzero(side.masked_out != scored)
    if len(rows) <= count:
        return rows
    return np.asarray(
        rows[((np.arange(count) + np.random.default_rng(0).random(count)) * len(rows) / count).astype(int)]
    )


def frame_of(points: Floats) -> tuple[Floats, Floats]:
    """The corners of a box around nearly all the points, with a margin. Far floaters would leave the rest a dot."""
    low, high = np.percentile(points, [0.2, 99.8], axis=0)
    margin = 0.1 * (high - low).max() or 1
    return low - margin, high + margin

"""Which points of an error map to show, and from where."""

import re
from typing import NamedTuple, Self

import numpy as np

from chamfer_eval.arrays import Counts, Floats
from chamfer_eval.error_maps import ErrorMap, ErrorMaps
from chamfer_eval.errors import UsageError


class Angle(NamedTuple):
    azimuth: float  # degrees
    elevation: float
    up: str = "z"

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(
            r"(-?\d{1,3}(?:\.\d+)?),(-?\d{1,2}(?:\.\d+)?)(?:,(-?[xyz]))?", text.lower().replace(" ", "")
        )
        if found is None:
            remedy = "Write it as 30,20 in degrees, or as 30,20,y if y is up."
            raise UsageError(f"--angle {text}", "is not an azimuth and an elevation", remedy)
        return cls(float(found[1]), float(found[2]), found[3] or "z")

    @classmethod
    def facing_the_error(cls, maps: ErrorMaps, top: float) -> Self:
        """With z up. A flat shape is seen from above, with y down as in an image."""
        pull = np.zeros(3)
        for side in maps:
            rows = spread(side, 20_000, scored=True)
            offsets = side.points[rows] - np.median(side.points[rows], axis=0)
            weights = np.minimum(side.distances[rows] / top, 1) ** 4
            pull += (weights - weights.mean()) @ np.sign(offsets) / len(rows)
        if not any(np.ptp(side.points[:, 2]) for side in maps):
            return cls(0, 0, "-y")
        azimuth, elevation = np.degrees([np.arctan2(pull[1], pull[0]), np.arctan2(pull[2], np.hypot(*pull[:2]))])
        return cls(5 * round(azimuth / 5), 5 * round(np.clip(elevation, 20, 50) / 5))

    @property
    def axes(self) -> Floats:
        """As rows: to the right, upwards, and towards the eye."""
        azimuth, elevation = np.radians([self.azimuth, self.elevation])
        right = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
        eye = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
        axes = np.array([right, np.cross(eye, right), eye]) * ([-1, 1, -1] if self.up[0] == "-" else 1)
        return np.asarray(np.roll(axes, "zxy".index(self.up[-1]), axis=1))

    def __str__(self) -> str:
        return f"{self.azimuth:g},{self.elevation:g},{self.up}"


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

"""One colour scale for every picture."""

import math

import numpy as np

from chamfer_eval.arrays import Bytes
from chamfer_eval.error_maps import ErrorMap, ErrorMaps

# Viridis, whose lightness rises evenly, at 17 stops.
SCALE = (
    *("#440154", "#48186a", "#472d7b", "#424086", "#3b528b", "#33638d", "#2c728e", "#26828e", "#21918c"),
    *("#1fa088", "#28ae80", "#3fbc73", "#5ec962", "#84d44b", "#addc30", "#d8e219", "#fde725"),
)
CUT_OFF, MASKED_OUT = "#e8282b", "#c8c8c8"
PRED, GT, BOTH = "#d55e00", "#0072b2", "#222222"  # safe for the colour-blind

_LEVELS = 254


def _rgb(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


_STOPS = np.array([_rgb(colour) for colour in SCALE]).T
_RAMP = [np.interp(np.linspace(0, len(SCALE) - 1, _LEVELS), range(len(SCALE)), channel) for channel in _STOPS]
_PALETTE = np.vstack([np.rint(_RAMP).T, _rgb(CUT_OFF), _rgb(MASKED_OUT)]).astype(np.uint8)


def top_of_scale(maps: ErrorMaps, given: float | None) -> float:
    """Unless it is given, a round distance that about 95% of each side is within."""
    if given:
        return given
    samples = [side.judged[:: len(side.judged) // 100_000 + 1] for side in maps if len(side.judged)]
    reach = max((float(np.percentile(sample, 95)) for sample in samples), default=0)
    reach = min(reach, max(side.cutoff for side in maps)) or max(float(np.nanmax(side.distances)) for side in maps) or 1
    decade = 10.0 ** math.floor(math.log10(reach))
    return float(f"{next(step * decade for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15) if step * decade >= reach):.2g}")


def colours(side: ErrorMap, top: float, rows: slice | np.ndarray = slice(None)) -> Bytes:
    """(n, 3), from 0 to 255."""
    distances = side.distances[rows]
    levels = np.fmin(distances * ((_LEVELS - 1) / top) + 0.5, _LEVELS - 1).astype(np.uint8)
    levels[distances >= side.cutoff], levels[np.isnan(distances)] = _LEVELS, _LEVELS + 1
    return _PALETTE.take(levels, axis=0)

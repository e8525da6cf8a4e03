"""Cubic cells, and tiles of cells that fit in cache. Both are hashed, so a cloud may span any extent."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from chamfer_eval.arrays import Floats, Indices, Keys
from chamfer_eval.spatial.jit import inlined, kernel, signed, unsigned
from chamfer_eval.spatial.keys import HALF, counting_sort
from chamfer_eval.threads import parallel_map, parallel_spans

Outcome = TypeVar("Outcome")
Grid = tuple[float, float, float, float]  # the origin, then a cell's edge
Cell = tuple[int, int, int]

_BATCH = 1 << 17  # points to a task


class Tiles(NamedTuple):
    """Consecutive groups of whole tiles: group g is `keys[edges[g]:edges[g + 1]]`, its rows ascending."""

    keys: Keys
    edges: Indices

    @property
    def largest(self) -> int:
        return int(np.diff(self.edges).max())


@inlined
def _whole(value: float) -> int:
    """Rounded down. Past what an integer holds, the float's own bits keep values in order and apart."""
    if abs(value) < 1e18:
        return signed(np.floor(value))
    bits = signed(np.float64(abs(value)).view(np.int64))
    return bits if value > 0 else -bits


@inlined
def cell_of(x: float, y: float, z: float, grid: Grid) -> Cell:
    return _whole((x - grid[0]) / grid[3]), _whole((y - grid[1]) / grid[3]), _whole((z - grid[2]) / grid[3])


@inlined
def scramble(i: int, j: int, k: int) -> int:
    """32 well-mixed bits for a cell. Numba's integers wrap."""
    mixed = i * 0x2545F4914F6CDD1D + j * 0x5851F42D4C957F2D + k * 0x14057B7EF767814F
    return (mixed ^ mixed >> 29) * 0x3C79AC492BA7B653 >> 32 & 0xFFFFFFFF


def map_tiles(work: Callable[[Tiles], Outcome], points: Floats, grid: Grid, tile_bits: int) -> list[Outcome]:
    """Call `work` in parallel on batches of tiles, each 2 ** tile_bits cells wide."""
    count = len(points)
    bits = min((count >> 11).bit_length(), 14)
    keys, edges = np.empty(count, np.uint64), np.empty((1 << bits) + 1, np.int32)
    counting_sort(_tile_keys(points, grid, tile_bits), keys, 0, count, 32, bits, edges)
    cuts = sorted({*np.searchsorted(edges, range(0, count, _BATCH)).tolist(), 1 << bits})
    return parallel_map(work, [Tiles(keys, edges[first : last + 1]) for first, last in pairwise(cuts)])


def _tile_keys(points: Floats, grid: Grid, tile_bits: int) -> Keys:
    keys = np.empty(len(points), np.uint64)
    parallel_spans(lambda start, stop: _tag(points, start, stop, grid, tile_bits, keys), len(points), _BATCH)
    return keys


@kernel
def _tag(points: Floats, start: int, stop: int, grid: Grid, tile_bits: int, keys: Keys) -> None:
    for row in range(unsigned(start), unsigned(stop)):
        i, j, k = cell_of(points[row, 0], points[row, 1], points[row, 2], grid)
        keys[row] = unsigned(scramble(i >> tile_bits, j >> tile_bits, k >> tile_bits)) << HALF | row

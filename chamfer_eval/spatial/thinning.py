"""Greedy thinning: visit the points by rising priority, and keep each that has no kept point within the spacing.

The rule is sequential, but almost all of it is local. Each tile is settled by itself, in cache and in parallel.
A point that a neighbouring tile might affect *waits*, and so does any later point that it might affect. No waiting
point has a kept neighbour, so together they are a smaller instance of the same problem, for the next round.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from chamfer_eval.arrays import Bytes, Flags, Floats, Indices, Keys
from chamfer_eval.spatial.grid import Grid, Tiles, cell_of, map_tiles, scramble
from chamfer_eval.spatial.jit import inlined, kernel, signed, unsigned
from chamfer_eval.spatial.keys import HALF, ROW, bit_length, counting_sort
from chamfer_eval.spatial.norms import to_points
from chamfer_eval.spatial.tree import FAN

Priorities = NDArray[np.uint32]

_DROPPED, _KEPT, _WAITING = range(3)
_ONE_TILE = 63
_ROUNDS = (5, 7, _ONE_TILE)  # a tile is 2 ** this many cells wide
_EFFORT = 24  # blocks compared per point, before a crowded tile leaves its rest to the next round


def thin(points: Floats, spacing: float, priorities: Priorities) -> Flags:
    """Which points are kept. Priorities should be uniformly random; among equal ones the lower row goes first."""
    verdicts = np.empty(len(points), np.uint8)
    rows: slice | NDArray[np.intp] = slice(None)
    for tile_bits in _ROUNDS:
        if len(points):
            verdicts[rows] = latest = _round(points, spacing, priorities, tile_bits)
            waiting = np.flatnonzero(latest == _WAITING)
            points, priorities = points.take(waiting, axis=0), priorities[waiting]
            rows = waiting if isinstance(rows, slice) else rows[waiting]
    return np.equal(verdicts, _KEPT)


def _round(points: Floats, spacing: float, priorities: Priorities, tile_bits: int) -> Bytes:
    verdicts = np.full(len(points), _DROPPED, np.uint8)
    edge = 2 * spacing * (1 + 1e-9)  # the margin covers rounding in the distance test
    origin = (
        0.382 * edge * 2.0**tile_bits if tile_bits < _ONE_TILE else 0.0
    )  # keeps borders off the axes and each other
    grid = origin, origin, origin, edge

    def settle(tiles: Tiles) -> None:
        room = tiles.largest + FAN
        scratch: tuple[Any, ...] = (
            np.empty((3, room)),
            *np.empty((2, room), np.uint64),
            *np.empty((3, 2 * room), np.int32),
            np.empty((3, room // FAN), np.uint8),
        )
        _settle(points, priorities, *tiles, grid, spacing, tile_bits, verdicts, *scratch)

    if tile_bits < _ONE_TILE:
        map_tiles(settle, points, grid, tile_bits)
    else:
        settle(Tiles(np.arange(len(points), dtype=np.uint64), np.array([0, len(points)], np.int32)))
    return verdicts


@inlined
def _slot(i: int, j: int, k: int, bits: int) -> int:
    """Cells that are neighbours along x get consecutive slots, so that one scan covers them."""
    return (i + scramble(signed(0), j, k)) & ((1 << bits) - 1)


@kernel
def _settle(
    points: Floats,
    priorities: Priorities,
    keys: Keys,
    groups: Indices,
    grid: Grid,
    spacing: float,
    tile_bits: int,
    verdicts: Bytes,
    xyz: Floats,
    unsorted: Keys,
    visits: Keys,
    rows: Indices,
    slots: Indices,
    spare: Indices,
    near: Bytes,
) -> None:
    """Give a verdict on each point of these tiles. `near[v]` has a bit for each point close to one with verdict v."""
    reach = grid[3] / 2
    for group in range(len(groups) - 1):
        first, count = unsigned(groups[group]), signed(groups[group + 1] - groups[group])
        bits = bit_length(count + FAN - 1)

        # Lay the points out by cell.
        for n in range(unsigned(count)):
            row = keys[first + n] & ROW
            i, j, k = cell_of(points[row, 0], points[row, 1], points[row, 2], grid)
            unsorted[n] = unsigned(_slot(i, j, k, bits)) << HALF | n
        counting_sort(unsorted, visits, signed(0), count, signed(32), bits, slots)
        for place in range(unsigned(count)):
            n = visits[place] & ROW
            rows[place] = row = keys[first + n] & ROW
            xyz[0, place], xyz[1, place], xyz[2, place] = points[row, 0], points[row, 1], points[row, 2]
            unsorted[n] = unsigned(priorities[row]) << HALF | place
        for block in range(unsigned((count + FAN - 1) // FAN)):
            near[_KEPT, block] = near[_WAITING, block] = 0

        # Order the visits: by the priority's top bits, then by insertion.
        counting_sort(unsorted, visits, signed(0), count, 64 - bits, bits, spare)
        for turn in range(1, count):
            visit = visits[turn]
            while turn > 0 and visits[turn - 1] >> HALF > visit >> HALF:
                visits[turn], turn = visits[turn - 1], turn - 1
            visits[turn] = visit

        effort = _EFFORT * count
        for turn in range(count):
            place = visits[turn] & ROW
            byte, bit = place // unsigned(FAN), place % unsigned(FAN)
            if near[_KEPT, byte] >> bit & unsigned(1):
                continue
            point = x, y, z = xyz[0, place], xyz[1, place], xyz[2, place]
            i0, j0, k0 = cell_of(x - reach, y - reach, z - reach, grid)
            i1, j1, k1 = cell_of(x + reach, y + reach, z + reach, grid)
            unsure = ((i0 ^ i1) | (j0 ^ j1) | (k0 ^ k1)) >> tile_bits or near[_WAITING, byte] >> bit & unsigned(1)
            verdict = _WAITING if tile_bits < _ONE_TILE and (unsure or effort < 0) else _KEPT
            verdicts[rows[place]] = verdict
            if verdict == _WAITING and effort < 0:
                continue
            for j in range(j0, j1 + 1):
                for k in range(k0, k1 + 1):
                    low, high = unsigned(_slot(i0, j, k, bits)), unsigned(_slot(i1, j, k, bits) + 1)
                    start, stop = (slots[low], slots[high]) if low < high else (np.int32(0), np.int32(count))
                    for at in range(start & -FAN, stop if start < stop else 0, FAN):
                        near[verdict, unsigned(at // FAN)] |= to_points(point, xyz, at, False) <= spacing * spacing
                        effort -= 1

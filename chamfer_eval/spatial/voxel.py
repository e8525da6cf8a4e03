"""Points by the voxel that they are in."""

import numpy as np

from chamfer_eval.arrays import Counts, Flags, Floats, Indices, Keys
from chamfer_eval.spatial.grid import Grid, Tiles, cell_of, map_tiles, scramble
from chamfer_eval.spatial.jit import kernel, signed, unsigned
from chamfer_eval.spatial.keys import ROW, bit_length

_TILE_BITS = 6


def voxel_means(points: Floats, origin: Floats, size: float) -> Floats:
    """A point's voxel is floor((point - origin) / size). Each sum is taken in row order."""
    return np.concatenate(_gathered(points, origin, size, np.empty(0, np.int32)))


def voxel_numbers(points: Floats, origin: Floats, size: float) -> Indices:
    """For each point, a number under n that it shares with exactly those in its voxel."""
    _gathered(points, origin, size, numbers := np.empty(len(points), np.int32))
    return numbers


def sum_of_shares(voxels: Indices, errors: Floats, threshold: float, counted: Flags) -> tuple[float, int]:
    """Over the voxels that have a point which passes or is counted, the share that passes; and how many they are."""
    return _sum_of_shares(voxels, errors, threshold, counted, np.zeros((len(voxels), 2), np.int32))


def _gathered(points: Floats, origin: Floats, size: float, numbers: Indices) -> list[Floats]:
    grid = float(origin[0]), float(origin[1]), float(origin[2]), float(size)

    def average(tiles: Tiles) -> Floats:
        means = np.empty((tiles.edges[-1] - tiles.edges[0], 3))
        cells, table = np.empty((tiles.largest, 4), np.int64), np.empty(4 * tiles.largest + 2, np.int32)
        count = _average(points, *tiles, grid, means, cells, table, numbers)
        return np.empty((0, 3)) if len(numbers) else means[:count]

    return map_tiles(average, points, grid, _TILE_BITS)


@kernel
def _sum_of_shares(
    voxels: Indices, errors: Floats, threshold: float, counted: Flags, tallies: Indices
) -> tuple[float, int]:
    for row in range(unsigned(len(voxels))):
        voxel, passes = unsigned(voxels[row]), errors[row] <= threshold
        tallies[voxel, 0] += passes
        tallies[voxel, 1] += passes | counted[row]
    total, count = 0.0, 0
    for voxel in range(unsigned(len(tallies))):
        total += tallies[voxel, 0] / max(tallies[voxel, 1], 1)
        count += tallies[voxel, 1] > 0
    return total, count


@kernel
def _average(
    points: Floats,
    keys: Keys,
    groups: Indices,
    grid: Grid,
    means: Floats,
    cells: Counts,
    table: Indices,
    numbers: Indices,
) -> int:
    """Returns the number of voxels. `table` hashes into `cells`, whose columns are a voxel's i, j, k and count."""
    done = 0
    for group in range(len(groups) - 1):
        mask, used = (2 << bit_length(signed(groups[group + 1] - groups[group]))) - 1, 0
        for slot in range(mask + 1):
            table[slot] = -1
        for n in range(groups[group], groups[group + 1]):
            row = keys[n] & ROW
            i, j, k = cell_of(points[row, 0], points[row, 1], points[row, 2], grid)
            slot = scramble(i, j, k) & mask
            cell = signed(table[slot])
            while cell >= 0 and (cells[cell, 0] != i or cells[cell, 1] != j or cells[cell, 2] != k):
                slot = (slot + 1) & mask
                cell = signed(table[slot])
            if cell < 0:
                table[slot] = cell = used
                used += 1
                cells[cell, 0], cells[cell, 1], cells[cell, 2], cells[cell, 3] = i, j, k, 0
                means[done + cell, 0] = means[done + cell, 1] = means[done + cell, 2] = 0.0
            cells[cell, 3] += 1
            if len(numbers):
                numbers[row] = groups[0] + done + cell
            for axis in range(3):
                means[done + cell, axis] += points[row, axis]
        for cell in range(used):
            for axis in range(3):
                means[done + cell, axis] /= cells[cell, 3]
        done += used
    return done

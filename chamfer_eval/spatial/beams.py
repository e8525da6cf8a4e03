"""What a laser scan's beams say of other points (Schöps et al. 2017)."""

import numpy as np

from chamfer_eval.arrays import Flags, Floats
from chamfer_eval.spatial.jit import kernel, signed, unsigned
from chamfer_eval.spatial.lanes import first_lane, lane
from chamfer_eval.spatial.norms import Point, to_points
from chamfer_eval.spatial.tree import FAN, Nodes, build_tree
from chamfer_eval.spatial.walk import BEGIN, Frames, frames_for, lanes_of, next_nearest_leaf
from chamfer_eval.threads import parallel_spans

Beam = tuple[float, float]  # its radius at the scanner, and how much that grows for each unit of length


def follow_beams(queries: Floats, scan: Floats, origin: Floats, beam: Beam, nearest: Floats, passed: Flags) -> None:
    """For (3, n) queries, lower `nearest` to the squared distance to the end of any beam that covers the query.

    Set `passed` where such a beam goes on beyond it.
    """
    directions, ranges, centre = np.empty_like(scan), np.empty(len(scan)), (origin[0], origin[1], origin[2])
    count = _aim(scan, centre, directions, ranges)
    if not count:
        return
    tree = build_tree(directions[:count], 32)
    ranges = ranges.take(tree.order)

    def work(start: int, stop: int) -> None:
        frames = frames_for(tree.nodes)
        _follow(queries, start, stop, centre, beam, tree.xyz, tree.nodes, ranges, nearest, passed, frames)

    parallel_spans(work, len(nearest), 1 << 14)


@kernel
def _aim(scan: Floats, origin: Point, directions: Floats, ranges: Floats) -> int:
    """A point at the scanner is no beam. Returns the number of the others."""
    count = 0
    for row in range(unsigned(len(scan))):
        x, y, z = scan[row, 0] - origin[0], scan[row, 1] - origin[1], scan[row, 2] - origin[2]
        ranges[count] = reach = np.sqrt(x * x + y * y + z * z)
        directions[count, 0], directions[count, 1], directions[count, 2] = x / reach, y / reach, z / reach
        count += reach > 0
    return count


@kernel
def _follow(
    queries: Floats,
    start: int,
    stop: int,
    origin: Point,
    beam: Beam,
    directions: Floats,
    nodes: Nodes,
    ranges: Floats,
    nearest: Floats,
    passed: Flags,
    frames: Frames,
) -> None:
    for query in range(unsigned(start), unsigned(stop)):
        x, y, z = queries[0, query] - origin[0], queries[1, query] - origin[1], queries[2, query] - origin[2]
        reach = np.sqrt(x * x + y * y + z * z)
        if reach == 0:
            passed[query] = True
            continue
        # A beam covers the query if their two directions are within this squared chord.
        sine = min(beam[0] / reach + beam[1], 1.0)
        limit = 2 * sine * sine / (1 + np.sqrt(1 - sine * sine))
        direction, level = (x / reach, y / reach, z / reach), signed(BEGIN)
        while True:
            level, first, last = next_nearest_leaf(direction, nodes, frames, level, limit)
            if level == BEGIN:
                break
            for block in range(first, last, FAN):
                chords = to_points(direction, directions, block, False)
                covering = (chords < limit) & lanes_of(block, last)
                while covering:
                    chord, end = lane(chords, first_lane(covering)), ranges[unsigned(block + first_lane(covering))]
                    nearest[query] = min(nearest[query], (reach - end) * (reach - end) + reach * end * chord)
                    passed[query] |= reach * (1 - chord / 2) < end
                    covering &= covering - 1

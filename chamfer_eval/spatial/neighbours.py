"""The k nearest neighbours of each query."""

import numpy as np

from chamfer_eval.arrays import Floats, Indices
from chamfer_eval.spatial.jit import inlined, kernel, signed, unsigned
from chamfer_eval.spatial.lanes import count_lanes, first_lane, lane, least
from chamfer_eval.spatial.norms import point_at, to_points
from chamfer_eval.spatial.tree import FAN, Nodes, Tree, load
from chamfer_eval.spatial.walk import BEGIN, Frames, frames_for, lanes_of, next_nearest_leaf
from chamfer_eval.threads import parallel_spans

_MARGIN = 1.35  # on the squared reach of recent queries, which is the guess for the next


def k_nearest(queries: Floats, target: Tree, k: int) -> Indices:
    """For each of the (n, 3) queries, the places in `target.xyz` of its k nearest, nearest first. Needs k targets."""
    queries, places = np.ascontiguousarray(queries), np.empty((len(queries), k), np.int32)

    def work(start: int, stop: int) -> None:
        room = 2, 2 * k + 3 * FAN
        scratch = np.empty(room), np.empty(room, np.int32), frames_for(target.nodes)
        _k_nearest(queries[start:stop], target.xyz, target.nodes, places[start:stop], *scratch)

    parallel_spans(work, len(queries), 1024)
    return places


@inlined
def _keep_nearest(k: int, count: int, squares: Floats, found: Indices) -> None:
    """Sort the k least of row 0 to its front. Counting the lesser ones takes no branches, unlike a usual sort."""
    for i in range(unsigned(FAN)):
        squares[0, unsigned(count) + i] = np.inf
    for i in range(unsigned(count)):
        found[1, i] = -1
    for i in range(unsigned(count)):
        square, rank = squares[0, i], 0
        for block in range(0, count, FAN):
            rank += count_lanes(load(squares, (0, block)) < square)
        while found[1, unsigned(rank)] >= 0:  # a tie
            rank += 1
        squares[1, unsigned(rank)], found[1, unsigned(rank)] = square, found[0, i]
    for i in range(unsigned(k)):
        squares[0, i], found[0, i] = squares[1, i], found[1, i]


@kernel
def _k_nearest(
    queries: Floats, xyz: Floats, nodes: Nodes, places: Indices, squares: Floats, found: Indices, frames: Frames
) -> None:
    """Collect what lies within a guessed reach, and sort it out. If that is too little, search without the guess."""
    k, query, guess = places.shape[1], 0, np.inf
    while query < len(queries):
        point, level, bound, count = point_at(queries, query), signed(BEGIN), guess, 0
        while True:
            level, first, stop = next_nearest_leaf(point, nodes, frames, level, bound)
            for start in range(first, stop, FAN):
                block = to_points(point, xyz, start, False)
                if k == 1:  # running past the leaf's end is harmless here: those are targets too
                    if block < bound:
                        bound, count = least(block), 1
                        found[0, 0] = start + first_lane(block <= bound)
                    continue
                nearer = (block < bound) & lanes_of(start, stop)
                while nearer:
                    squares[0, unsigned(count)] = lane(block, first_lane(nearer))
                    found[0, unsigned(count)] = start + first_lane(nearer)
                    count, nearer = count + 1, nearer & (nearer - 1)
                if count > 2 * k + FAN:
                    _keep_nearest(k, count, squares, found)
                    count, bound = k, squares[0, k - 1]
            if level == BEGIN:
                break
        if count < k:
            guess = np.inf
            continue
        if k > 1:
            _keep_nearest(k, count, squares, found)
            reach = _MARGIN * squares[0, k - 1]
            guess = (guess + reach) / 2 if guess < 2 * reach else reach
        for rank in range(unsigned(k)):
            places[query, rank] = found[0, rank]
        query += 1

"""Exact nearest neighbours. Queries walk the tree in packets of neighbours, which share one traversal."""

from typing import NamedTuple

import numpy as np

from chamfer_eval.arrays import Flags, Floats, Indices
from chamfer_eval.spatial.jit import inlined, kernel, signed, unsigned
from chamfer_eval.spatial.lanes import first_lane, greatest, least, lesser, loader, store
from chamfer_eval.spatial.norms import length, to_child, to_children, to_points
from chamfer_eval.spatial.tree import FAN, PADDING, Nodes, Tree, load
from chamfer_eval.spatial.walk import FRAME, Frames
from chamfer_eval.threads import parallel_spans

PACKET = PADDING
_ALL = (1 << PACKET) - 1

load_packet = loader(PACKET)


class Matches(NamedTuple):
    distances: Floats
    rows: Indices  # in the target's input; empty unless asked for


def search(
    queries: Tree,
    target: Tree,
    *,
    manhattan: bool = False,
    wanted: Flags | None = None,
    limit: float = np.inf,
    rows: bool = False,
) -> Matches:
    """The nearest target to each query, in the queries' sorted order. `wanted`, in that order too, picks queries.

    A query with no target closer than `limit` gets that distance, and the row -1.
    """
    count, levels = len(queries.order), target.levels
    best, found = np.empty(count + PACKET), np.empty(count if rows else 0, np.int32)
    bound = float(limit if manhattan else limit * limit)
    asked = np.empty(0, bool) if wanted is None else wanted

    def work(start: int, stop: int) -> None:
        scratch = np.empty(PACKET if rows else 0, np.int32), np.empty(levels, FRAME)
        _search(queries.xyz, start, stop, *target, manhattan, bound, asked, best, found, *scratch)

    parallel_spans(work, count, 512 * PACKET)
    if wanted is None:
        return Matches(best[:count], found)
    return Matches(best[:count][wanted], found[wanted] if rows else found)


@inlined
def _walk(
    queries: Floats,
    at: int,
    xyz: Floats,
    nodes: Nodes,
    manhattan: bool,
    best: Floats,
    leaves: Indices,
    frames: Frames,
) -> None:
    """Lower `best` for the packet that begins at `at`, and note where the scan that lowered each lane began."""
    x, y, z = load_packet(queries, (0, at)), load_packet(queries, (1, at)), load_packet(queries, (2, at))
    low, high = (least(x), least(y), least(z)), (greatest(x), greatest(y), greatest(z))
    middle = unsigned(at + PACKET // 2)
    centre = queries[0, middle], queries[1, middle], queries[2, middle]
    bounds = load_packet(best, at)
    worst = greatest(bounds)
    level, entering, fresh = -1, 0, True  # until a leaf is scanned, the bounds are too loose to test
    while True:
        if entering >= 0:
            level += 1
            frame, node = frames[unsigned(level)], nodes[unsigned(entering)]
            gaps = to_children(low, high, node, manhattan)
            store(frame.gaps, 0, gaps)
            frame.node, entering = entering, -1
            pending, choice = gaps < worst, gaps <= least(gaps)
            if fresh and choice & (choice - 1):  # a good first leaf gives good bounds
                gaps = to_children(centre, centre, node, manhattan)
                choice = gaps <= least(gaps)
        else:
            frame = frames[unsigned(level)]
            node = nodes[unsigned(frame.node)]
            pending = choice = frame.pending & (load(frame.gaps, 0) < worst)
        if not pending:
            if level == 0:
                return
            level -= 1
            continue
        k = unsigned(first_lane(choice))
        frame.pending = pending & ~(1 << first_lane(choice))
        active = _ALL if fresh else to_child(x, y, z, node, k, manhattan) < bounds
        if not active:
            continue
        if node.child[k]:
            entering = node.child[k]
            continue
        start, stop = signed(node.start[k]), node.stop[k]
        if active == _ALL:  # the lanes take the packet
            lowered = bounds
            for i in range(unsigned(start), unsigned(stop)):
                lowered = lesser(length(xyz[0, i] - x, xyz[1, i] - y, xyz[2, i] - z, manhattan), lowered)
            store(best, at, lowered)
            active = 0
        while active:  # the lanes take the leaf, for one query after another
            query = unsigned(at + first_lane(active))
            active &= active - 1
            point = queries[0, query], queries[1, query], queries[2, query]
            near, block = to_points(point, xyz, start, manhattan), start + FAN
            while block < stop:  # running past the leaf's end is harmless: those are targets too
                near, block = lesser(near, to_points(point, xyz, block, manhattan)), block + FAN
            best[query] = lesser(least(near), best[query])
        before, bounds = bounds, load_packet(best, at)
        improved = bounds < before if len(leaves) else 0
        while improved:
            leaves[unsigned(first_lane(improved))] = start
            improved &= improved - 1
        worst, fresh = greatest(bounds), False


@kernel
def _search(
    queries: Floats,
    start: int,
    stop: int,
    xyz: Floats,
    order: Indices,
    nodes: Nodes,
    manhattan: bool,
    bound: float,
    wanted: Flags,
    best: Floats,
    found: Indices,
    leaves: Indices,
    frames: Frames,
) -> None:
    for at in range(start, stop, PACKET):
        for query in range(unsigned(at), unsigned(at + PACKET)):  # a lane whose bound is 0 never searches
            best[query] = bound if query < unsigned(stop) and (not len(wanted) or wanted[query]) else 0.0
        for lane in range(len(leaves)):
            leaves[lane] = -1
        if manhattan:  # the branch lets LLVM specialise the walk for each norm
            _walk(queries, at, xyz, nodes, manhattan, best, leaves, frames)
        else:
            _walk(queries, at, xyz, nodes, manhattan, best, leaves, frames)
        for query in range(at, min(at + PACKET, len(found))):
            point = queries[0, query], queries[1, query], queries[2, query]
            block, found[query] = signed(leaves[query - at]), -1
            while 0 <= block < len(order):
                hits = to_points(point, xyz, block, manhattan) <= best[query]
                if hits:
                    found[query] = order[block + first_lane(hits)]
                    break
                block += FAN
    for query in range(unsigned(start), unsigned(start if manhattan else stop)):
        best[query] = np.sqrt(best[query])

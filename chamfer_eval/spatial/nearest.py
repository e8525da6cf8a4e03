"""Exact nearest neighbours. Queries walk the tree in packets of neighbours, which share one traversal."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from chamfer_eval.arrays import Flags, Floats, Indices
from chamfer_eval.spatial.jit import inlined, kernel, signed, unsigned
from chamfer_eval.spatial.lanes import first_lane, greatest, least, lesser, loader, store
from chamfer_eval.spatial.norms import length, to_child, to_children, to_points
from chamfer_eval.spatial.tree import FAN, PADDING, Nodes, Tree, load
from chamfer_eval.spatial.walk import Frames, frames_for
from chamfer_eval.threads import parallel_spans

PACKET = PADDING
_ALL = (1 << PACKET) - 1

load_packet = loader(PACKET)


class Matches(NamedTuple):
    distances: Floats
    rows: Indices  # in the target's input; empty unless asked for
    manhattan: Floats = np.empty(0)  # likewise: to the nearest target in the 1-norm


def search(
    queries: Tree,
    target: Tree,
    *,
    manhattan: bool = False,
    both: bool = False,
    wanted: Flags | None = None,
    limit: float = np.inf,
    rows: bool = False,
) -> Matches:
    """The nearest target to each query, in the queries' sorted order. `wanted`, in that order too, picks queries.

    A query with no target closer than `limit` gets that distance, and the row -1. `both` adds a search in the 1-norm to
    that in the 2-norm, for less than its own cost.
    """
    count, searcher = len(queries.order), _searcher(manhattan, both)
    best, other = np.empty(count + PACKET), np.empty((count + PACKET) * both)
    found, bound = np.empty(count * rows, np.int32), float(limit if manhattan else limit * limit)
    asked = np.empty(0, bool) if wanted is None else wanted

    def work(start: int, stop: int) -> None:
        scratch = np.empty(PACKET * rows, np.int32), frames_for(target.nodes)
        searcher(queries.xyz, start, stop, *target, bound, asked, best, other, found, *scratch)

    parallel_spans(work, count, 512 * PACKET)
    return Matches._make(
        part[:count] if wanted is None or not len(part) else part[:count][wanted] for part in (best, found, other)
    )


@inlined
def _scan(
    queries: Floats,
    at: int,
    active: int,
    leaf: tuple[Floats, int, int],
    manhattan: bool,
    best: Floats,
    both: bool,
    other: Floats,
) -> None:
    """Lower `best` for the packet's active lanes by one leaf's points, and perhaps `other` in the 1-norm."""
    xyz, start, stop = leaf
    if active == _ALL:  # the lanes take the packet
        x, y, z = load_packet(queries, (0, at)), load_packet(queries, (1, at)), load_packet(queries, (2, at))
        lowered, others = load_packet(best, at), load_packet(other if both else best, at)
        for i in range(unsigned(start), unsigned(stop)):
            dx, dy, dz = xyz[0, i] - x, xyz[1, i] - y, xyz[2, i] - z
            lowered, others = lesser(length(dx, dy, dz, manhattan), lowered), lesser(length(dx, dy, dz, True), others)
        store(best, at, lowered)
        if both:
            store(other, at, others)
        return
    while active:  # the lanes take the leaf, for one query after another
        query = unsigned(at + first_lane(active))
        active &= active - 1
        point, block = (queries[0, query], queries[1, query], queries[2, query]), start + FAN
        near, also = to_points(point, xyz, start, manhattan), to_points(point, xyz, start, True)
        while block < stop:  # running past the leaf's end is harmless: those are targets too
            near = lesser(near, to_points(point, xyz, block, manhattan))
            also, block = lesser(also, to_points(point, xyz, block, True)), block + FAN
        best[query] = lesser(least(near), best[query])
        if both:
            other[query] = lesser(least(also), other[query])


@inlined
def _walk(
    queries: Floats,
    at: int,
    xyz: Floats,
    nodes: Nodes,
    manhattan: bool,
    both: bool,
    best: Floats,
    other: Floats,
    leaves: Indices,
    frames: Frames,
) -> None:
    """Lower `best` for the packet that begins at `at`, and note where the scan that lowered each lane began."""
    x, y, z = load_packet(queries, (0, at)), load_packet(queries, (1, at)), load_packet(queries, (2, at))
    low, high = (least(x), least(y), least(z)), (greatest(x), greatest(y), greatest(z))
    middle = unsigned(at + PACKET // 2)
    centre = queries[0, middle], queries[1, middle], queries[2, middle]
    bounds = others = load_packet(best, at)
    worst = other_worst = greatest(bounds)
    if both:
        store(other, at, others)
    level, entering, fresh = -1, 0, True  # until a leaf is scanned, the bounds are too loose to test
    while True:
        if entering >= 0:
            level += 1
            frame, node = frames[unsigned(level)], nodes[unsigned(entering)]
            gaps = to_children(low, high, node, manhattan)
            store(frame.gaps, 0, gaps)
            frame.node, entering = entering, -1
            pending, choice = gaps < worst, gaps <= least(gaps)
            if both:
                store(frame.others, 0, to_children(low, high, node, True))
                pending |= load(frame.others, 0) < other_worst
            if fresh and choice & (choice - 1):  # a good first leaf gives good bounds
                gaps = to_children(centre, centre, node, manhattan)
                choice = gaps <= least(gaps)
        else:
            frame = frames[unsigned(level)]
            node = nodes[unsigned(frame.node)]
            hopeful = (load(frame.gaps, 0) < worst) | (load(frame.others, 0) < other_worst if both else 0)
            pending = choice = frame.pending & hopeful
        if not pending:
            if level == 0:
                return
            level -= 1
            continue
        k = unsigned(first_lane(choice))
        frame.pending = pending & ~(1 << first_lane(choice))
        active = _ALL if fresh else to_child(x, y, z, node, k, manhattan) < bounds
        also = (_ALL if fresh else to_child(x, y, z, node, k, True) < others) if both else 0
        if not active | also:
            continue
        if node.child[k]:
            entering = node.child[k]
            continue
        leaf = xyz, signed(node.start[k]), signed(node.stop[k])
        if both and active and also:
            _scan(queries, at, active | also, leaf, False, best, True, other)
        elif both and also:  # far from the target, the two norms seek in different places
            _scan(queries, at, also, leaf, True, other, False, other)
        else:
            _scan(queries, at, active, leaf, manhattan, best, False, other)
        before, bounds = bounds, load_packet(best, at)
        improved = bounds < before if len(leaves) else 0
        while improved:
            leaves[unsigned(first_lane(improved))] = leaf[1]
            improved &= improved - 1
        worst, fresh = greatest(bounds), False
        if both:
            others = load_packet(other, at)
            other_worst = greatest(others)


@cache
def _searcher(manhattan: bool, both: bool) -> Callable[..., None]:
    """Each choice of norms is compiled by itself, if it is ever used."""

    def _search(
        queries: Floats,
        start: int,
        stop: int,
        xyz: Floats,
        order: Indices,
        nodes: Nodes,
        bound: float,
        wanted: Flags,
        best: Floats,
        other: Floats,
        found: Indices,
        leaves: Indices,
        frames: Frames,
    ) -> None:
        for at in range(start, stop, PACKET):
            for query in range(unsigned(at), unsigned(at + PACKET)):  # a lane whose bound is 0 never searches
                best[query] = bound if query < unsigned(stop) and (not len(wanted) or wanted[query]) else 0.0
            for lane in range(len(leaves)):
                leaves[lane] = -1
            _walk(queries, at, xyz, nodes, manhattan, both, best, other, leaves, frames)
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

    _search.__qualname__ = f"_search_{manhattan:d}{both:d}"
    return kernel(_search)

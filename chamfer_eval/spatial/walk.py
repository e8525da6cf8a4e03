"""Visit a tree's leaves for one query, the most promising first."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from chamfer_eval.spatial.jit import inlined, signed, unsigned
from chamfer_eval.spatial.lanes import Lanes, first_lane, least, store
from chamfer_eval.spatial.norms import Point, to_children
from chamfer_eval.spatial.tree import FAN, Nodes, load

# One level of a walk: how far the node's children are, in one norm or two, and a bit for each that is still to visit.
FRAME = np.dtype(
    [("gaps", np.float64, FAN), ("others", np.float64, FAN), ("node", np.int64), ("pending", np.int64)], align=True
)
Frames: TypeAlias = NDArray[np.void]
Leaf: TypeAlias = tuple[int, int, int]  # the level to go on from, and the span of its points

BEGIN = -1


def frames_for(nodes: Nodes) -> Frames:
    return np.empty(nodes[-1]["depth"] + 1, FRAME)


def walker(gaps_to: Callable[[Any, Nodes, int], Lanes]) -> Callable[[Any, Nodes, Frames, int, float], Leaf]:
    """Make `next_leaf`, given the least that each child of a node could cost a query."""

    @inlined
    def next_leaf(query: Any, nodes: Nodes, frames: Frames, level: int, bound: float) -> Leaf:
        """The next leaf that could cost less than `bound`. The level starts at BEGIN, and ends there."""
        entering = 0 if level == BEGIN else -1
        while True:
            if entering >= 0:
                level += 1
                store(frames[unsigned(level)].gaps, 0, gaps_to(query, nodes, entering))
                frames[unsigned(level)].node, entering = entering, -1
            frame = frames[unsigned(level)]
            gaps = load(frame.gaps, 0)
            if not gaps < bound:
                level -= 1
                if level == BEGIN:
                    return level, 0, 0
                continue
            node, k = nodes[unsigned(frame.node)], unsigned(first_lane(gaps <= least(gaps)))
            frame.gaps[k] = np.inf
            if not node.child[k]:
                return level, signed(node.start[k]), signed(node.stop[k])
            entering = signed(node.child[k])

    return next_leaf


@inlined
def lanes_of(start: int, stop: int) -> int:
    """A bit for each lane of the block at `start` that is within its leaf."""
    return (1 << min(FAN, stop - start)) - 1


@inlined
def _squared_gaps(point: Point, nodes: Nodes, index: int) -> Lanes:
    return to_children(point, point, nodes[unsigned(index)], False)


next_nearest_leaf = walker(_squared_gaps)

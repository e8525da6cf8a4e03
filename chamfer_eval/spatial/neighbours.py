"""The k nearest neighbours of each query."""

import numpy as np
from numpy.typing import NDArray

from chamfer_eval.arrays import Floats, Indices
from chamfer_eval.spatial.jit import kernel
from chamfer_eval.spatial.lanes import first_lane, least, store
from chamfer_eval.spatial.nearest import FRAME
from chamfer_eval.spatial.norms import to_children, to_points
from chamfer_eval.spatial.tree import FAN, Nodes, Tree, load
from chamfer_eval.threads import parallel_spans


def k_nearest(queries: Floats, target: Tree, k: int) -> Indices:
    """For each of the (n, 3) queries, the places in `target.xyz` of its k nearest, nearest first. Needs k targets."""
    queries, places = np.ascontiguousarray(queries), np.empty((len(queries), k), np.int32)

    def work(start: int, stop: int) -> None:
        scratch = np.empty(k), np.empty(FAN), np.empty(target.levels, FRAME)
        _k_nearest(queries[start:stop], target.xyz, target.nodes, places[start:stop], *scratch)

    parallel_spans(work, len(queries), 1024)
    return places


@kernel
def _k_nearest(
    queries: Floats, xyz: Floats, nodes: Nodes, places: Indices, best: Floats, block: Floats, frames: NDArray[np.void]
) -> None:
    last = len(best) - 1
    for query in range(len(queries)):
        point = queries[query, 0], queries[query, 1], queries[query, 2]
        for rank in range(len(best)):
            best[rank] = np.inf
        level, entering = -1, 0
        while level >= 0 or entering >= 0:
            if entering >= 0:
                level += 1
                store(frames[level].gaps, 0, to_children(point, point, nodes[entering], False))
                frames[level].node, entering = entering, -1
            frame = frames[level]
            node, gaps = nodes[frame.node], load(frame.gaps, 0)
            if least(gaps) >= best[last]:
                level -= 1
                continue
            k = first_lane(gaps <= least(gaps))
            frame.gaps[k] = np.inf
            if node.child[k]:
                entering = node.child[k]
                continue
            for start in range(node.start[k], node.stop[k], FAN):
                store(block, 0, to_points(point, xyz, start, False))
                for lane in range(min(FAN, node.stop[k] - start)):
                    if block[lane] < best[last]:
                        rank = last
                        while rank > 0 and best[rank - 1] > block[lane]:
                            best[rank], places[query, rank] = best[rank - 1], places[query, rank - 1]
                            rank -= 1
                        best[rank], places[query, rank] = block[lane], start + lane

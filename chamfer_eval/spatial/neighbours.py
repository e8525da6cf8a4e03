"""The k nearest neighbours of each query, and the shape that they form."""

import numpy as np

from chamfer_eval.arrays import Floats, Indices
from chamfer_eval.spatial.jit import kernel, signed
from chamfer_eval.spatial.lanes import first_lane, lane
from chamfer_eval.spatial.norms import point_at, to_points
from chamfer_eval.spatial.tree import FAN, Nodes, Tree
from chamfer_eval.spatial.walk import BEGIN, FRAME, Frames, next_nearest_leaf
from chamfer_eval.threads import parallel_spans


def k_nearest(queries: Floats, target: Tree, k: int) -> Indices:
    """For each of the (n, 3) queries, the places in `target.xyz` of its k nearest, nearest first. Needs k targets."""
    queries, places = np.ascontiguousarray(queries), np.empty((len(queries), k), np.int32)

    def work(start: int, stop: int) -> None:
        scratch = np.empty(k), np.empty(target.levels, FRAME)
        _k_nearest(queries[start:stop], target.xyz, target.nodes, places[start:stop], *scratch)

    parallel_spans(work, len(queries), 1024)
    return places


def principal_axes(queries: Floats, target: Tree, k: int = 30) -> tuple[Floats, Floats]:
    """Each neighbourhood's scatter along its axes, rising, and those axes as rows: the first is the normal.

    30 is Open3D's default, and includes the query if it is one of the targets.
    """
    patches = target.xyz.T[k_nearest(queries, target, min(k, len(target.order)))]
    patches -= np.einsum("pnd->pd", patches)[:, None] / patches.shape[1]
    scatters, columns = np.linalg.eigh(patches.transpose(0, 2, 1) @ patches)
    return scatters, columns.transpose(0, 2, 1)


@kernel
def _k_nearest(queries: Floats, xyz: Floats, nodes: Nodes, places: Indices, best: Floats, frames: Frames) -> None:
    last = len(best) - 1
    for query in range(len(queries)):
        point, level = point_at(queries, query), signed(BEGIN)
        for rank in range(len(best)):
            best[rank] = np.inf
        while True:
            level, first, stop = next_nearest_leaf(point, nodes, frames, level, best[last])
            if level == BEGIN:
                break
            for start in range(first, stop, FAN):
                squares = to_points(point, xyz, start, False)
                nearer = (squares < best[last]) & ((1 << min(FAN, stop - start)) - 1)
                while nearer:
                    square, place, rank = lane(squares, first_lane(nearer)), start + first_lane(nearer), last
                    nearer &= nearer - 1
                    if square < best[last]:
                        while rank > 0 and best[rank - 1] > square:
                            best[rank], places[query, rank] = best[rank - 1], places[query, rank - 1]
                            rank -= 1
                        best[rank], places[query, rank] = square, place

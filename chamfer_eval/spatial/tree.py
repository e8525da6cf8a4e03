"""A tree of tight boxes over points in Morton order, with eight children to a node."""

from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from chamfer_eval.arrays import Floats, Indices, Keys
from chamfer_eval.spatial.jit import inlined, kernel, signed, unsigned
from chamfer_eval.spatial.keys import HALF, ROW
from chamfer_eval.spatial.lanes import greater, greatest, least, lesser, loader
from chamfer_eval.spatial.morton import DIGIT_BITS, morton_sort
from chamfer_eval.threads import parallel_map, parallel_spans

FAN = 8
LEAF = 64
PADDING = 16  # lets a kernel load whole vectors at the end of the points

# One column per child. An unused child has no points and an empty box.
NODE = np.dtype(
    [
        ("low", np.float64, (3, FAN)),
        ("high", np.float64, (3, FAN)),
        ("start", np.int32, FAN),
        ("stop", np.int32, FAN),
        ("child", np.int32, FAN),  # 0 marks a leaf
        ("depth", np.int64),
    ],
    align=True,
)
Nodes: TypeAlias = NDArray[np.void]
Node: TypeAlias = Any

load = loader(FAN)


class Tree(NamedTuple):
    xyz: Floats  # (3, n + PADDING): the sorted points, then copies of the last
    order: Indices  # (n,): each sorted point's row in the input
    nodes: Nodes  # breadth first


def build_tree(points: Floats, leaf: int = LEAF) -> Tree:
    """Index a C-contiguous (n, 3) array of finite points, n >= 1, with at most `leaf` to a leaf."""
    count = len(points)
    xyz, order = np.empty((3, count + PADDING)), np.empty(count, np.int32)
    keys = np.arange(count, dtype=np.uint64)
    scratch = xyz[0].view(np.uint64), *np.empty((2, (1 << DIGIT_BITS) + 1), np.int32)
    nodes = np.zeros(count // leaf + 2 * FAN, NODE)
    nodes["stop"][0, 0] = count
    done, made = _branch(points, keys, leaf, nodes, 0, 1, *scratch)
    while done < made:  # only lopsided divisions need more nodes than that
        nodes = np.concatenate([nodes, np.zeros_like(nodes)])
        done, made = _branch(points, keys, leaf, nodes, done, made, *scratch)
    parallel_spans(lambda start, stop: _gather(points, keys, start, stop, xyz, order), count, 1 << 18)
    xyz[:, count:] = xyz[:, count - 1 : count]
    fit_boxes(xyz, xyz, nodes[:made])
    return Tree(xyz, order, nodes[:made])


def build_trees(*clouds: Floats, leaf: int = LEAF) -> list[Tree]:
    """Side by side, unless they are so small that waking a thread would take longer."""
    build = partial(build_tree, leaf=leaf)
    return parallel_map(build, clouds) if min(map(len, clouds)) > 8192 else list(map(build, clouds))


@inlined
def _split(keys: Keys, start: int, stop: int) -> int:
    """The first of these sorted keys to have the highest bit in which they differ."""
    first = keys[start]
    top = first ^ keys[stop - 1]
    size = stop - start
    while size > 1:
        half = size >> 1
        probe = first ^ keys[unsigned(start + half)]
        start += half * (probe <= (probe ^ top))  # true when `probe` lacks the highest bit of `top`
        size -= half
    return start + 1


@kernel
def _branch(
    points: Floats,
    keys: Keys,
    leaf: int,
    nodes: Nodes,
    done: int,
    made: int,
    spare: Keys,
    outer: Indices,
    inner: Indices,
) -> tuple[int, int]:
    """Divide each new node's points among its children, while there is room. Returns the nodes done and made."""
    while done < made <= len(nodes) - FAN:
        node = nodes[done]
        done += 1
        for free in range(1, FAN):
            largest = 0
            for k in range(1, free):
                if node.stop[k] - node.start[k] > node.stop[largest] - node.start[largest]:
                    largest = k
            start, stop = signed(node.start[largest]), signed(node.stop[largest])
            if stop - start <= leaf:
                break
            if (keys[start] ^ keys[stop - 1]) >> HALF == 0:  # not coded yet, or crowded into one cell by an outlier
                morton_sort(points, keys, start, stop, spare, outer, inner)
            node.stop[largest] = node.start[free] = _split(keys, start, stop)
            node.stop[free] = stop
        for k in range(FAN):
            if node.stop[k] - node.start[k] > leaf:
                child = nodes[made]
                child.start[0], child.stop[0], child.depth = node.start[k], node.stop[k], node.depth + 1
                node.child[k] = made
                made += 1
    return done, made


@kernel
def _gather(points: Floats, keys: Keys, start: int, stop: int, xyz: Floats, order: Indices) -> None:
    for i in range(unsigned(start), unsigned(stop)):
        order[i] = row = keys[i] & ROW
        xyz[0, i], xyz[1, i], xyz[2, i] = points[row, 0], points[row, 1], points[row, 2]


@kernel
def fit_boxes(lower: Floats, upper: Floats, nodes: Nodes) -> None:
    """Around items with these corners, which are one for a point."""
    for index in range(len(nodes) - 1, -1, -1):  # children come after their parents
        node = nodes[index]
        for k in range(FAN):
            start, stop = node.start[k], node.stop[k]
            for axis in range(3):
                low, high = np.inf, -np.inf
                if node.child[k]:
                    child = nodes[node.child[k]]
                    low, high = least(load(child.low, (axis, 0))), greatest(load(child.high, (axis, 0)))
                elif stop - start >= FAN:
                    lows, highs = load(lower, (axis, stop - FAN)), load(upper, (axis, stop - FAN))
                    for i in range(start, stop - FAN, FAN):
                        lows, highs = lesser(lows, load(lower, (axis, i))), greater(highs, load(upper, (axis, i)))
                    low, high = least(lows), greatest(highs)
                else:
                    for i in range(start, stop):
                        low, high = lesser(low, lower[axis, i]), greater(high, upper[axis, i])
                node.low[axis, k], node.high[axis, k] = low, high

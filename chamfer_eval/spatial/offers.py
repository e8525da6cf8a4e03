"""The cheapest objects for a bidder, where an object costs its distance plus its price."""

from typing import NamedTuple

import numpy as np

from chamfer_eval.arrays import Floats
from chamfer_eval.spatial.jit import inlined, kernel, signed, unsigned
from chamfer_eval.spatial.lanes import Lanes, absolute, first_lane, greater, lane, lesser, root
from chamfer_eval.spatial.norms import Point, point_at, to_children, to_points
from chamfer_eval.spatial.tree import FAN, Nodes, load
from chamfer_eval.spatial.walk import BEGIN, Frames, lanes_of, walker

# For each child of a node, what its prices are at least: a constant, and a plane through its box's centre.
_LOWEST, _LEVEL, _SLOPE, BOUNDS = 0, 1, 2, 5


class Market(NamedTuple):
    xyz: Floats  # the objects, as a tree holds them
    nodes: Nodes
    prices: Floats  # they only rise, so bounds that are out of date still hold
    slopes: Floats  # (n, 3): for each object, the direction of its last buyer, in which prices rise
    bounds: Floats  # (nodes, BOUNDS, FAN)


@kernel
def fit_bounds(market: Market) -> None:
    xyz, nodes, prices, slopes, bounds = market
    for index in range(len(nodes)):
        node = nodes[index]
        for k in range(FAN):
            start, stop = unsigned(node.start[k]), unsigned(node.stop[k])
            gx = gy = gz = 0.0
            for i in range(start, stop):
                gx, gy, gz = gx + slopes[i, 0], gy + slopes[i, 1], gz + slopes[i, 2]
            share = 1 / max(node.stop[k] - node.start[k], 1)
            gx, gy, gz, lowest, level = gx * share, gy * share, gz * share, np.inf, np.inf
            cx, cy = (node.low[0, k] + node.high[0, k]) / 2, (node.low[1, k] + node.high[1, k]) / 2
            cz = (node.low[2, k] + node.high[2, k]) / 2
            for i in range(start, stop):
                lowest = lesser(lowest, prices[i])
                level = lesser(level, prices[i] - gx * (xyz[0, i] - cx) - gy * (xyz[1, i] - cy) - gz * (xyz[2, i] - cz))
            bounds[index, _LOWEST, k], bounds[index, _LEVEL, k] = lowest, level
            bounds[index, _SLOPE, k], bounds[index, _SLOPE + 1, k], bounds[index, _SLOPE + 2, k] = gx, gy, gz


@inlined
def _bounds_of_children(query: tuple[Point, Floats], nodes: Nodes, index: int) -> Lanes:
    """Along a route of transport, the price falls as fast as the distance grows. Only the plane tells routes apart."""
    (x, y, z), bounds, node = query[0], query[1], nodes[unsigned(index)]
    hx = (load(node.high, (0, 0)) - load(node.low, (0, 0))) * 0.5
    hy = (load(node.high, (1, 0)) - load(node.low, (1, 0))) * 0.5
    hz = (load(node.high, (2, 0)) - load(node.low, (2, 0))) * 0.5
    dx, dy, dz = load(node.low, (0, 0)) + hx - x, load(node.low, (1, 0)) + hy - y, load(node.low, (2, 0)) + hz - z
    distance = root(dx * dx + dy * dy + dz * dz)
    per = 1.0 / distance
    tilt = absolute(dx * per + load(bounds, (index, _SLOPE, 0))) * hx
    tilt = tilt + absolute(dy * per + load(bounds, (index, _SLOPE + 1, 0))) * hy
    tilt = tilt + absolute(dz * per + load(bounds, (index, _SLOPE + 2, 0))) * hz
    by_box = root(to_children(query[0], query[0], node, False)) + load(bounds, (index, _LOWEST, 0))
    return greater(distance + load(bounds, (index, _LEVEL, 0)) - tilt, by_box)  # the second, if the first is NaN


_next_leaf = walker(_bounds_of_children)


@inlined
def best_offers(point: Point, market: Market, frames: Frames) -> tuple[int, float, float]:
    """The cheapest object's place, its cost, and the cost of the next cheapest."""
    place, best, second, level = 0, np.inf, np.inf, signed(BEGIN)
    while True:
        level, first, stop = _next_leaf((point, market.bounds), market.nodes, frames, level, second)
        if level == BEGIN:
            return place, best, second
        for start in range(first, stop, FAN):
            costs = root(to_points(point, market.xyz, start, False)) + load(market.prices, start)
            cheaper = (costs < second) & lanes_of(start, stop)
            while cheaper:
                cost = lane(costs, first_lane(cheaper))
                place = start + first_lane(cheaper) if cost < best else place
                best, second = lesser(cost, best), lesser(greater(cost, best), second)
                cheaper &= cheaper - 1


@kernel
def least_costs(bidders: Floats, market: Market, frames: Frames, costs: Floats) -> None:
    for bidder in range(len(bidders)):
        costs[bidder] = best_offers(point_at(bidders, bidder), market, frames)[1]

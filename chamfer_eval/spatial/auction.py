"""Optimal transport between two clouds of equal mass, by the auction of Bertsekas and Castañon (1989).

The points of one cloud bid for those of the other. Each bid raises a price by at least a step, which shrinks from round
to round. Any prices give a lower bound on the optimum, and so certify how good the present plan is.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chamfer_eval.arrays import Counts, Floats, Indices
from chamfer_eval.geometry import Box
from chamfer_eval.spatial.jit import inlined, kernel, signed
from chamfer_eval.spatial.norms import point_at
from chamfer_eval.spatial.offers import BOUNDS, Market, best_offers, fit_bounds, least_costs
from chamfer_eval.spatial.tree import FAN, PADDING, build_tree
from chamfer_eval.spatial.walk import Frames, frames_for
from chamfer_eval.threads import parallel_spans

_NOBODY = _END = -1
_RESOLUTION = 1e-13  # of the diagonal: rounding hides a smaller step
_MOST_BIDS = 1 << 12  # to a call, so that Ctrl-C is heard
# A share of an object's mass, and what its owner bid. Each object's lots form a list, the lowest bid first.
_LOT = np.dtype([("bid", float), ("distance", float), ("mass", np.int64), ("owner", np.int32), ("next", np.int32)])


class Transport(NamedTuple):
    cost: float  # the mean distance that mass is moved
    bound: float  # no plan costs less
    prices: Floats  # of the second cloud's points, if the two are of one size


class _Ledger(NamedTuple):
    lots: NDArray[np.void]
    heads: Indices  # each object's first lot
    wants: Counts  # the mass that each bidder has yet to place
    queue: Indices  # a ring of those bidders
    cursors: Counts  # the ring's front and length, and the first of the unused lots


def transport(a: Floats, b: Floats, tolerance: float) -> Transport:
    """A plan that costs at most `tolerance` more than its bound, relatively."""
    a, b = (a, b) if len(a) >= len(b) else (b, a)
    bidders = a[build_tree(a).order]
    tree = build_tree(np.repeat(b, len(a) // len(b), axis=0))  # copies keep each object's list short
    count, diagonal = len(tree.order), Box.around(np.concatenate([a, b])).diagonal
    bounds = np.empty((len(tree.nodes), BOUNDS, FAN))
    market = Market(tree.xyz, tree.nodes, np.zeros(count + PADDING), np.zeros((count, 3)), bounds)
    costs, step, bound = np.empty(len(a)), diagonal / 16, 0.0

    def value(start: int, stop: int) -> None:
        least_costs(bidders[start:stop], market, frames_for(tree.nodes), costs[start:stop])

    while True:
        cost = _round(bidders, market, step, diagonal, frames_for(tree.nodes))
        parallel_spans(value, len(a), 1024)
        bound = max(bound, float(costs.mean() - market.prices[:count].mean()))
        if cost - bound <= tolerance * bound or step <= _RESOLUTION * diagonal:
            return Transport(cost, min(bound, cost), market.prices[np.argsort(tree.order)])
        step *= min(max(0.85 * tolerance * bound / (cost - bound), 1 / 6), 2 / 3)  # the gap falls as the step does


def _round(bidders: Floats, market: Market, step: float, diagonal: float, frames: Frames) -> float:
    """Sell everything afresh at the present prices. Returns the cost of that plan."""
    n, m = len(bidders), len(market.slopes)
    supply, capacity = m // math.gcd(n, m), n // math.gcd(n, m)
    lots = _unused_lots(0, 2 * n)
    unsold = lots[:m]
    unsold["bid"], unsold["distance"], unsold["mass"], unsold["next"] = market.prices[:m], diagonal, capacity, _END
    heads, queue = np.arange(m, dtype=np.int32), np.arange(n, dtype=np.int32)
    ledger = _Ledger(lots, heads, np.full(n, supply, np.int64), queue, np.array([0, n, m], np.int64))
    # The last crumbs take longest to place. No route is longer than the diagonal, so they are charged that instead.
    while ledger.wants.sum() / (n * supply) * diagonal > step / 50:
        if ledger.cursors[2] == len(ledger.lots):
            ledger = ledger._replace(lots=np.concatenate([ledger.lots, _unused_lots(len(ledger.lots), n)]))
        fit_bounds(market)
        for start in range(0, n, _MOST_BIDS):
            _bid(bidders, market, ledger, step, min(n - start, _MOST_BIDS), frames)
    fit_bounds(market)
    return float((ledger.lots["mass"] * ledger.lots["distance"]).sum()) / (n * supply)


def _unused_lots(first: int, count: int) -> NDArray[np.void]:
    lots = np.zeros(count, _LOT)
    lots["owner"], lots["next"] = _NOBODY, np.arange(first + 1, first + count + 1)
    return lots


@kernel
def _bid(bidders: Floats, market: Market, ledger: _Ledger, step: float, bids: int, frames: Frames) -> None:
    xyz, cursors = market.xyz, ledger.cursors
    for _ in range(bids):
        if not cursors[1] or cursors[2] == len(ledger.lots):
            return
        bidder = signed(ledger.queue[cursors[0]])
        x, y, z = point = point_at(bidders, bidder)
        place, best, second = best_offers(point, market, frames)
        dx, dy, dz = x - xyz[0, place], y - xyz[1, place], z - xyz[2, place]
        distance = np.sqrt(dx * dx + dy * dy + dz * dz)
        if distance > 0:
            market.slopes[place, 0], market.slopes[place, 1] = dx / distance, dy / distance
            market.slopes[place, 2] = dz / distance
        margin = second - best if second < np.inf else 0.0
        _buy(ledger, bidder, place, market.prices[place] + margin + step, step, distance)
        market.prices[place] = ledger.lots[ledger.heads[place]].bid


@inlined
def _buy(ledger: _Ledger, bidder: int, place: int, bid: float, step: float, distance: float) -> None:
    """Take mass from the object's lowest bids, join it to what the bidder had there, and queue those who lost it."""
    lots, heads, wants, queue, cursors = ledger
    cursors[0], cursors[1], won = (cursors[0] + 1) % len(queue), cursors[1] - 1, 0
    before, here = _END, signed(heads[place])
    while here != _END and lots[here].bid < bid:
        lot, after = lots[here], signed(lots[here].next)
        taken = lot.mass if lot.owner == bidder else min(wants[bidder], lot.mass) * (lot.bid < bid - step / 2)
        if taken and lot.owner != bidder:
            wants[bidder] -= taken
            if lot.owner != _NOBODY:
                _want(ledger, signed(lot.owner), taken)
        won, lot.mass = won + taken, lot.mass - taken
        if lot.mass:
            before = here
        else:
            _link(ledger, place, before, after)
            lot.next, cursors[2] = cursors[2], here
        here = after
    lot = lots[cursors[2]]
    _link(ledger, place, before, cursors[2])
    cursors[2] = lot.next
    lot.bid, lot.distance, lot.mass, lot.owner, lot.next = bid, distance, won, bidder, here
    if wants[bidder]:
        cursors[0], cursors[1] = (cursors[0] - 1) % len(queue), cursors[1] + 1
        queue[cursors[0]] = bidder


@inlined
def _want(ledger: _Ledger, bidder: int, mass: int) -> None:
    if not ledger.wants[bidder]:
        ledger.queue[(ledger.cursors[0] + ledger.cursors[1]) % len(ledger.queue)] = bidder
        ledger.cursors[1] += 1
    ledger.wants[bidder] += mass


@inlined
def _link(ledger: _Ledger, place: int, before: int, lot: int) -> None:
    if before == _END:
        ledger.heads[place] = lot
    else:
        ledger.lots[before].next = lot

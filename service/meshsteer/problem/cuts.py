"""Bottlenecks. A *cut* parts the nodes in two. The traffic between its sides must fit the links that cross it.

A cut's *strain* is that traffic over those links' rates, and the most strained cut all but sets the capacity. A pool
keeps the tightest cuts found so far. New ones are sought along the level sets of electrical potentials.
Links are given as their `nodes` [2, links], and the `rates` that each of those sends.
"""

from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Floats, Ints, Singles
from meshsteer.jit import inlined, inner
from meshsteer.problem.interference import Wiring
from meshsteer.problem.traffic import Traffic, cut_demand

# Rows of `Cuts.figures`. MEMORY is a strain that fades, and the rest are the solver's.
FIGURES = DEMAND, STRAIN, MEMORY, HELD_BOTH, HELD_LEAN, BOTH, LEAN, OUTWARD, INWARD = range(9)
_CLIMBS = 3
_GATEWAYS = 2  # the row of `Cuts.sums` after outward and inward


class Cuts(NamedTuple):
    traffic: Traffic
    inside: Singles  # [nodes, pool], 1 or 0
    figures: Singles  # [FIGURES, pool]
    name: Ints  # [pool], a hash of each cut; 0 for an empty place
    side: Ints  # [nodes], scratch: a cut, or the order of a sweep
    sums: Floats  # [3, nodes], scratch: changes to a cut's rates out and in, and to its gateways


def make_cuts(traffic: Traffic, pool_size: int) -> Cuts:
    size = len(traffic.is_gateway)
    pool = (
        np.zeros((size, pool_size), np.float32),
        np.zeros((len(FIGURES), pool_size), np.float32),
        np.zeros(pool_size, np.int64),
    )
    return Cuts(traffic, *pool, np.zeros(size, np.int64), np.zeros((3, size)))


@inner
def sweep(cuts: Cuts, nodes: Wiring, rates: Singles, count: int, potential: Floats) -> None:
    """Leave in `side` the tightest cut between low and high potential."""
    rows, side, sums = len(potential), cuts.side, cuts.sums
    for row in range(rows):
        rank = 0
        for other in range(rows):
            rank += potential[other] < potential[row]
        side[row] = rank
        sums[0, row] = sums[1, row] = 0.0
        sums[_GATEWAYS, rank] = cuts.traffic.is_gateway[row]
    for place in range(count):
        at_0, at_1 = side[nodes[0, place]], side[nodes[1, place]]
        upward = int(at_0 > at_1)
        for way in range(2):
            sums[way, min(at_0, at_1)] += rates[upward ^ way, place]
            sums[way, max(at_0, at_1)] -= rates[upward ^ way, place]
    worst, last = 0.0, 0
    outward, inward, gateways = 0.0, 0.0, 0
    for rank in range(rows - 1):
        outward, inward = outward + sums[0, rank], inward + sums[1, rank]
        gateways += int(sums[_GATEWAYS, rank])
        strain = cut_demand(cuts.traffic, rank + 1, gateways) / max(min(outward, inward), 1e-9)
        if strain > worst:
            worst, last = strain, rank
    for row in range(rows):
        side[row] = side[row] <= last


@inner
def climb_and_offer(cuts: Cuts, nodes: Wiring, rates: Singles, count: int) -> bool:
    """Move single nodes across the cut in `side` while that tightens it."""
    rows, side, sums = len(cuts.traffic.is_gateway), cuts.side, cuts.sums
    size, gateways, worst = 0, 0, 0.0
    for row in range(rows):
        size += side[row]
        gateways += side[row] * cuts.traffic.is_gateway[row]
    for _ in range(_CLIMBS):
        outward = inward = 0.0
        for row in range(rows):
            sums[0, row] = sums[1, row] = 0.0
        for place in range(count):
            i, j = nodes[0, place], nodes[1, place]
            to_j, to_i = rates[0, place], rates[1, place]
            in_i, in_j = side[i], side[j]
            outward += to_j * (in_i > in_j) + to_i * (in_j > in_i)
            inward += to_i * (in_i > in_j) + to_j * (in_j > in_i)
            # What the link adds to the cut if one end comes in, which is what it takes away if that end goes out.
            sums[0, i] += to_j - in_j * (to_i + to_j)
            sums[1, i] += to_i - in_j * (to_i + to_j)
            sums[0, j] += to_i - in_i * (to_i + to_j)
            sums[1, j] += to_j - in_i * (to_i + to_j)
        worst, mover = cut_demand(cuts.traffic, size, gateways) / max(min(outward, inward), 1e-9), -1
        for row in range(rows):
            sign = 1 - 2 * side[row]
            rate = max(min(outward + sign * sums[0, row], inward + sign * sums[1, row]), 1e-9)
            demand = cut_demand(cuts.traffic, size + sign, gateways + sign * cuts.traffic.is_gateway[row])
            if demand > worst * rate and 0 < size + sign < rows:
                worst, mover = demand / rate, row
        if mover < 0:
            break
        sign = 1 - 2 * side[mover]
        side[mover], size = side[mover] + sign, size + sign
        gateways += sign * cuts.traffic.is_gateway[mover]
    return 0 < size < rows and _offer(cuts, cut_demand(cuts.traffic, size, gateways), worst)


@inlined
def _offer(cuts: Cuts, demand: float, strain: float) -> bool:
    name, slackest, figures = 1, 0, cuts.figures
    for row in range(len(cuts.traffic.is_gateway)):
        name = name * 1_000_003 + (cuts.side[row] ^ cuts.side[0])
    for cut in range(len(cuts.name)):
        if cuts.name[cut] == name:
            return False
        if figures[MEMORY, cut] < figures[MEMORY, slackest]:
            slackest = cut
    if strain < min(figures[MEMORY, slackest], 1.3 * figures[STRAIN, slackest]):
        return False
    cuts.name[slackest] = name
    figures[DEMAND, slackest], figures[STRAIN, slackest], figures[MEMORY, slackest] = demand, strain, strain
    for row in range(len(cuts.traffic.is_gateway)):
        cuts.inside[row, slackest] = cuts.side[row]
    return True

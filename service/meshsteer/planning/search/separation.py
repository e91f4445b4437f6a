"""Find the trial's tight cuts, and add them to the pool. Cuts follow the level sets of electrical potentials."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshsteer.arrays import Floats, Singles
from meshsteer.jit import inlined, inner
from meshsteer.planning.search.cuts import DEMAND, MEMORY, POOL_SIZE, STRAIN, Cuts
from meshsteer.planning.search.dice import Dice, below
from meshsteer.planning.search.interference import NODE_0, NODE_1, TRIAL_TOP, Mesh
from meshsteer.planning.search.resistance import Resistance
from meshsteer.planning.search.traffic import cut_demand

_CLIMBS = 3
_GATEWAYS = 2  # the row of `Cuts.sums` after outward and inward


class Flows(NamedTuple):
    """Some links, and what each end receives."""

    nodes_0: NDArray[np.uint32]
    nodes_1: NDArray[np.uint32]
    mbps: Singles  # [2, links or more]


@inner
def separate(cuts: Cuts, mesh: Mesh, resistance: Resistance, dice: Dice, change_count: int, tries: int) -> bool:
    """Look across each link that the trial drops or slows, then at random. True if the pool has changed."""
    rows, potential, found = len(cuts.traffic.is_gateway), resistance.potentials[0], False
    flows = Flows(mesh.wiring[NODE_0][: mesh.counts[TRIAL_TOP]], mesh.wiring[NODE_1], mesh.trial_mbps)
    for turn in range(change_count + tries):
        source, sink = below(dice, rows), below(dice, rows)
        if turn < change_count:
            if resistance.change_mbps[turn] > 0:
                continue
            source, sink = resistance.changes[1, turn], resistance.changes[2, turn]
        cut = below(dice, POOL_SIZE)
        if turn >= change_count and turn % 2 and cuts.name[cut]:
            for _ in range(3):
                other = below(dice, POOL_SIZE)
                cut = other if cuts.figures[STRAIN, other] > cuts.figures[STRAIN, cut] else cut
            for row in range(rows):
                cuts.side[row] = int(cuts.inside[row, cut])
        else:
            matrix = resistance.kernels[below(dice, 2)]
            for row in range(rows):
                potential[row] = matrix[source, row] - matrix[sink, row] + 1e-13 * row
            sweep(cuts, flows, potential)
        found |= climb_and_offer(cuts, flows)
    return found


@inner
def sweep(cuts: Cuts, flows: Flows, potential: Floats) -> None:
    """Leave in `side` the tightest cut between low and high potential."""
    rows, side, sums = len(potential), cuts.side, cuts.sums
    for row in range(rows):
        rank = 0
        for other in range(rows):
            rank += potential[other] < potential[row]
        side[row] = rank
        sums[0, row] = sums[1, row] = 0.0
        sums[_GATEWAYS, rank] = cuts.traffic.is_gateway[row]
    for place in range(len(flows.nodes_0)):
        at_0, at_1 = side[cuts.local[flows.nodes_0[place]]], side[cuts.local[flows.nodes_1[place]]]
        upward = int(at_0 < at_1)
        for way in range(2):
            sums[way, min(at_0, at_1)] += flows.mbps[upward ^ way, place]
            sums[way, max(at_0, at_1)] -= flows.mbps[upward ^ way, place]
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
def climb_and_offer(cuts: Cuts, flows: Flows) -> bool:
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
        for place in range(len(flows.nodes_0)):
            i, j = cuts.local[flows.nodes_0[place]], cuts.local[flows.nodes_1[place]]
            to_i, to_j = flows.mbps[0, place], flows.mbps[1, place]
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
            mbps = max(min(outward + sign * sums[0, row], inward + sign * sums[1, row]), 1e-9)
            demand = cut_demand(cuts.traffic, size + sign, gateways + sign * cuts.traffic.is_gateway[row])
            if demand > worst * mbps and 0 < size + sign < rows:
                worst, mover = demand / mbps, row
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
    for cut in range(POOL_SIZE):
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

"""A quick estimate of delivered capacity, from the tightest cut that a few sweeps find."""

from collections.abc import Iterator

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints, Singles
from meshsteer.graphs import members_by_label, parts
from meshsteer.jit import kernel
from meshsteer.problem.cuts import STRAIN, Cuts, climb_and_offer, make_cuts, sweep
from meshsteer.problem.interference import Wiring
from meshsteer.problem.laplacian import laplacian_solver
from meshsteer.problem.traffic import Traffic, make_traffic

_SWEEPS = 24


def estimate_capacity_mbps(island: Ints, ends: Ints, rate_mbps: Floats) -> float:
    """The total when all pairs in an island send equally, summed over the islands. It is an upper bound."""
    total_mbps = 0.0
    for members, local_ends, local_mbps in _working_islands(island, ends, rate_mbps):
        total_mbps += _bound_mbps(np.zeros(len(members), bool), local_ends, local_mbps)
    return total_mbps


def estimate_gateway_traffic_mbps(island: Ints, ends: Ints, rate_mbps: Floats, is_gateway: Bools) -> float:
    """The same when every other node exchanges equal traffic, both ways, with each gateway of its island.

    An island with no gateway, or with nothing else, has no such traffic.
    """
    total_mbps = 0.0
    for members, local_ends, local_mbps in _working_islands(island, ends, rate_mbps):
        if 0 < is_gateway[members].sum() < len(members):
            total_mbps += _bound_mbps(is_gateway[members], local_ends, local_mbps)
    return total_mbps


def _working_islands(island: Ints, ends: Ints, rate_mbps: Floats) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Each island's nodes, and its working links' ends among those and rates. One left in parts delivers nothing."""
    works = rate_mbps[:, 0] > 0
    ends, rate_mbps = ends[works], rate_mbps[works]
    part = parts(len(island), ends)
    for members in members_by_label(island):
        if len(members) > 1 and (part[members] == members[0]).all():
            inside = island[ends[:, 0]] == members[0]
            yield members, np.searchsorted(members, ends[inside]), rate_mbps[inside]


def _bound_mbps(is_gateway: Bools, ends: Ints, rate_mbps: Floats) -> float:
    return 1 / float(find_cuts(make_traffic(is_gateway), ends, rate_mbps, 1).figures[STRAIN].max())


def find_cuts(traffic: Traffic, ends: Ints, rate_mbps: Floats, pool_size: int) -> Cuts:
    """The tightest cuts that a few sweeps find in a connected network."""
    size, is_gateway = len(traffic.is_gateway), traffic.is_gateway
    solve = laplacian_solver(size, ends, rate_mbps.min(1))
    # The potentials round one node single out the cuts near it; solving again brings out the wider ones.
    near = solve(np.equal.outer(np.arange(size), np.linspace(0, size - 1, min(size, _SWEEPS)).round()) * 1.0)
    potentials = [near, solve(near - np.roll(near, 1, 1))]
    if traffic.gateway_demand:  # its tightest cuts tend to surround one gateway, or all of them
        each = np.equal.outer(np.arange(size), np.flatnonzero(is_gateway)[:_SWEEPS])
        potentials.append(solve(np.column_stack([each, traffic.charge])))
    cuts, by_row = make_cuts(traffic, pool_size), np.concatenate(potentials, 1).T + 1e-13 * np.arange(size)
    _sweep_all(cuts, ends.T.astype(np.uint32, "C"), rate_mbps.T.astype(np.float32, "C"), np.ascontiguousarray(by_row))
    return cuts


@kernel
def _sweep_all(cuts: Cuts, nodes: Wiring, rates: Singles, potentials: Floats) -> None:
    for row in range(len(potentials)):
        sweep(cuts, nodes, rates, nodes.shape[1], potentials[row])
        climb_and_offer(cuts, nodes, rates, nodes.shape[1])

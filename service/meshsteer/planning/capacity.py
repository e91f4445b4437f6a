"""A quick estimate of delivered capacity, from the tightest cut that a few sweeps find."""

import numpy as np

from meshsteer.arrays import Floats, Ints
from meshsteer.jit import kernel
from meshsteer.planning.search.cuts import STRAIN, Cuts, make_cuts
from meshsteer.planning.search.laplacian import laplacian_solver
from meshsteer.planning.search.separation import Flows, climb_and_offer, sweep
from meshsteer.radio.topology import members_by_label, parts

_SWEEPS = 24


def estimate_capacity_mbps(island: Ints, ends: Ints, rate_mbps: Floats) -> float:
    """Summed over the islands. One that its working links leave in parts delivers nothing."""
    works = rate_mbps[:, 0] > 0
    ends, rate_mbps = ends[works], rate_mbps[works]
    part, total_mbps = parts(len(island), ends), 0.0
    for members in members_by_label(island):
        size = len(members)
        if size > 1 and (part[members] == members[0]).all():
            inside = island[ends[:, 0]] == members[0]
            local, rates = np.searchsorted(members, ends[inside]), rate_mbps[inside]
            solve = laplacian_solver(size, local, rates.min(1))
            # The potentials round one node single out the cuts near it; solving again brings out the wider ones.
            near = solve(np.equal.outer(np.arange(size), np.linspace(0, size - 1, min(size, _SWEEPS)).round()) * 1.0)
            potentials = np.concatenate([near, solve(near - np.roll(near, 1, 1))], 1).T + 1e-13 * np.arange(size)
            cuts = make_cuts(np.arange(size), np.zeros(size), 1 / (size * (size - 1)))
            first, second = local.T.astype(np.uint32, "C")
            flows = Flows(first, second, rates.T[::-1].astype(np.float32, "C"))
            _sweep_all(cuts, flows, np.ascontiguousarray(potentials))
            total_mbps += 1 / float(cuts.figures[STRAIN].max())
    return total_mbps


@kernel
def _sweep_all(cuts: Cuts, flows: Flows, potentials: Floats) -> None:
    for row in range(len(potentials)):
        sweep(cuts, flows, potentials[row])
        climb_and_offer(cuts, flows)

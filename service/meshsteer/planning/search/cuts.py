"""Bottlenecks. Traffic across any cut has to fit its links, and the tightest cut all but sets the capacity.

A pool of the tightest cuts seen so far prices each trial. `separation` finds new ones.
"""

import math
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Floats, Ints, Singles
from meshsteer.jit import inlined, inner
from meshsteer.planning.search.interference import NODE_0, NODE_1, TOP, TRIAL_TOP, Mesh
from meshsteer.planning.search.traffic import Traffic

POOL_SIZE = 64
# Rows of `Cuts.figures`. Strain is demand over capacity; a cut's capacity is half of (both - |lean|).
DEMAND, STRAIN, MEMORY, BOTH, LEAN, TRIAL_BOTH, TRIAL_LEAN = range(7)
_SQUARINGS = 4  # the soft minimum is the 16-norm of the strains
_NOTICED_CHANGE = 0.02
_FORGETTING = 0.98


class Cuts(NamedTuple):
    local: Ints  # [nodes], the row of each node in hand, or -1: the last row, which is inside no cut
    traffic: Traffic  # among the nodes in hand
    inside: Singles  # [rows + 1, pool], 1 or 0
    figures: Singles  # [7, pool]
    name: Ints  # [pool], a hash of each cut
    side: Ints  # [rows + 1], scratch: a cut, or the order of a sweep
    sums: Floats  # [3, rows + 1], scratch: changes to a cut's capacity out and in, and to its gateways


def make_cuts(local: Ints, traffic: Traffic) -> Cuts:
    rows = len(traffic.is_gateway) + 1
    return Cuts(
        local,
        traffic,
        inside=np.zeros((rows, POOL_SIZE), np.float32),
        figures=np.zeros((7, POOL_SIZE), np.float32),
        name=np.zeros(POOL_SIZE, np.int64),
        side=np.zeros(rows, np.int64),
        sums=np.zeros((3, rows)),
    )


@inner
def count_cuts(cuts: Cuts, mesh: Mesh) -> float:
    """Measure the pool on the accepted links, and return the log of their capacity."""
    figures = cuts.figures
    for cut in range(POOL_SIZE):
        figures[TRIAL_BOTH, cut] = figures[TRIAL_LEAN, cut] = 0
    for place in range(mesh.counts[TOP]):
        _cross(cuts, mesh, place, mesh.accepted_mbps[0, place], mesh.accepted_mbps[1, place])
    _strain_trial(cuts)
    for cut in range(POOL_SIZE):
        figures[BOTH, cut], figures[LEAN, cut] = figures[TRIAL_BOTH, cut], figures[TRIAL_LEAN, cut]
        # A cut stays a while after it was last tight, since it is what keeps itself from coming back.
        figures[MEMORY, cut] = max(figures[STRAIN, cut], np.float32(_FORGETTING) * figures[MEMORY, cut])
    return log_capacity(cuts)


@inner
def try_cuts(cuts: Cuts, mesh: Mesh) -> float:
    """The log of the trial's capacity, leaving out the links whose rates barely change."""
    figures = cuts.figures
    for cut in range(POOL_SIZE):
        figures[TRIAL_BOTH, cut], figures[TRIAL_LEAN, cut] = figures[BOTH, cut], figures[LEAN, cut]
    for place in range(mesh.counts[TRIAL_TOP]):
        more_0 = mesh.trial_mbps[0, place] - mesh.accepted_mbps[0, place]
        more_1 = mesh.trial_mbps[1, place] - mesh.accepted_mbps[1, place]
        if abs(more_0) + abs(more_1) > np.float32(_NOTICED_CHANGE) * mesh.accepted_mbps[0, place]:
            _cross(cuts, mesh, place, more_0, more_1)
    _strain_trial(cuts)
    return log_capacity(cuts)


@inlined
def _cross(cuts: Cuts, mesh: Mesh, place: int, to_0_mbps: np.float32, to_1_mbps: np.float32) -> None:
    at_0 = cuts.inside[cuts.local[mesh.wiring[NODE_0, place]]]
    at_1 = cuts.inside[cuts.local[mesh.wiring[NODE_1, place]]]
    both, lean = cuts.figures[TRIAL_BOTH], cuts.figures[TRIAL_LEAN]
    for cut in range(len(both)):
        crossing = at_0[cut] - at_1[cut]
        both[cut] += (to_0_mbps + to_1_mbps) * abs(crossing)
        lean[cut] += (to_0_mbps - to_1_mbps) * crossing


@inlined
def _strain_trial(cuts: Cuts) -> None:
    figures = cuts.figures
    for cut in range(figures.shape[1]):
        twice_mbps = abs(figures[TRIAL_BOTH, cut] - abs(figures[TRIAL_LEAN, cut])) + np.float32(1e-9)
        figures[STRAIN, cut] = np.float32(2) * figures[DEMAND, cut] / twice_mbps


@inlined
def worst_strain(cuts: Cuts) -> np.float32:
    strain = cuts.figures[STRAIN]
    worst_bits = np.int32(0)  # positive floats sort as their bits do, and integer maxima vectorise
    for cut in range(len(strain)):
        worst_bits = max(worst_bits, np.float32(strain[cut]).view(np.int32))
    return np.float32(np.int32(worst_bits).view(np.float32) + np.float32(1e-20))


@inner
def log_capacity(cuts: Cuts) -> float:
    """A soft minimum, so that easing any one of several tight cuts counts."""
    strain, worst = cuts.figures[STRAIN], worst_strain(cuts)
    total = np.float32(0)
    for cut in range(len(strain)):
        power = strain[cut] / worst + np.float32(0.01)  # the offset keeps it clear of slow subnormal numbers
        for _ in range(_SQUARINGS):
            power *= power
        total += power
    return -math.log(worst) - math.log(total) / (1 << _SQUARINGS)

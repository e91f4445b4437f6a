"""Total effective resistance, with each link conducting its slower rate: a smooth measure of how well all is joined.

With G the Laplacian's pseudo-inverse and D the traffic, it is trace(G D). Keeping G and H = G D G for the nodes
in hand prices a few large changes exactly (Woodbury), and the many small ones by their slope. The same steps give
the change in the weighted count of spanning trees, which rises with every ring that is closed.
"""

import math
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Floats, Ints
from meshsteer.jit import inlined, inner
from meshsteer.planning.search.interference import KNOWN, NODE_0, NODE_1, SLOPE, TOP, TRIAL_TOP, Mesh

MOST_CHANGES = 24
_LARGE_CHANGE = 0.25
_TYPICAL_SHARE = 0.7  # of the current between a link's ends that the link itself carries
_CUT_OFF = 1e-7  # a link that leaves less than this share of the current to other paths is a bridge


class Resistance(NamedTuple):
    local: Ints  # [nodes], the row of each node in hand, or -1
    kernels: Floats  # [2, rows, rows], G and H
    known: Floats  # [2], the total and the log of the tree count, for the weights that the mesh has as KNOWN
    changes: Ints  # [3, MOST_CHANGES]: the place and the two rows of each large change
    change_mbps: Floats  # [MOST_CHANGES]
    reduced: Floats  # [2, MOST_CHANGES, MOST_CHANGES], G and H between those links
    potentials: Floats  # [2, rows]


def make_resistance(local: Ints, kernels: Floats, total: float, log_trees: float) -> Resistance:
    return Resistance(
        local,
        kernels,
        np.array([total, log_trees]),
        changes=np.zeros((3, MOST_CHANGES), np.int64),
        change_mbps=np.zeros(MOST_CHANGES),
        reduced=np.zeros((2, MOST_CHANGES, MOST_CHANGES)),
        potentials=np.zeros((2, kernels.shape[1])),
    )


@inner
def try_resistance(resistance: Resistance, mesh: Mesh) -> tuple[float, float, int]:
    """The trial's total, the log of its tree count, and its number of large changes.

    The total is infinite if the trial changes too much at once, or all but splits the network. Rounding can hide a
    split from this, so it is no test of connectivity.
    """
    changes, total, log_trees, count = resistance.changes, resistance.known[0], resistance.known[1], 0
    # From the back, so that new links come before the dropped ones that they replace.
    for place in range(mesh.counts[TRIAL_TOP] - 1, -1, -1):
        known = mesh.trial[KNOWN, place]
        change = min(mesh.trial_mbps[0, place], mesh.trial_mbps[1, place]) - known
        if abs(change) <= _LARGE_CHANGE * known:
            growth = change / (known + _TYPICAL_SHARE * change + 1e-30)
            total -= mesh.trial[SLOPE, place] * known * growth
            log_trees += _TYPICAL_SHARE * growth
            continue
        i, j = resistance.local[mesh.wiring[NODE_0, place]], resistance.local[mesh.wiring[NODE_1, place]]
        if min(i, j) < 0:
            continue
        if count == MOST_CHANGES:
            return np.inf, 0.0, 0
        changes[0, count], changes[1, count], changes[2, count] = place, i, j
        resistance.change_mbps[count] = change
        count += 1
    g, h = resistance.reduced[0], resistance.reduced[1]
    for row in range(count):
        for column in range(row, count):
            ends = changes[1, row], changes[2, row], changes[1, column], changes[2, column]
            g[row, column] = _between(resistance.kernels[0], *ends)
            h[row, column] = _between(resistance.kernels[1], *ends)
    tree_factor = 1.0
    for pivot in range(count):
        divisor = 1 + resistance.change_mbps[pivot] * g[pivot, pivot]
        if divisor < _CUT_OFF:
            return np.inf, 0.0, 0
        step = resistance.change_mbps[pivot] / divisor
        tree_factor *= divisor
        total -= step * h[pivot, pivot]
        for row in range(pivot + 1, count):
            by_g, by_h = _update_factors(step, g[pivot, row], h[pivot, row], h[pivot, pivot])
            for column in range(row, count):
                g[row, column] -= by_g * g[pivot, column]
                h[row, column] -= by_g * h[pivot, column] + by_h * g[pivot, column]
    return total, log_trees + math.log(tree_factor), count


@inner
def accept_resistance(resistance: Resistance, mesh: Mesh, count: int) -> None:
    """Take the trial's large changes into G and H."""
    g, h = resistance.kernels[0], resistance.kernels[1]
    u, v = resistance.potentials[0], resistance.potentials[1]
    for change in range(count):
        place, i, j = resistance.changes[0, change], resistance.changes[1, change], resistance.changes[2, change]
        mesh.trial[KNOWN, place] = min(mesh.trial_mbps[0, place], mesh.trial_mbps[1, place])
        for row in range(len(u)):
            u[row], v[row] = g[i, row] - g[j, row], h[i, row] - h[j, row]
        divisor = 1 + resistance.change_mbps[change] * (u[i] - u[j])
        step = resistance.change_mbps[change] / divisor
        resistance.known[0] -= step * (v[i] - v[j])
        resistance.known[1] += math.log(divisor)
        for row in range(len(u)):
            by_g, by_h = _update_factors(step, u[row], v[row], v[i] - v[j])
            for column in range(len(u)):
                g[row, column] -= by_g * u[column]
            for column in range(len(u)):
                h[row, column] -= by_g * v[column] + by_h * u[column]


@inner
def update_slopes(resistance: Resistance, mesh: Mesh) -> None:
    for place in range(mesh.counts[TOP]):
        i, j = resistance.local[mesh.wiring[NODE_0, place]], resistance.local[mesh.wiring[NODE_1, place]]
        slope = _between(resistance.kernels[1], i, j, i, j) if min(i, j) >= 0 else 0.0
        mesh.accepted[SLOPE, place] = mesh.trial[SLOPE, place] = slope


@inlined
def _between(matrix: Floats, i: int, j: int, k: int, m: int) -> float:
    a, b, c, d = np.uint64(i), np.uint64(j), np.uint64(k), np.uint64(m)
    return float(matrix[a, c] - matrix[a, d] - matrix[b, c] + matrix[b, d])


@inlined
def _update_factors(step: float, u: float, v: float, slope: float) -> tuple[float, float]:
    """G loses step u u'. H loses step (u v' + v u') and gains step^2 slope u u'."""
    return step * u, step * (v - step * slope * u)

"""How the traffic would spread if each link were a resistor of 1 ohm: a smooth measure of which links matter.

With G the Laplacian's pseudo-inverse, D the traffic and H = G D G, a link's *current* is the mean square of the traffic
on it, and is read from H. Its *share* is the part of the current between its own ends that it carries, read from G: 1
for a bridge. Adding or dropping a link changes both matrices by a product of two vectors (Sherman and Morrison).
"""

import math
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Floats, Ints, Singles
from meshsteer.jit import inlined, inner
from meshsteer.problem.interference import NODE, Wiring
from meshsteer.problem.laplacian import laplacian_solver
from meshsteer.problem.traffic import Traffic

MOST_CHANGES = 16


class Resistance(NamedTuple):
    matrices: Floats  # [2, nodes, nodes], G and H
    vectors: Floats  # [MOST_CHANGES, 2, nodes], u and w of each change: G loses step u u', and H loses u w' + w u'
    steps: Floats  # [MOST_CHANGES], negative for a link that is dropped


def make_resistance(ends: Ints, nodes: Ints, traffic: Traffic) -> Resistance:
    """Between some `nodes` of a connected part, which has these links and this traffic."""
    charge, size = traffic.charge, len(traffic.is_gateway)
    solved = laplacian_solver(size, ends, np.ones(len(ends)))(np.c_[np.arange(size)[:, None] == nodes, charge])
    columns, potential = solved[:, :-1], solved[nodes, -1]
    spread = traffic.pair_demand * size * columns.T @ columns + np.outer(potential, potential)
    vectors = np.zeros((MOST_CHANGES, 2, len(nodes)))
    return Resistance(np.array([columns[nodes], spread]), vectors, np.zeros(MOST_CHANGES))


@inlined
def across(matrix: Floats, a: int, b: int) -> float:
    return float(matrix[a, a] + matrix[b, b] - 2 * matrix[a, b])


@inner
def try_change(resistance: Resistance, change: int, a: int, b: int, sign: int) -> tuple[float, float]:
    """Add or drop a link, after the changes before this one.

    Returns what that adds to the sum of all currents, and to the log of the count of spanning trees.
    """
    g, h, u, w = (
        resistance.matrices[0],
        resistance.matrices[1],
        resistance.vectors[change, 0],
        resistance.vectors[change, 1],
    )
    for node in range(len(u)):
        u[node], w[node] = g[a, node] - g[b, node], h[a, node] - h[b, node]
    for earlier in range(change):
        old_u, old_w = resistance.vectors[earlier, 0], resistance.vectors[earlier, 1]
        by_u, by_w = old_u[a] - old_u[b], old_w[a] - old_w[b]
        for node in range(len(u)):
            u[node] -= resistance.steps[earlier] * by_u * old_u[node]
            w[node] -= by_w * old_u[node] + by_u * old_w[node]
    divisor, current = max(1 + sign * (u[a] - u[b]), 1e-6), w[a] - w[b]
    step = resistance.steps[change] = sign / divisor
    for node in range(len(u)):
        w[node] = step * (w[node] - 0.5 * step * current * u[node])
    return -step * current, math.log(divisor)


@inner
def update_links(
    resistance: Resistance, changes: int, wiring: Wiring, count: int, current: Singles, share: Singles
) -> None:
    for change in range(changes):
        u, w, step = resistance.vectors[change, 0], resistance.vectors[change, 1], resistance.steps[change]
        for place in range(count):
            a, b = wiring[NODE, place], wiring[NODE + 1, place]
            by_u = u[a] - u[b]
            share[place] -= step * by_u * by_u
            current[place] -= 2 * by_u * (w[a] - w[b])


@inner
def accept_changes(resistance: Resistance, changes: int) -> None:
    g, h = resistance.matrices[0], resistance.matrices[1]
    for change in range(changes):
        u, w, step = resistance.vectors[change, 0], resistance.vectors[change, 1], resistance.steps[change]
        for row in range(len(u)):
            by_u, by_w, g_row, h_row = u[row], w[row], g[row], h[row]
            for node in range(len(u)):
                g_row[node] -= step * by_u * u[node]
            for node in range(len(u)):
                h_row[node] -= by_u * w[node] + by_w * u[node]

"""Tight groups of nodes far apart, and an exhaustive search for a way to connect them."""

from itertools import permutations

import numpy as np

from meshsteer.problem.evaluation import evaluate
from meshsteer.problem.solution import Solution
from meshsteer.radio.scene import Scene
from meshsteer.simulation.layouts import nodes_at
from tests.planned import RADIO


def tight_groups(rng, count, group_count):
    """Positions and headings. Each group is 30 m across, and within range of the one before."""
    bearings = rng.uniform(0, 2 * np.pi) + rng.uniform(-2, 2, group_count).cumsum()
    steps_m = rng.uniform(1500, 1900, (group_count, 1)) * np.column_stack([np.sin(bearings), np.cos(bearings)])
    points_m = steps_m.cumsum(0)[np.arange(count) % group_count] + rng.uniform(0, 30, (count, 2))
    return points_m, rng.uniform(0, 360, count) * rng.integers(2)


def can_be_connected(points_m, headings_deg):
    """Whether the links of any spanning tree all work at fixed powers. A tree with a weak link is grown no further."""
    scene = Scene(nodes_at(points_m, headings_deg), RADIO)
    budget = scene.budget
    # Each arc is a link through one choice of antennas, from its end in slot 0.
    arcs = np.array(
        [
            (a, b, at_a, at_b)
            for a, b in permutations(range(scene.size), 2)
            for at_a in range(4)
            for at_b in range(4)
            if scene.serving[a, b] >> at_a & scene.serving[b, a] >> at_b & 1
        ]
    )
    heard = np.zeros((len(arcs), len(arcs), 2))  # what the first arc hears of the second
    for one, other in zip(*np.triu_indices(len(arcs), 1), strict=True):
        both = arcs[[one, other]]
        slots = np.bincount(both[:, 1], minlength=scene.size).clip(max=1)
        if slots[both[:, 0]].any():
            heard[one, other] = heard[other, one] = np.inf
        else:
            solution = Solution.untuned(both[:, :2].copy(), both[:, 2:].copy(), slots)
            heard[one, other], heard[other, one] = evaluate(budget, solution).noise - 1
    bearable = np.minimum(budget.full_snr(arcs[:, :2]), budget.max_snr) / budget.threshold - 1

    def grow(tree, reached, open_arcs, spare):
        if reached.all():
            return True
        fits = (spare[open_arcs] >= 0).all(1) & (heard[tree][:, open_arcs] <= spare[tree, None]).all((0, 2))
        open_arcs = open_arcs[fits & ~reached[arcs[open_arcs, :2]].all(1)]
        for arc in open_arcs[reached[arcs[open_arcs, :2]].any(1)]:
            if not (reached | np.isin(np.arange(scene.size), arcs[open_arcs, :2])).all():
                return False
            open_arcs = open_arcs[open_arcs != arc]
            wider = reached.copy()
            wider[arcs[arc, :2]] = True
            if grow([*tree, arc], wider, open_arcs, spare - heard[:, arc]):
                return True
        return False

    # Inverting every slot changes nothing, so node 0 stays in slot 0.
    return grow([], np.arange(scene.size) == 0, np.flatnonzero(arcs[:, 1] != 0), bearable)

"""One topology being annealed, a patch of nodes at a time."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.planning.candidates import Candidates, Selection
from meshsteer.planning.permits import Permits
from meshsteer.planning.search.anneal import Weights, anneal
from meshsteer.planning.search.cuts import STRAIN, make_cuts
from meshsteer.planning.search.dice import make_dice
from meshsteer.planning.search.draft import make_draft
from meshsteer.planning.search.interference import KNOWN, Mesh, make_mesh, place_all
from meshsteer.planning.search.laplacian import resistance_kernels
from meshsteer.planning.search.moves import Moves
from meshsteer.planning.search.resistance import make_resistance
from meshsteer.planning.search.tuning import T
from meshsteer.radio.budget import rate_mbps

_MENU_ENTRIES_A_LINK = 8
_PAIR_TRAFFIC_BESIDE_GATEWAYS = 0.05


@dataclass(frozen=True)
class Terrain:
    """What stays the same throughout a search."""

    permits: Permits
    candidates: Candidates
    promise: Floats  # [candidates], how much each deserves to be tried
    link_bonus: Floats  # [candidates], added to the score for having it
    slot_bonus: Floats  # [nodes], added for being in slot 1
    movable: Bools  # [nodes]: links change only between these

    @cached_property
    def mesh(self) -> Mesh:
        link_count = len(self.candidates.ends)
        return make_mesh(self.permits.scene.channel, link_count, link_count)


class Walker:
    """Walkers share their terrain's mesh, so only the newest may be used."""

    def __init__(self, terrain: Terrain, start: Selection, rng: np.random.Generator) -> None:
        self.terrain, self.dice = terrain, make_dice(rng)
        self.draft = make_draft(terrain.candidates, start)
        self.selection = Selection(self.draft.chosen, self.draft.slots)
        place_all(terrain.mesh, self.draft)


class Patch:
    """Some nodes of one connected part, ready to be annealed with all the rest held still."""

    def __init__(self, walker: Walker, part: Ints, nodes: Ints) -> None:
        terrain, draft, mesh = walker.terrain, walker.draft, walker.terrain.mesh
        self.walker, self.best, self.best_score = walker, walker.selection.copy(), -math.inf
        in_part, local = np.full((2, len(draft.slots)), -1)
        in_part[part], local[nodes] = np.arange(len(part)), np.arange(len(nodes))
        links = np.flatnonzero(draft.chosen & (in_part[draft.ends[:, 0]] >= 0))
        places = mesh.place[links]
        mesh.accepted[KNOWN, places] = weight = mesh.accepted_mbps[:, places].min(0).astype(float)
        charge, pair_demand = _traffic(terrain.permits.gateways[part])
        kernels, total = resistance_kernels(
            in_part[draft.ends[links]], weight, in_part[nodes], charge, pair_demand * len(part)
        )
        self.resistance = make_resistance(local, kernels, total)
        self.cuts = make_cuts(local, charge[in_part[nodes]], pair_demand)
        self.moves = _moves(terrain, terrain.movable & (local >= 0))
        self.weights = _weights(terrain, len(part))

    def anneal(self, move_count: int, hot: float, cold: float) -> float:
        """Returns the score of the state that it ends in."""
        walker = self.walker
        score, self.best_score = anneal(
            walker.draft,
            walker.terrain.mesh,
            self.resistance,
            self.cuts,
            self.moves,
            self.weights,
            walker.dice,
            move_count if len(self.moves.menu) else 0,
            hot,
            cold,
            self.best,
            self.best_score,
        )
        return score

    def capacity_mbps(self) -> float:
        return 1 / float(self.cuts.figures[STRAIN].max())


def _traffic(is_gateway: Bools) -> tuple[Floats, float]:
    """What each node sends to the gateways and what each pair sends, for a total of 1."""
    size, gateways = len(is_gateway), int(is_gateway.sum())
    pair_demand = 1 / (size * (size - 1))
    if gateways in (0, size):
        return np.zeros(size), pair_demand
    return np.where(is_gateway, -0.5 / gateways, 0.5 / (size - gateways)), _PAIR_TRAFFIC_BESIDE_GATEWAYS * pair_demand


def _moves(terrain: Terrain, movable: Bools) -> Moves:
    candidates = terrain.candidates
    fixed = candidates.pinned | ~movable[candidates.ends].all(1)
    free = np.flatnonzero(~fixed)
    promise = terrain.promise[free]
    menu = free.repeat(np.ceil(promise * (_MENU_ENTRIES_A_LINK * len(free) / max(promise.sum(), 1e-9))).astype(int))
    return Moves(
        menu,
        T.odds * 6 * terrain.promise,
        fixed,
        candidates.locked | ~movable,
        candidates.drained,
        T.share,
        T.spread,
        T.drop,
    )


def _weights(terrain: Terrain, size: int) -> Weights:
    """One link is worth less of a larger network's score, so the score is scaled to keep it near the same."""
    if size <= T.cut_nodes:
        scale, capacity_share = (size / 32) ** T.size_power, T.capacity_share - T.taper * max(0, math.log2(size / 32))
    else:
        scale, capacity_share = T.big * size / 32, 0.0
    typical_mbps = 2.4 * size * rate_mbps(terrain.mesh.channel, 4.0, 1.0)
    return Weights(
        log_conductance=scale * (1 - capacity_share),
        log_capacity=scale * capacity_share,
        mbps=scale * T.sum_rate / typical_mbps,
        weak_link=-T.weak,
        shared_antenna=-T.shared,
        link=terrain.link_bonus,
        slot=terrain.slot_bonus,
    )

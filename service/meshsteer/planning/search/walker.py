"""One topology being annealed, a patch of nodes at a time."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.planning.candidates import Candidates, Selection
from meshsteer.planning.permits import Permits
from meshsteer.planning.search.anneal import anneal, make_standing
from meshsteer.planning.search.cuts import STRAIN, make_cuts
from meshsteer.planning.search.dice import make_dice
from meshsteer.planning.search.draft import make_draft
from meshsteer.planning.search.interference import KNOWN, Mesh, make_mesh, place_all
from meshsteer.planning.search.laplacian import resistance_kernels
from meshsteer.planning.search.moves import make_moves
from meshsteer.planning.search.resistance import make_resistance
from meshsteer.planning.search.traffic import make_traffic
from meshsteer.planning.search.weights import make_weights
from meshsteer.planning.stopwatch import slices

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
    stickiness: float = 0.0  # about 1 where `link_bonus` holds links in place as firmly as by default
    checkpoint: Callable[[], None] = lambda: None  # what it raises ends the search

    @cached_property
    def mesh(self) -> Mesh:
        link_count = len(self.candidates.ends)
        return make_mesh(self.permits.scene.channel, link_count)


class Walker:
    """Walkers share their terrain's mesh, so only the newest may be used."""

    def __init__(self, terrain: Terrain, start: Selection, rng: np.random.Generator) -> None:
        self.terrain, self.dice = terrain, make_dice(rng)
        self.draft = make_draft(terrain.candidates, start)
        self.selection = Selection(self.draft.chosen, self.draft.slots)
        place_all(terrain.mesh, self.draft, terrain.checkpoint)


class Patch:
    """Some nodes of one connected part, ready to be annealed with all the rest held still."""

    def __init__(self, walker: Walker, part: Ints, nodes: Ints) -> None:
        terrain, draft, mesh = walker.terrain, walker.draft, walker.terrain.mesh
        self.walker, self.best, self.record = walker, walker.selection.copy(), np.array([-np.inf])
        in_part, local = np.full((2, len(draft.slots)), -1)
        in_part[part], local[nodes] = np.arange(len(part)), np.arange(len(nodes))
        links = np.flatnonzero(draft.chosen & (in_part[draft.ends[:, 0]] >= 0))
        places = mesh.place[links]
        mesh.accepted[KNOWN, places] = weight = mesh.accepted_mbps[:, places].min(0).astype(float)
        traffic = make_traffic(terrain.permits.gateways[part], _PAIR_TRAFFIC_BESIDE_GATEWAYS)
        pair_weight = traffic.pair_demand * len(part)
        start = resistance_kernels(in_part[draft.ends[links]], weight, in_part[nodes], traffic.charge, pair_weight)
        self.resistance = make_resistance(local, *start)
        self.cuts = make_cuts(local, traffic)  # weighed only in parts that are small enough to be one patch
        self.moves = make_moves(terrain.candidates, terrain.promise, terrain.movable & (local >= 0))
        self.weights = make_weights(mesh.channel, len(part), terrain.link_bonus, terrain.slot_bonus, terrain.stickiness)

    def anneal(self, move_count: int, hot: float, cold: float) -> float:
        """Returns the best score so far."""
        walker, terrain = self.walker, self.walker.terrain
        move_count = move_count if len(self.moves.menu) else 0
        cooling, standing = (cold / hot) ** (1 / max(1, move_count)), make_standing(hot)
        state = walker.draft, terrain.mesh, self.resistance, self.cuts, self.moves, self.weights, walker.dice
        for start, stop in slices(1 + move_count, terrain.checkpoint):
            anneal(*state, start, stop, cooling, standing, self.best, self.record)
        return float(self.record[0])

    def merit(self) -> float:
        """The score as it stands. Unless links are being held in place, the tightest cut counts double."""
        score = self.anneal(0, 1.0, 1.0)
        if self.walker.terrain.stickiness or not self.weights.log_capacity:
            return score
        return score - self.weights.log_capacity * math.log(self.cuts.figures[STRAIN].max())

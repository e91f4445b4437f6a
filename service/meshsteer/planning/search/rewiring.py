"""A search for any topology whose links all work, whatever its capacity.

Dropping a link never weakens another, so if there is such a topology, some spanning tree is one. A move here drops a
link, and if that splits the network, joins the two sides by another, sharing antennas and flipping a side's slots
freely. Such moves lead from any tree to any other, and unlike the annealer's they may add weak links on the way.
"""

import math

import numpy as np

from meshsteer.arrays import Floats, Ints
from meshsteer.jit import inlined, inner, kernel
from meshsteer.planning.candidates import Selection
from meshsteer.planning.joining import side_to_flip
from meshsteer.planning.search.connectivity import count_parts
from meshsteer.planning.search.dice import Dice, below, uniform
from meshsteer.planning.search.draft import Draft, copy_into, flip, settle, toggle, touch
from meshsteer.planning.search.interference import (
    ARC_0,
    SNR,
    TOP,
    TRIAL_TOP,
    Mesh,
    accept_changes,
    least_sinr,
    trial_sinr,
    try_changes,
)
from meshsteer.planning.search.moves import Moves, make_moves
from meshsteer.planning.search.walker import Terrain, Walker
from meshsteer.planning.stopwatch import slices
from meshsteer.radio.nodes import MOST_ANTENNAS
from meshsteer.radio.topology import root_of

_HOT, _COLD = 0.2, 0.04  # in nepers of shortfall
_GATHERING_MOVES_A_NODE, _COOLING_MOVES_A_NODE = 6, 50
_HUB_ODDS = 1e3
_MOST_TRIES_A_NODE = 20
_ENOUGH_CURES = 8
_SHORTFALL, _FEWEST_WEAK = range(2)  # entries of `standing`


def rewire(terrain: Terrain, start: Selection, most_moves: float, rng: np.random.Generator) -> list[Selection]:
    """The topologies found that have the fewest weak links, or none if the start has as few. They join the same nodes.

    Links on one antenna take turns and so never hear each other, but moving them there one by one gains nothing until
    the last. Every other try therefore begins by gathering the links at one node, its hub.
    """
    moves = make_moves(terrain.candidates, terrain.promise, terrain.movable)
    hubs = rng.permutation(np.flatnonzero(terrain.movable))
    size, found = len(hubs), []
    fewest = _Try(terrain, start, rng).walk(moves, 0, _HOT, _COLD)
    tries = math.ceil(most_moves / (_COOLING_MOVES_A_NODE * size))
    for turn in range(min(tries, _MOST_TRIES_A_NODE * size)):
        attempt = _Try(terrain, start, rng)
        if turn % 2:
            at_hub = (terrain.candidates.ends == hubs[turn // 2 % size]).any(1)
            gathering = moves._replace(odds=np.where(at_hub, _HUB_ODDS, moves.odds))
            attempt.walk(gathering, _GATHERING_MOVES_A_NODE * size, _HUB_ODDS, _HUB_ODDS)
        weak_links = attempt.walk(moves, _COOLING_MOVES_A_NODE * size, _HOT, _COLD)
        if weak_links < fewest:
            fewest, found = weak_links, [attempt.best]
        elif found and weak_links == fewest:
            found.append(attempt.best)
        if not fewest and len(found) == _ENOUGH_CURES:
            break
    return found[:_ENOUGH_CURES]


class _Try:
    def __init__(self, terrain: Terrain, start: Selection, rng: np.random.Generator) -> None:
        self.walker, self.best, self.standing = Walker(terrain, start, rng), start.copy(), np.full(2, np.inf)

    def walk(self, moves: Moves, move_count: int, hot: float, cold: float) -> int:
        """Returns the fewest weak links so far. `best` is the first topology that had so few."""
        walker, terrain, cooling = self.walker, self.walker.terrain, (cold / hot) ** (1 / max(1, move_count))
        state = walker.draft, terrain.mesh, moves, np.flatnonzero(~moves.fixed), walker.dice
        for start, stop in slices(1 + move_count, terrain.checkpoint):
            _walk(*state, start, stop, hot, cooling, self.standing, self.best)
        return int(self.standing[_FEWEST_WEAK])


@kernel
def _walk(
    draft: Draft,
    mesh: Mesh,
    moves: Moves,
    free: Ints,
    dice: Dice,
    start: int,
    stop: int,
    hot: float,
    cooling: float,
    standing: Floats,
    best: Selection,
) -> None:
    """Anneal until no link is weak. Move 0 is no move at all, which scores the start."""
    for move in range(start, stop):
        if not standing[_FEWEST_WEAK]:
            return
        if move > 0 and not _exchange_link(draft, mesh, moves, free, dice):
            settle(draft, False)
            continue
        try_changes(mesh, draft)
        shortfall, weak_links = _shortfall(mesh)
        accepted = shortfall <= standing[_SHORTFALL] - hot * cooling**move * math.log(1 - uniform(dice))
        if weak_links < standing[_FEWEST_WEAK]:
            standing[_FEWEST_WEAK] = weak_links
            copy_into(best, draft)
        if accepted:
            standing[_SHORTFALL] = shortfall
            accept_changes(mesh, draft)
        settle(draft, accepted)


@inlined
def _shortfall(mesh: Mesh) -> tuple[float, int]:
    """How far the trial's weak links fall under the threshold, in nepers in all, and their number."""
    least, shortfall, count = least_sinr(mesh), 0.0, 0
    for place in range(mesh.counts[TRIAL_TOP]):
        sinr = min(trial_sinr(mesh.trial, place))
        if mesh.trial[SNR, place] > 0 and sinr < least:
            shortfall += math.log(least / sinr)
            count += 1
    return shortfall, count


@inner
def _exchange_link(draft: Draft, mesh: Mesh, moves: Moves, free: Ints, dice: Dice) -> bool:
    """Drop a link at random, and if it was a bridge, add another. False if none is picked."""
    dropped, seen = -1, 0
    for place in range(mesh.counts[TOP]):
        link = mesh.wiring[ARC_0, place] // 2
        if mesh.accepted[SNR, place] > 0 and not moves.fixed[link]:
            seen += 1
            dropped = link if below(dice, seen) == 0 else dropped
    if dropped < 0:
        return False
    toggle(draft, dropped)
    mesh.counts[TRIAL_TOP] = mesh.counts[TOP]  # forget the last trial's links
    count_parts(draft, mesh)
    part = draft.parent
    for node in range(len(part)):
        part[node] = root_of(part, node)
    side_a, side_b = part[draft.ends[dropped, 0]], part[draft.ends[dropped, 1]]
    if side_a == side_b:
        return True
    flipping, added, total = side_to_flip(part, moves.locked, side_a, side_b), -1, 0.0
    for link in free:
        a, b = draft.ends[link, 0], draft.ends[link, 1]
        if min(part[a], part[b]) != min(side_a, side_b) or max(part[a], part[b]) != max(side_a, side_b):
            continue
        is_full = (moves.drained[a] and draft.load[draft.ports[link, 0]] > 0) or (
            moves.drained[b] and draft.load[draft.ports[link, 1]] > 0
        )
        if not is_full and (flipping >= 0 or draft.slots[a] != draft.slots[b]):
            total += moves.odds[link]
            added = link if uniform(dice) * total < moves.odds[link] else added
    if added < 0 or added == dropped:
        return False
    if draft.slots[draft.ends[added, 0]] == draft.slots[draft.ends[added, 1]]:
        for node in range(len(part)):
            if part[node] == flipping:
                _flip_with_links(draft, node)
    toggle(draft, added)
    return True


@inlined
def _flip_with_links(draft: Draft, node: int) -> None:
    flip(draft, node)
    for entry in range(draft.port_start[node * MOST_ANTENNAS], draft.port_start[(node + 1) * MOST_ANTENNAS]):
        if draft.chosen[draft.port_links[entry]]:
            touch(draft, draft.port_links[entry])

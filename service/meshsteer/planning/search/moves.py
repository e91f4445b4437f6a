"""Random changes to a draft that keep to the slots, the antennas and the operator's constraints."""

from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.jit import inlined, inner
from meshsteer.planning.candidates import Candidates
from meshsteer.planning.search.dice import Dice, below, uniform
from meshsteer.planning.search.draft import FLIPPED, TOUCHED, Draft, flip, toggle, touch
from meshsteer.radio.nodes import MOST_ANTENNAS

_MENU_ENTRIES_A_LINK = 8
_REFILL_ODDS = 6.5
_DROP_CHANCE = 0.2  # of going on with a link that is already there: few drops pay
_SHARE_CHANCE = 0.01  # of leaving the links on an antenna that a new link needs
_SPREAD_CHANCE = 0.3  # that a flip takes a linked neighbour along


class Moves(NamedTuple):
    menu: Ints  # candidates to start a move from, each as often as it should be tried
    odds: Floats  # [candidates], of being the one to fill a free antenna, against 1 for leaving it free
    fixed: Bools  # [candidates], which no move adds or drops
    locked: Bools  # [nodes], which no move flips
    drained: Bools  # [nodes]


def make_moves(candidates: Candidates, promise: Floats, movable: Bools) -> Moves:
    """Moves among the movable nodes, which try each candidate in proportion to its promise."""
    fixed = candidates.pinned | ~movable[candidates.ends].all(1)
    free = np.flatnonzero(~fixed)
    entries = np.ceil(promise[free] * (_MENU_ENTRIES_A_LINK * len(free) / max(promise[free].sum(), 1e-9)))
    return Moves(
        free.repeat(entries.astype(int)),
        _REFILL_ODDS * promise,
        fixed,
        candidates.locked | ~movable,
        candidates.drained,
    )


@inner
def propose(draft: Draft, moves: Moves, dice: Dice) -> bool:
    """Drop a link, or add one and clear its way; then refill the antennas set free. False if the move is barred."""
    link = moves.menu[below(dice, len(moves.menu))]
    while draft.chosen[link] and uniform(dice) > _DROP_CHANCE:
        link = moves.menu[below(dice, len(moves.menu))]
    if not draft.chosen[link]:
        side = below(dice, 2)
        node, peer = draft.ends[link, side], draft.ends[link, 1 - side]
        if draft.slots[node] == draft.slots[peer] and not _flip_around(draft, moves, dice, node, peer):
            return False
        for side in range(2):
            if uniform(dice) < _SHARE_CHANCE and not moves.drained[draft.ends[link, side]]:
                continue
            port = draft.ports[link, side]
            for entry in range(draft.port_start[port], draft.port_start[port + 1]):
                rival = draft.port_links[entry]
                if draft.chosen[rival]:
                    if moves.fixed[rival]:
                        return False
                    toggle(draft, rival)
        twin = _chosen_twin(draft, link)
        if twin >= 0:
            if moves.fixed[twin]:
                return False
            toggle(draft, twin)
    toggle(draft, link)
    for entry in range(draft.counts[FLIPPED]):
        for antenna in range(MOST_ANTENNAS):
            _refill(draft, moves, dice, draft.flipped[entry] * MOST_ANTENNAS + antenna)
    for entry in range(draft.counts[TOUCHED]):
        for side in range(2):
            _refill(draft, moves, dice, draft.ports[draft.touched[entry], side])
    return True


@inlined
def _flip_around(draft: Draft, moves: Moves, dice: Dice, first: int, staying: int) -> bool:
    """Flip a node and some that are linked to it, and drop the links to those that stay."""
    flip(draft, first)
    done = 0
    while done < draft.counts[FLIPPED]:
        node = draft.flipped[done]
        done += 1
        if moves.locked[node]:
            return False
        for entry in range(draft.port_start[node * MOST_ANTENNAS], draft.port_start[(node + 1) * MOST_ANTENNAS]):
            link = draft.port_links[entry]
            if draft.chosen[link]:
                touch(draft, link)
                other = draft.ends[link, 0] + draft.ends[link, 1] - node
                spreads = moves.fixed[link] or uniform(dice) < _SPREAD_CHANCE
                if spreads and other != staying and not draft.is_flipped[other]:
                    flip(draft, other)
    for entry in range(draft.counts[TOUCHED]):
        link = draft.touched[entry]
        if draft.slots[draft.ends[link, 0]] == draft.slots[draft.ends[link, 1]]:
            if moves.fixed[link]:
                return False
            toggle(draft, link)
    return True


@inlined
def _chosen_twin(draft: Draft, link: int) -> int:
    """The chosen candidate with the same ends, or -1."""
    twin = draft.pair[link]
    while twin < len(draft.pair) and draft.pair[twin] == draft.pair[link]:
        if draft.chosen[twin]:
            return int(twin)
        twin += 1
    return -1


@inlined
def _refill(draft: Draft, moves: Moves, dice: Dice, port: int) -> None:
    if draft.load[port]:
        return
    pick, total = -1, 1.0
    for entry in range(draft.port_start[port], draft.port_start[port + 1]):
        link = draft.port_links[entry]
        is_free = (draft.load[draft.ports[link, 0]] | draft.load[draft.ports[link, 1]]) == 0
        fits = draft.slots[draft.ends[link, 0]] != draft.slots[draft.ends[link, 1]]
        if is_free & fits & ~draft.is_touched[link] & ~moves.fixed[link] and _chosen_twin(draft, link) < 0:
            total += moves.odds[link]
            if uniform(dice) * total < moves.odds[link]:
                pick = link
    if pick >= 0:
        toggle(draft, pick)

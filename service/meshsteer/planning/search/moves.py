"""Random changes to a draft that keep to the slots, the antennas and the operator's constraints."""

from typing import NamedTuple

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.jit import inlined, inner
from meshsteer.planning.search.dice import Dice, below, uniform
from meshsteer.planning.search.draft import FLIPPED, TOUCHED, Draft, flip, toggle, touch
from meshsteer.radio.nodes import MOST_ANTENNAS


class Moves(NamedTuple):
    menu: Ints  # candidates to start a move from, each as often as it should be tried
    odds: Floats  # [candidates], of being the one to fill a free antenna, against 1 for leaving it free
    fixed: Bools  # [candidates], which no move adds or drops
    locked: Bools  # [nodes], which no move flips
    drained: Bools  # [nodes]
    share_chance: float
    spread_chance: float  # that a flip takes a linked neighbour along
    drop_chance: float


@inner
def propose(draft: Draft, moves: Moves, dice: Dice) -> bool:
    """Drop a link, or add one and clear its way; then refill the antennas set free. False if the move is barred."""
    link = moves.menu[below(dice, len(moves.menu))]
    while draft.chosen[link] and uniform(dice) > moves.drop_chance:
        link = moves.menu[below(dice, len(moves.menu))]
    if not draft.chosen[link]:
        side = below(dice, 2)
        node, peer = draft.ends[link, side], draft.ends[link, 1 - side]
        if draft.slots[node] == draft.slots[peer] and not _flip_around(draft, moves, dice, node, peer):
            return False
        for side in range(2):
            if uniform(dice) < moves.share_chance and not moves.drained[draft.ends[link, side]]:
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
    for entry in range(draft.count[FLIPPED]):
        for antenna in range(MOST_ANTENNAS):
            _refill(draft, moves, dice, draft.flipped[entry] * MOST_ANTENNAS + antenna)
    for entry in range(draft.count[TOUCHED]):
        for side in range(2):
            _refill(draft, moves, dice, draft.ports[draft.touched[entry], side])
    return True


@inlined
def _flip_around(draft: Draft, moves: Moves, dice: Dice, first: int, staying: int) -> bool:
    """Flip a node and some that are linked to it, and drop the links to those that stay."""
    flip(draft, first)
    done = 0
    while done < draft.count[FLIPPED]:
        node = draft.flipped[done]
        done += 1
        if moves.locked[node]:
            return False
        for entry in range(draft.port_start[node * MOST_ANTENNAS], draft.port_start[(node + 1) * MOST_ANTENNAS]):
            link = draft.port_links[entry]
            if draft.chosen[link]:
                touch(draft, link)
                other = draft.ends[link, 0] + draft.ends[link, 1] - node
                spreads = moves.fixed[link] or uniform(dice) < moves.spread_chance
                if spreads and other != staying and not draft.is_flipped[other]:
                    flip(draft, other)
    for entry in range(draft.count[TOUCHED]):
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

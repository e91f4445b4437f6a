"""Random changes that keep to the slots, the antennas and the operator's constraints, and split nothing."""

from meshsteer.graphs import root_of
from meshsteer.jit import inlined, inner
from meshsteer.problem.interference import ANY_CHANNEL
from meshsteer.radio.nodes import MOST_ANTENNAS
from meshsteer.solver.edits import FLIPPED, NOW, PLACED, TOUCHED, Edit, flip, toggle, touch
from meshsteer.solver.joining import side_to_flip
from meshsteer.solver.params import MoveParams
from meshsteer.solver.patch import Patch
from meshsteer.solver.randomness import Generator, below, uniform


@inlined
def make_move(patch: Patch, edit: Edit, params: MoveParams, rng: Generator) -> bool:
    """Retune a link; or drop one, or add one and clear its way, and refill the antennas set free. False if barred."""
    chosen, slots = edit.chosen[NOW], edit.slots[NOW]
    if len(patch.channels) > 1 and (uniform(rng) < params.retune or not len(patch.menu)):
        link = edit.placed[below(rng, edit.counts[PLACED])]
        touch(edit, link)
        edit.channels[NOW, link] = ANY_CHANNEL
        is_alone = edit.load[patch.ports[link, 0]] + edit.load[patch.ports[link, 1]] == 2
        is_near = patch.movable[patch.ends[link, 0]] or patch.movable[patch.ends[link, 1]]
        return bool(is_alone and is_near and edit.counts[PLACED])
    link = patch.menu[below(rng, len(patch.menu))]
    while chosen[link] and uniform(rng) > params.drop:
        link = patch.menu[below(rng, len(patch.menu))]
    if not chosen[link]:
        side = below(rng, 2)
        node, peer = patch.ends[link, side], patch.ends[link, 1 - side]
        if slots[node] == slots[peer] and not _flip_around(patch, edit, params, rng, node, peer):
            return False
        twin = _chosen_twin(patch, edit, link)
        for side in range(2):
            if uniform(rng) < params.share and not patch.drained[patch.ends[link, side]]:
                continue
            port = patch.ports[link, side]
            for entry in range(patch.port_start[port], patch.port_start[port + 1]):
                if not _drop(patch, edit, patch.port_links[entry]):
                    return False
        if twin >= 0 and not _drop(patch, edit, twin):
            return False
    toggle(patch, edit, link)
    for entry in range(edit.counts[FLIPPED]):
        for antenna in range(MOST_ANTENNAS):
            _refill(patch, edit, rng, edit.flipped[entry] * MOST_ANTENNAS + antenna)
    for entry in range(edit.counts[TOUCHED]):
        for side in range(2):
            _refill(patch, edit, rng, patch.ports[edit.touched[entry], side])
    part_count = _count_parts(patch, edit)
    return part_count == 1 or (part_count == 2 and uniform(rng) < params.rejoin and _rejoin(patch, edit, params, rng))


@inlined
def _drop(patch: Patch, edit: Edit, link: int) -> bool:
    """Make sure that a link is absent. False if it must stay."""
    if edit.chosen[NOW, link] and not patch.fixed[link]:
        toggle(patch, edit, link)
    return not edit.chosen[NOW, link]


@inlined
def _flip_around(patch: Patch, edit: Edit, params: MoveParams, rng: Generator, first: int, staying: int) -> bool:
    """Flip a node and some that are linked to it, and drop the links to those that stay."""
    flip(edit, first)
    done = 0
    while done < edit.counts[FLIPPED]:
        node = edit.flipped[done]
        done += 1
        if patch.locked[node]:
            return False
        for entry in range(patch.port_start[node * MOST_ANTENNAS], patch.port_start[(node + 1) * MOST_ANTENNAS]):
            link = patch.port_links[entry]
            if edit.chosen[NOW, link]:
                touch(edit, link)
                other = patch.ends[link, 0] + patch.ends[link, 1] - node
                spreads = patch.fixed[link] or uniform(rng) < params.spread
                if spreads and other != staying and not edit.is_flipped[other]:
                    flip(edit, other)
    for entry in range(edit.counts[TOUCHED]):
        link = edit.touched[entry]
        if not _is_opposed(patch, edit, link) and not _drop(patch, edit, link):
            return False
    return True


@inlined
def _is_opposed(patch: Patch, edit: Edit, link: int) -> bool:
    return bool(edit.slots[NOW, patch.ends[link, 0]] != edit.slots[NOW, patch.ends[link, 1]])


@inlined
def _chosen_twin(patch: Patch, edit: Edit, link: int) -> int:
    """The chosen candidate with the same ends, or -1."""
    twin = patch.pair[link]
    while twin < len(patch.pair) and patch.pair[twin] == patch.pair[link]:
        if edit.chosen[NOW, twin]:
            return int(twin)
        twin += 1
    return -1


@inlined
def _refill(patch: Patch, edit: Edit, rng: Generator, port: int) -> None:
    if edit.load[port]:
        return
    pick, total = -1, 1.0
    for entry in range(patch.port_start[port], patch.port_start[port + 1]):
        link = patch.port_links[entry]
        is_free = (edit.load[patch.ports[link, 0]] | edit.load[patch.ports[link, 1]]) == 0
        is_open = is_free & _is_opposed(patch, edit, link) & ~edit.is_touched[link] & ~patch.fixed[link]
        if is_open and _chosen_twin(patch, edit, link) < 0:
            total += patch.odds[link]
            if uniform(rng) * total < patch.odds[link]:
                pick = link
    if pick >= 0:
        toggle(patch, edit, pick)


@inlined
def _count_parts(patch: Patch, edit: Edit) -> int:
    """From the links alone, so that rounding cannot hide a split. Leaves `edit.parent` for `root_of`."""
    parent, count, placed = edit.parent, 0, edit.counts[PLACED]
    for node in range(len(parent)):
        parent[node] = patch.group[node]
        count += parent[node] == node
    for entry in range(placed + edit.counts[TOUCHED]):
        link = edit.placed[entry] if entry < placed else edit.touched[entry - placed]
        if edit.chosen[NOW, link]:
            a, b = root_of(parent, patch.ends[link, 0]), root_of(parent, patch.ends[link, 1])
            parent[max(a, b)] = min(a, b)
            count -= a != b
    return count


@inner
def _rejoin(patch: Patch, edit: Edit, params: MoveParams, rng: Generator) -> bool:
    """Join the two parts by some other link, flipping the smaller part's slots if that needs it."""
    part, other_part = edit.parent, 0
    for node in range(len(part)):
        part[node] = root_of(part, node)
        other_part = max(other_part, part[node])
    flipping, size = side_to_flip(part, patch.locked, 0, other_part), 0
    for node in range(len(part)):
        size += part[node] == flipping
    may_flip, pick, total = flipping >= 0 and size <= params.most_flips, -1, 0.0
    for link in range(len(patch.ends)):
        if part[patch.ends[link, 0]] == part[patch.ends[link, 1]] or patch.fixed[link] or edit.is_touched[link]:
            continue
        odds = patch.odds[link] * (may_flip or _is_opposed(patch, edit, link))
        for side in range(2):
            if edit.load[patch.ports[link, side]]:
                odds *= params.share * (not patch.drained[patch.ends[link, side]])
        total += odds
        if uniform(rng) * total < odds:
            pick = link
    if pick < 0:
        return False
    if not _is_opposed(patch, edit, pick):
        for node in range(len(part)):
            if part[node] == flipping:
                flip(edit, node)
        for place in range(edit.counts[PLACED]):
            if part[patch.ends[edit.placed[place], 0]] == flipping:
                touch(edit, edit.placed[place])
    toggle(patch, edit, pick)
    return True

"""Join the parts of a topology, within range and slots. It makes a fixed number of passes, so it always ends."""

from meshsteer.arrays import Bools, Ints
from meshsteer.graphs import parts
from meshsteer.jit import inner, kernel
from meshsteer.problem.instance import UNLOCKED, Candidates, Selection

# Passes, as (may flip slots, may share an antenna).
KEEPING_SLOTS = ((False, False), (True, False), (True, True))
IN_ORDER = ((True, False), (True, True))


def join_parts(
    candidates: Candidates, selection: Selection, order: Ints, passes: tuple[tuple[bool, bool], ...] = KEEPING_SLOTS
) -> int:
    """Add to the selection, trying candidates in this order, and return how many links that took."""
    part = parts(len(selection.slots), candidates.ends[selection.chosen])
    order = order[part[candidates.ends[order, 0]] != part[candidates.ends[order, 1]]]
    if not len(order):
        return 0
    load = candidates.port_load(selection.chosen)
    locked = candidates.locked_slot != UNLOCKED
    # Drained nodes come last, or two of them might spend their one link on each other.
    drained_ends = candidates.drained[candidates.ends[order]].sum(1)
    return sum(
        _join(
            candidates, locked, selection.chosen, selection.slots, order[drained_ends == count], part, load, *allowances
        )
        for count in range(drained_ends.max() + 1)
        for allowances in passes
    )


@kernel
def _join(
    candidates: Candidates,
    locked: Bools,
    chosen: Bools,
    slots: Ints,
    order: Ints,
    part: Ints,
    load: Ints,
    may_flip: bool,
    may_share: bool,
) -> int:
    added = 0
    for link in order:
        a, b = candidates.ends[link, 0], candidates.ends[link, 1]
        port_a, port_b = candidates.ports[link, 0], candidates.ports[link, 1]
        staying, joining, flips = part[a], part[b], slots[a] == slots[b]
        if staying == joining or (flips and not may_flip):
            continue
        if load[port_a] and (candidates.drained[a] or not may_share):
            continue
        if load[port_b] and (candidates.drained[b] or not may_share):
            continue
        if flips:
            joining = side_to_flip(part, locked, part[a], part[b])
            staying = part[a] + part[b] - joining
            if joining < 0:
                continue
        for node in range(len(part)):
            if part[node] == joining:
                part[node] = staying
                slots[node] ^= flips
        chosen[link] = True
        load[port_a] += 1
        load[port_b] += 1
        added += 1
    return added


@inner
def side_to_flip(part: Ints, locked: Bools, side_a: int, side_b: int) -> int:
    """The smaller of two parts, or -1 if neither can flip. One with a locked slot counts as too large to."""
    cost_a = cost_b = 0
    for node in range(len(part)):
        cost = len(part) if locked[node] else 1
        cost_a += cost * (part[node] == side_a)
        cost_b += cost * (part[node] == side_b)
    if min(cost_a, cost_b) >= len(part):
        return -1
    return side_a if cost_a < cost_b else side_b

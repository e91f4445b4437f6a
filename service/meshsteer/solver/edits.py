"""The links, slots and channels in the annealer's hands, and the changes to them that are not yet accepted."""

from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Bools, Ints
from meshsteer.jit import inlined
from meshsteer.solver.patch import Patch

NOW, BEFORE = range(2)  # rows: with the changes, and as last accepted
TOUCHED, FLIPPED, SHARED, PLACED = range(4)  # entries of `Edit.counts`


class Edit(NamedTuple):
    chosen: Bools  # [2, candidates]
    channels: Ints  # [2, candidates]
    slots: Ints  # [2, nodes]
    load: Ints  # [ports]
    is_touched: Bools  # [candidates]
    touched: Ints  # candidates that changed, or that have an end that flipped
    is_flipped: Bools  # [nodes]
    flipped: Ints
    place: Ints  # [candidates], of the accepted links, or -1
    placed: Ints  # the candidate in each place
    counts: Ints  # touched links, flipped nodes, links beyond the first on a port, and accepted links
    parent: Ints  # [nodes], scratch: a union-find forest


def make_edit(patch: Patch, chosen: Bools, channels: Ints, slots: Ints) -> Edit:
    link_count, node_count, placed = len(patch.ends), len(slots), np.flatnonzero(chosen)
    load = patch.outside_load + np.bincount(patch.ports[placed].ravel(), minlength=len(patch.outside_load))
    return Edit(
        np.array([chosen] * 2),
        np.array([channels] * 2),
        np.array([slots] * 2),
        load,
        is_touched=np.zeros(link_count, bool),
        touched=np.zeros(link_count, np.int64),
        is_flipped=np.zeros(node_count, bool),
        flipped=np.zeros(node_count, np.int64),
        place=np.where(chosen, chosen.cumsum() - 1, -1),
        placed=np.concatenate([placed, np.zeros(2 * link_count, np.int64)]),
        counts=np.array([0, 0, np.maximum(load - 1, 0).sum(), len(placed)]),
        parent=np.zeros(node_count, np.int64),
    )


@inlined
def touch(edit: Edit, link: int) -> None:
    if not edit.is_touched[link]:
        edit.is_touched[link] = True
        edit.touched[edit.counts[TOUCHED]] = link
        edit.counts[TOUCHED] += 1


@inlined
def toggle(patch: Patch, edit: Edit, link: int) -> None:
    """Add a link that is absent, or drop one that is there."""
    touch(edit, link)
    adding = not edit.chosen[NOW, link]
    edit.chosen[NOW, link] = adding
    step = 1 if adding else -1
    for side in range(2):
        port = patch.ports[link, side]
        edit.load[port] += step
        edit.counts[SHARED] += step * (edit.load[port] > adding)


@inlined
def flip(edit: Edit, node: int) -> None:
    edit.slots[NOW, node] ^= 1
    if not edit.is_flipped[node]:
        edit.is_flipped[node] = True
        edit.flipped[edit.counts[FLIPPED]] = node
        edit.counts[FLIPPED] += 1


@inlined
def settle(patch: Patch, edit: Edit, accept: bool) -> None:
    """Keep the changes, or undo them."""
    kept = NOW if accept else BEFORE
    for entry in range(edit.counts[TOUCHED]):
        link = edit.touched[entry]
        if edit.chosen[NOW, link] != edit.chosen[kept, link]:
            toggle(patch, edit, link)
        edit.chosen[BEFORE, link], edit.is_touched[link] = edit.chosen[NOW, link], False
        edit.channels[1 - kept, link] = edit.channels[kept, link]
    for entry in range(edit.counts[FLIPPED]):
        node = edit.flipped[entry]
        edit.slots[1 - kept, node], edit.is_flipped[node] = edit.slots[kept, node], False
    edit.counts[TOUCHED] = edit.counts[FLIPPED] = 0

"""The topology under the search's hands, and the changes to it that are not yet accepted."""

from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Bools, Ints
from meshsteer.jit import inlined, inner
from meshsteer.planning.candidates import Candidates, Selection
from meshsteer.planning.joining import port_load
from meshsteer.radio.nodes import MOST_ANTENNAS

TOUCHED, FLIPPED, SHARED = range(3)  # entries of `Draft.counts`


class Draft(NamedTuple):
    ends: Ints  # [candidates, 2]
    ports: Ints  # [candidates, 2]
    pair: Ints  # [candidates]
    port_start: Ints  # [ports + 1], into `port_links`
    port_links: Ints  # the candidates of each port in turn
    chosen: Bools  # [candidates]
    slots: Ints  # [nodes]
    load: Ints  # [ports]
    was_chosen: Bools  # [candidates], as last accepted
    is_touched: Bools  # [candidates]
    touched: Ints  # candidates changed since then, or with an end that flipped
    is_flipped: Bools  # [nodes]
    flipped: Ints
    counts: Ints  # touched links, flipped nodes, and links beyond the first on a port
    parent: Ints  # [nodes], scratch: a union-find forest


def make_draft(candidates: Candidates, selection: Selection) -> Draft:
    link_count, node_count = len(candidates.ends), len(selection.slots)
    ports = candidates.ports.ravel()
    by_port = np.argsort(ports, kind="stable")
    load = port_load(candidates, selection.chosen)
    return Draft(
        candidates.ends,
        candidates.ports,
        candidates.pair,
        np.searchsorted(ports[by_port], np.arange(node_count * MOST_ANTENNAS + 1)),
        by_port // 2,
        *selection.copy(),
        load,
        was_chosen=selection.chosen.copy(),
        is_touched=np.zeros(link_count, bool),
        touched=np.zeros(link_count, np.int64),
        is_flipped=np.zeros(node_count, bool),
        flipped=np.zeros(node_count, np.int64),
        counts=np.array([0, 0, (load - 1).clip(0).sum()]),
        parent=np.zeros(node_count, np.int64),
    )


@inlined
def touch(draft: Draft, link: int) -> None:
    if not draft.is_touched[link]:
        draft.is_touched[link] = True
        draft.touched[draft.counts[TOUCHED]] = link
        draft.counts[TOUCHED] += 1


@inlined
def toggle(draft: Draft, link: int) -> None:
    """Add a link that is absent, or drop one that is there."""
    touch(draft, link)
    adding = not draft.chosen[link]
    draft.chosen[link] = adding
    step = 1 if adding else -1
    for side in range(2):
        port = draft.ports[link, side]
        draft.load[port] += step
        draft.counts[SHARED] += step * (draft.load[port] > adding)


@inlined
def flip(draft: Draft, node: int) -> None:
    draft.slots[node] ^= 1
    draft.is_flipped[node] = True
    draft.flipped[draft.counts[FLIPPED]] = node
    draft.counts[FLIPPED] += 1


@inner
def copy_into(selection: Selection, draft: Draft) -> None:
    for link in range(len(draft.chosen)):
        selection.chosen[link] = draft.chosen[link]
    for node in range(len(draft.slots)):
        selection.slots[node] = draft.slots[node]


@inner
def settle(draft: Draft, accept: bool) -> None:
    """Keep the changes, or undo them."""
    for entry in range(draft.counts[TOUCHED]):
        link = draft.touched[entry]
        if not accept and draft.chosen[link] != draft.was_chosen[link]:
            toggle(draft, link)
        draft.was_chosen[link] = draft.chosen[link]
        draft.is_touched[link] = False
    for entry in range(draft.counts[FLIPPED]):
        node = draft.flipped[entry]
        draft.slots[node] ^= not accept
        draft.is_flipped[node] = False
    draft.counts[TOUCHED] = draft.counts[FLIPPED] = 0

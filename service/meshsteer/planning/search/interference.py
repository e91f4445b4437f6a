"""The rates of a draft's links, updated for each change in time linear in the links.

Accepted links sit in places, which may have gaps. A trial copies their figures, and puts its new links after them.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshsteer.arrays import Bools, Floats, Ints, Singles
from meshsteer.jit import inlined, inner, kernel
from meshsteer.planning.search.draft import SHARED, TOUCHED, Draft, settle, touch
from meshsteer.planning.stopwatch import slices
from meshsteer.quick_math import log2
from meshsteer.radio.budget import Channel, fill_reach, link_snr, rate_mbps, tx_power

# Rows of the figures. Those with a slot are for the link's end in that slot.
HEARD_0, HEARD_1, POWER, SNR, KNOWN, SLOPE = range(6)  # the last two belong to `resistance`
_FIGURES = 6
NODE_0, NODE_1, PORT_0, PORT_1, ARC_0, ARC_1 = range(6)  # rows of `Mesh.wiring`
TOP, TRIAL_TOP = range(2)  # entries of `Mesh.counts`

_FIRST_SLICE_ENTRIES = 8192
_WEAK_MARGIN = 1.001  # covers the single precision here
_WEAK_SHARE = 0.002  # a weak link keeps a trace of its rate, which shows the search the way to mend it


class Mesh(NamedTuple):
    channel: Channel
    reach: Singles  # [2 candidates, nodes], of each end's beam; filled on first use
    has_reach: Bools  # [candidates]
    placed_reach: Singles  # [2, nodes, places], the same for the accepted links' ends in each slot
    place: Ints  # [candidates], or -1
    wiring: NDArray[np.uint32]  # [6, places]
    accepted: Floats  # [figures, places]
    trial: Floats  # [figures, places]
    accepted_mbps: Singles  # [2, places], of what each slot's end receives
    trial_mbps: Singles
    counts: Ints


def make_mesh(channel: Channel, link_count: int) -> Mesh:
    node_count, places = len(channel.distance_m), 2 * link_count + 1
    return Mesh(
        channel,
        reach=np.empty((2 * link_count, node_count), np.float32),
        has_reach=np.zeros(link_count, bool),
        placed_reach=np.empty((2, node_count, link_count), np.float32),
        place=np.empty(link_count, np.int64),
        wiring=np.zeros((6, places), np.uint32),
        accepted=np.zeros((_FIGURES, places)),
        trial=np.zeros((_FIGURES, places)),
        accepted_mbps=np.zeros((2, places), np.float32),
        trial_mbps=np.zeros((2, places), np.float32),
        counts=np.zeros(2, np.int64),
    )


def place_all(mesh: Mesh, draft: Draft, checkpoint: Callable[[], None]) -> None:
    """Start again from the draft's links."""
    mesh.counts[TOP], mesh.place[:] = 0, -1
    links, node_count = np.flatnonzero(draft.chosen), len(draft.slots)
    first_length = 1 + _FIRST_SLICE_ENTRIES // node_count
    # The first link would write to every row, and in a large network mapping all those pages takes long.
    for start, stop in slices(node_count, checkpoint, first_length):
        mesh.placed_reach[:, start:stop, :1] = 0
    for start, stop in slices(len(links), checkpoint, first_length):
        _place(mesh, draft, links[start:stop])


@kernel
def _place(mesh: Mesh, draft: Draft, links: Ints) -> None:
    for link in links:
        touch(draft, link)
        try_changes(mesh, draft)
        rate_trial(mesh, draft)
        accept_changes(mesh, draft)
        settle(draft, True)


@inner
def try_changes(mesh: Mesh, draft: Draft) -> None:
    """Work out what every link would hear after the draft's changes."""
    trial, wiring, top = mesh.trial, mesh.wiring, mesh.counts[TOP]
    for figure in range(_FIGURES):
        for place in range(top):
            trial[figure, place] = mesh.accepted[figure, place]
    new = top
    for entry in range(draft.counts[TOUCHED]):
        link = draft.touched[entry]
        old = mesh.place[link]
        if draft.chosen[link]:
            _wire(mesh, draft, link, new)
            if old >= 0:  # both its ends have flipped
                trial[KNOWN, new], trial[SLOPE, new], trial[KNOWN, old] = trial[KNOWN, old], trial[SLOPE, old], 0.0
            new += 1
        if old >= 0:
            trial[POWER, old] = trial[SNR, old] = 0.0
            _exchange(mesh, old, -mesh.accepted[POWER, old])
    mesh.counts[TRIAL_TOP] = new
    for place in range(top, new):
        trial[HEARD_0, place], trial[HEARD_1, place] = _exchange(mesh, place, trial[POWER, place])
        for other in range(top, place):
            if wiring[PORT_0, place] != wiring[PORT_0, other] and wiring[PORT_1, place] != wiring[PORT_1, other]:
                for slot in range(2):
                    coupling = (
                        mesh.reach[wiring[ARC_0 + slot, place], wiring[NODE_1 - slot, other]]
                        * mesh.reach[wiring[ARC_1 - slot, other], wiring[NODE_0 + slot, place]]
                    )
                    trial[HEARD_0 + slot, place] += trial[POWER, other] * coupling
                    trial[HEARD_1 - slot, other] += trial[POWER, place] * coupling


@inlined
def _wire(mesh: Mesh, draft: Draft, link: int, place: int) -> None:
    a, b = draft.ends[link, 0], draft.ends[link, 1]
    for side in range(2):
        node = draft.ends[link, side]
        slot = draft.slots[node]
        mesh.wiring[NODE_0 + slot, place] = node
        mesh.wiring[PORT_0 + slot, place] = draft.ports[link, side]
        mesh.wiring[ARC_0 + slot, place] = 2 * link + side
        if not mesh.has_reach[link]:
            fill_reach(mesh.channel, node, a + b - node, mesh.reach[2 * link + side])
    mesh.has_reach[link] = True
    mesh.trial[POWER, place], mesh.trial[SNR, place] = tx_power(mesh.channel, a, b), link_snr(mesh.channel, a, b)
    mesh.trial[KNOWN, place] = mesh.trial[SLOPE, place] = 0.0
    mesh.accepted_mbps[0, place] = mesh.accepted_mbps[1, place] = 0


@inlined
def _exchange(mesh: Mesh, place: int, power: float) -> tuple[float, float]:
    """Let the accepted links hear this one at this power, and return what its two ends hear of them."""
    trial, wiring = mesh.trial, mesh.wiring
    reach_0, reach_1 = mesh.reach[wiring[ARC_0, place]], mesh.reach[wiring[ARC_1, place]]
    toward_0, toward_1 = mesh.placed_reach[1, wiring[NODE_0, place]], mesh.placed_reach[0, wiring[NODE_1, place]]
    port_0, port_1 = wiring[PORT_0, place], wiring[PORT_1, place]
    heard_0 = heard_1 = 0.0
    for other in range(mesh.counts[TOP]):
        at_once = np.float32((wiring[PORT_0, other] != port_0) & (wiring[PORT_1, other] != port_1))
        with_0 = at_once * (reach_0[wiring[NODE_1, other]] * toward_0[other])
        with_1 = at_once * (reach_1[wiring[NODE_0, other]] * toward_1[other])
        trial[HEARD_1, other] += power * with_0
        trial[HEARD_0, other] += power * with_1
        heard_0 += trial[POWER, other] * with_0
        heard_1 += trial[POWER, other] * with_1
    return heard_0, heard_1


@inlined
def trial_sinr(trial: Floats, place: int) -> tuple[np.float32, np.float32]:
    snr, one = np.float32(trial[SNR, place]), np.float32(1)
    return snr / (one + abs(np.float32(trial[HEARD_0, place]))), snr / (one + abs(np.float32(trial[HEARD_1, place])))


@inlined
def least_sinr(mesh: Mesh) -> np.float32:
    """Of a link that the search takes to work."""
    return np.float32(mesh.channel.min_sinr * _WEAK_MARGIN)


@inner
def rate_trial(mesh: Mesh, draft: Draft) -> tuple[float, int]:
    """Fill in the trial's rates, and return their sum and the number of weak links."""
    trial, rates = mesh.trial, mesh.trial_mbps
    one, least = np.float32(1), least_sinr(mesh)
    full_mbps = np.float32(rate_mbps(mesh.channel, 1.0, 1.0))
    weak_count, total_mbps = np.int32(0), np.float32(0)
    for place in range(mesh.counts[TRIAL_TOP]):
        snr = np.float32(trial[SNR, place])
        sinr_0, sinr_1 = trial_sinr(trial, place)
        is_weak = (min(sinr_0, sinr_1) < least) & (snr > 0)
        scale = full_mbps * (np.float32(_WEAK_SHARE) if is_weak else one)
        floor = np.float32(1e-2) if snr > 0 else np.float32(0)
        rates[0, place] = scale * (log2(one + sinr_0) + floor * np.float32(is_weak))
        rates[1, place] = scale * (log2(one + sinr_1) + floor * np.float32(is_weak))
        weak_count = np.int32(weak_count + is_weak)
    if draft.counts[SHARED]:
        for place in range(mesh.counts[TRIAL_TOP]):
            load = max(1, draft.load[mesh.wiring[PORT_0, place]], draft.load[mesh.wiring[PORT_1, place]])
            rates[0, place] /= load
            rates[1, place] /= load
    for place in range(mesh.counts[TRIAL_TOP]):
        total_mbps += rates[0, place] + rates[1, place]
    return float(total_mbps), int(weak_count)


@inner
def accept_changes(mesh: Mesh, draft: Draft) -> None:
    """Make the trial the accepted state, moving its new links into gaps. The trial then mirrors it."""
    trial, wiring, top = mesh.trial, mesh.wiring, mesh.counts[TOP]
    for entry in range(draft.counts[TOUCHED]):
        mesh.place[draft.touched[entry]] = -1
    gap = 0
    for new in range(top, mesh.counts[TRIAL_TOP]):
        while gap < top and trial[SNR, gap] > 0:
            gap += 1
        top = max(top, gap + 1)
        for figure in range(_FIGURES):
            trial[figure, gap], wiring[figure, gap] = trial[figure, new], wiring[figure, new]
        mesh.place[wiring[ARC_0, gap] // 2] = gap
        for slot in range(2):
            mesh.trial_mbps[slot, gap] = mesh.trial_mbps[slot, new]
            for node in range(len(draft.slots)):
                mesh.placed_reach[slot, node, gap] = mesh.reach[wiring[ARC_0 + slot, gap], node]
    while top and trial[SNR, top - 1] == 0:
        top -= 1
    mesh.counts[TOP] = mesh.counts[TRIAL_TOP] = top
    for figure in range(_FIGURES):
        for place in range(top):
            mesh.accepted[figure, place] = trial[figure, place]
    for slot in range(2):
        for place in range(top):
            mesh.accepted_mbps[slot, place] = mesh.trial_mbps[slot, place]

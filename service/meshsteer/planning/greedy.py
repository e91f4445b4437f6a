"""The paper's Algorithm 1: a shortest-first spanning forest, then every link that weakens none."""

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.jit import kernel
from meshsteer.planning.candidates import Candidates, Selection
from meshsteer.planning.joining import IN_ORDER, join_parts, port_load
from meshsteer.planning.permits import Permits
from meshsteer.radio.budget import Channel, coupling, link_snr, signals, tx_power


def plan_greedily(permits: Permits, candidates: Candidates) -> Selection:
    channel = permits.scene.channel
    slots = permits.fit_slots(np.zeros(permits.scene.size, np.int64))
    selection = Selection(candidates.pinned & (slots[candidates.ends].sum(1) == 1), slots)
    join_parts(candidates, selection, np.arange(len(candidates.ends)), IN_ORDER)
    forest = np.flatnonzero(selection.chosen)
    load = port_load(candidates, selection.chosen)
    links = np.resize(forest, len(forest) + len(load) // 2)
    heard, extra = np.zeros((2, len(links), 2))
    heard[: len(forest)] = signals(channel, candidates.topology(selection)).heard
    linked = np.zeros_like(selection.chosen)
    linked[candidates.pair[forest]] = True
    _add_harmless(channel, candidates, *selection, linked, load, links, len(forest), heard, extra)
    return selection


@kernel
def _add_harmless(
    channel: Channel,
    candidates: Candidates,
    chosen: Bools,
    slots: Ints,
    linked: Bools,
    load: Ints,
    links: Ints,
    count: int,
    heard: Floats,
    extra: Floats,
) -> None:
    ends, ports = candidates.ends, candidates.ports
    for new in range(len(ends)):
        a, b = ends[new, 0], ends[new, 1]
        if slots[a] == slots[b] or load[ports[new, 0]] or load[ports[new, 1]] or linked[candidates.pair[new]]:
            continue
        bearable = link_snr(channel, a, b) / channel.min_sinr - 1
        heard[count, 0] = heard[count, 1] = 0.0
        harmless = bearable >= 0
        for place in range(count):
            c, d = ends[links[place], 0], ends[links[place], 1]
            with_a = int(slots[c] != slots[a])  # which end of the old link sends when `a` does
            if with_a:
                c, d = d, c
            across, back = coupling(channel, a, b, d, c), coupling(channel, b, a, c, d)
            extra[place, with_a] = tx_power(channel, a, b) * across
            extra[place, 1 - with_a] = tx_power(channel, a, b) * back
            heard[count, 0] += tx_power(channel, c, d) * back
            heard[count, 1] += tx_power(channel, c, d) * across
            before = max(heard[place, 0], heard[place, 1])
            after = max(heard[place, 0] + extra[place, 0], heard[place, 1] + extra[place, 1])
            weakened = before <= link_snr(channel, c, d) / channel.min_sinr - 1 < after
            if weakened or max(heard[count, 0], heard[count, 1]) > bearable:
                harmless = False
                break
        if harmless:
            for place in range(count):
                heard[place, 0] += extra[place, 0]
                heard[place, 1] += extra[place, 1]
            links[count] = new
            chosen[new] = linked[candidates.pair[new]] = True
            load[ports[new, 0]] = load[ports[new, 1]] = 1
            count += 1

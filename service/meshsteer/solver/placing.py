"""Turns an edit into a trial, in time linear in the links.

The accepted links fill the first places. A trial empties the places of the links that it touches, and puts those that
it still has after the last.
"""

import numpy as np

from meshsteer.arrays import Singles
from meshsteer.jit import inlined, inner
from meshsteer.problem.interference import ANY_CHANNEL, BEAM, CHANNEL, PORT, WIRING_ROWS, Wiring, couple, wire
from meshsteer.solver import patch as patches
from meshsteer.solver.edits import BEFORE, NOW, PLACED, SHARED, TOUCHED, Edit
from meshsteer.solver.patch import Patch
from meshsteer.solver.randomness import Generator, uniform
from meshsteer.solver.resistance import Resistance, across
from meshsteer.solver.scoring import (
    AIRTIME,
    CURRENT,
    GAIN,
    HARM,
    KEPT_ROWS,
    MOST_SENT,
    NOISE,
    PATH,
    SENT,
    SHARE,
    USE,
)

_CHANNEL_LUCK = 8.0  # a channel may be picked over one this many times as quiet
_KEEPS_CHANNEL = 0.7  # the chance that a link which comes back takes the channel that it runs on


@inlined
def place_link(
    patch: Patch, edit: Edit, resistance: Resistance, table: Singles, wiring: Wiring, coupling: Singles, place: int
) -> None:
    """All but its power, for the link that `edit.placed` names."""
    link = edit.placed[place]
    a, b, channel = patch.ends[link, 0], patch.ends[link, 1], edit.channels[NOW, link]
    wire(wiring, place, link, patch.ends, patch.ports, edit.slots[NOW], channel)
    couple(coupling, wiring, patch.reach, place)
    table[PATH, GAIN, place], table[PATH, AIRTIME, place] = patch.gain[link], 1
    table[USE, SHARE, place] = across(resistance.matrices[0], a, b)
    table[USE, CURRENT, place] = across(resistance.matrices[1], a, b)
    for slot in range(2):
        beam = wiring[BEAM + slot, place]
        table[MOST_SENT, slot, place] = patch.most_sent[link, beam % 2]
        table[NOISE, slot, place] = patch.background[beam, slot, channel, patches.NOISE]
        table[HARM, slot, place] = patch.background[beam, slot, channel, patches.HARM]


@inlined
def place_trial(
    patch: Patch,
    edit: Edit,
    resistance: Resistance,
    table: Singles,
    wiring: Wiring,
    coupling: Singles,
    first_sinr: float,
    least_share: float,
    rng: Generator,
) -> int:
    """Returns how many places the trial takes, or 0 if it cannot be made."""
    count = edit.counts[PLACED]
    for entry in range(edit.counts[TOUCHED]):
        link = edit.touched[entry]
        if edit.place[link] >= 0:
            table[SENT, 0, edit.place[link]] = table[SENT, 1, edit.place[link]] = 0
            table[PATH, AIRTIME, edit.place[link]] = 0
        else:
            edit.channels[NOW, link] = ANY_CHANNEL
    for entry in range(edit.counts[TOUCHED]):
        link = edit.touched[entry]
        if not edit.chosen[NOW, link]:
            continue
        if count == len(coupling):
            return 0
        edit.placed[count] = link
        if edit.channels[NOW, link] == ANY_CHANNEL:
            edit.channels[NOW, link] = _pick_channel(patch, edit, table, wiring, coupling, count, rng)
            if edit.channels[NOW, link] == ANY_CHANNEL:
                return 0
        place_link(patch, edit, resistance, table, wiring, coupling, count)
        heard_0, heard_1 = table[NOISE, 0, count], table[NOISE, 1, count]
        for other in range(count):
            heard_0 += coupling[count, other] * table[SENT, 1, other]
            heard_1 += coupling[other, count] * table[SENT, 0, other]
        for slot in range(2):
            wanted, most = first_sinr * (heard_0 if slot else heard_1) / patch.gain[link], table[MOST_SENT, slot, count]
            table[SENT, slot, count] = min(max(wanted, least_share * most), most)
        count += 1
    return int(count)


@inlined
def share_airtime(edit: Edit, table: Singles, wiring: Wiring, count: int) -> None:
    for place in range(count):
        is_there = table[PATH, AIRTIME, place] > 0
        load = max(edit.load[wiring[PORT, place]], edit.load[wiring[PORT + 1, place]]) if edit.counts[SHARED] else 1
        table[PATH, AIRTIME, place] = 1 / load if is_there else 0


@inlined
def _pick_channel(
    patch: Patch, edit: Edit, table: Singles, wiring: Wiring, coupling: Singles, place: int, rng: Generator
) -> int:
    """That of the links on its antennas, or else a quiet one, and for a retune a new one. ANY_CHANNEL if none fits."""
    link, pick = edit.placed[place], ANY_CHANNEL
    if len(patch.channels) == 1:
        return int(patch.channels[0])
    for side in range(2):
        port = patch.ports[link, side]
        for entry in range(patch.port_start[port], patch.port_start[port + 1]):
            channel = edit.channels[NOW, patch.port_links[entry]]
            if edit.chosen[NOW, patch.port_links[entry]] and channel != ANY_CHANNEL:
                if pick not in (ANY_CHANNEL, channel):
                    return ANY_CHANNEL
                pick = channel
    if pick != ANY_CHANNEL:
        return pick
    wire(wiring, place, link, patch.ends, patch.ports, edit.slots[NOW], ANY_CHANNEL)
    couple(coupling, wiring, patch.reach, place)
    least, is_retune = np.inf, edit.chosen[BEFORE, link]
    for channel in patch.channels:
        heard = 0.0
        for slot in range(2):
            heard += patch.background[wiring[BEAM + slot, place], slot, channel, patches.NOISE]
        for other in range(place):
            loudness = coupling[place, other] * table[SENT, 1, other] + coupling[other, place] * table[SENT, 0, other]
            heard += loudness * (wiring[CHANNEL, other] == channel)
        heard *= _CHANNEL_LUCK ** uniform(rng)
        if not is_retune and channel == patch.old_channel[link] and uniform(rng) < _KEEPS_CHANNEL:
            heard = 0.0
        if heard < least and not (is_retune and channel == edit.channels[BEFORE, link]):
            least, pick = heard, channel
    return pick


@inner
def close_gaps(edit: Edit, table: Singles, wiring: Wiring, coupling: Singles, count: int) -> None:
    """Accept a trial's places: move the last links into those that it emptied."""
    for entry in range(edit.counts[TOUCHED]):
        edit.place[edit.touched[entry]] = -1
    for gap in range(count - 1, -1, -1):
        if table[PATH, AIRTIME, gap] > 0:
            continue
        count -= 1
        edit.placed[gap] = edit.placed[count]
        for row in range(WIRING_ROWS):
            wiring[row, gap] = wiring[row, count]
        for row in range(KEPT_ROWS):
            table[row, 0, gap], table[row, 1, gap] = table[row, 0, count], table[row, 1, count]
        for other in range(count):
            coupling[gap, other], coupling[other, gap] = coupling[count, other], coupling[other, count]
        coupling[gap, gap] = 0
    edit.counts[PLACED] = count
    for place in range(count):
        edit.place[edit.placed[place]] = place

"""Which links hear each other, and how loudly. Every SINR in the planner comes from here.

Links sit in numbered *places*. A link has one end in each slot, and arrays with two rows have one for each slot's end.
"""

import numpy as np
from numpy.typing import NDArray

from meshsteer.arrays import Ints, Singles
from meshsteer.jit import inlined, inner

Wiring = NDArray[np.uint32]  # [WIRING_ROWS, places]
# Each of the first three is followed by the same for the end in slot 1. A beam is a row of `LinkBudget.reach`.
NODE, PORT, BEAM, CHANNEL, WIRING_ROWS = 0, 2, 4, 6, 7
ANY_CHANNEL = 255  # hears all the others


@inlined
def wire(wiring: Wiring, place: int, link: int, ends: Ints, ports: Ints, slots: Ints, channel: int) -> None:
    for side in range(2):
        slot = slots[ends[link, side]]
        wiring[NODE + slot, place], wiring[PORT + slot, place] = ends[link, side], ports[link, side]
        wiring[BEAM + slot, place] = 2 * link + side
    wiring[CHANNEL, place] = channel


@inner
def couple(coupling: Singles, wiring: Wiring, reach: Singles, place: int) -> None:
    """Fill in the gains between the link in this place and those before it.

    `coupling[i, j]` is between i's end in slot 0 and j's end in slot 1, either way round. Links on one antenna take
    turns, and so do not hear each other.
    """
    node_0, node_1, channel = wiring[NODE, place], wiring[NODE + 1, place], wiring[CHANNEL, place]
    port_0, port_1 = wiring[PORT, place], wiring[PORT + 1, place]
    reach_0, reach_1 = reach[wiring[BEAM, place]], reach[wiring[BEAM + 1, place]]
    for other in range(place):
        at_once = (wiring[PORT, other] != port_0) & (wiring[PORT + 1, other] != port_1)
        hears = np.float32(at_once & ((wiring[CHANNEL, other] == channel) | (channel == ANY_CHANNEL)))
        coupling[place, other] = hears * reach_0[wiring[NODE + 1, other]] * reach[wiring[BEAM + 1, other], node_0]
        coupling[other, place] = hears * reach_1[wiring[NODE, other]] * reach[wiring[BEAM, other], node_1]
    coupling[place, place] = 0


@inner
def exchange(coupling: Singles, count: int, sent: Singles, heard: Singles) -> None:
    """What each end of the first `count` links hears of the others [2, places]."""
    sent_1, heard_1 = sent[1], heard[1]
    for place in range(count):
        heard_1[place] = 0
    for place in range(count):
        row, sent_0, heard_0 = coupling[place], sent[0, place], np.float32(0)
        for other in range(count):
            heard_1[other] += sent_0 * row[other]
            heard_0 += row[other] * sent_1[other]
        heard[0, place] = heard_0

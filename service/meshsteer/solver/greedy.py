"""The paper's Algorithm 1: a strongest-first spanning forest, then every link that weakens none.

It uses one channel and no trim.
"""

import numpy as np

from meshsteer.arrays import Floats, Ints, Singles
from meshsteer.jit import kernel
from meshsteer.problem.instance import Candidates, Instance, Selection
from meshsteer.problem.interference import BEAM, WIRING_ROWS, Wiring, couple, wire
from meshsteer.radio.budget import LinkBudget, fill_reach
from meshsteer.solver.joining import IN_ORDER, join_parts


def plan_greedily(instance: Instance) -> Selection:
    candidates, budget = instance.candidates, instance.budget
    slots = candidates.fit_slots(np.zeros(instance.size, np.int64))
    selection = Selection.untuned(candidates.pinned & (slots[candidates.ends].sum(1) == 1), slots)
    selection.channels[:] = instance.channels[0]
    join_parts(candidates, selection, np.arange(len(candidates.ends)), IN_ORDER)
    sent = budget.sent(candidates.ends, budget.least_backoff_db(candidates.ends))
    # How much each end can hear before what its peer sends is under the threshold.
    room = sent[:, ::-1] * budget.path_gain(candidates.ends)[:, None] / budget.threshold - budget.noise[candidates.ends]
    order = np.concatenate([np.flatnonzero(selection.chosen), np.flatnonzero(~selection.chosen)])
    places = np.count_nonzero(selection.chosen) + len(np.unique(candidates.ports)) // 2 + 1
    scratch = (
        np.empty((WIRING_ROWS, places), np.uint32),
        np.empty((2 * places, instance.size), np.float32),
        np.empty((places, places), np.float32),
        np.empty((2, 2, places)),
    )
    load = candidates.port_load(np.zeros_like(selection.chosen))
    _add_harmless(budget, candidates, selection, order, sent, room, load, np.zeros(len(order), np.int64), *scratch)
    return selection


@kernel
def _add_harmless(
    budget: LinkBudget,
    candidates: Candidates,
    selection: Selection,
    order: Ints,
    sent: Floats,
    room: Floats,
    load: Ints,
    linked: Ints,
    wiring: Wiring,
    reach: Singles,
    coupling: Singles,
    placed: Floats,
) -> None:
    """Place the chosen links, which come first in `order`, and then try the others."""
    ends, ports, slots, count = candidates.ends, candidates.ports, selection.slots, 0
    sends, bears = placed[0], placed[1]
    for link in order:
        is_taken = load[ports[link, 0]] or load[ports[link, 1]] or linked[candidates.pair[link]]
        if not selection.chosen[link] and (is_taken or slots[ends[link, 0]] == slots[ends[link, 1]]):
            continue
        wire(wiring, count, link, ends, ports, slots, 0)
        for side in range(2):
            slot = slots[ends[link, side]]
            wiring[BEAM + slot, count], sends[slot, count], bears[slot, count] = (
                2 * count + slot,
                sent[link, side],
                room[link, side],
            )
            fill_reach(budget, ends[link, side], ends[link, 1 - side], reach[2 * count + slot])
        couple(coupling, wiring, reach, count)
        weakens = False
        for other in range(count):
            bears[0, count] -= coupling[count, other] * sends[1, other]
            bears[1, count] -= coupling[other, count] * sends[0, other]
            left = min(
                bears[0, other] - coupling[other, count] * sends[1, count],
                bears[1, other] - coupling[count, other] * sends[0, count],
            )
            weakens |= left < 0 <= min(bears[0, other], bears[1, other])
        if selection.chosen[link] or not (weakens or min(bears[0, count], bears[1, count]) < 0):
            for other in range(count):
                bears[0, other] -= coupling[other, count] * sends[1, count]
                bears[1, other] -= coupling[count, other] * sends[0, count]
            selection.chosen[link] = True
            linked[candidates.pair[link]] = load[ports[link, 0]] = load[ports[link, 1]] = 1
            count += 1

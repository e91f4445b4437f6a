"""The paper's Algorithm 2, made to respect range and slots, to deal with weak links, and always to end."""

from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.jit import kernel
from meshsteer.problem.evaluation import evaluate
from meshsteer.problem.instance import Candidates, Instance, Selection
from meshsteer.radio.nodes import MOST_ANTENNAS
from meshsteer.solver.joining import join_parts


class Corrected(NamedTuple):
    selection: Selection
    counts: dict[str, int]  # of links dropped for each reason, and added to reconnect


def correct(instance: Instance, raw: Selection, trust: Floats, spared: Bools) -> Corrected:
    """Make any selection valid. Where links compete, or one must be added, the more trusted wins.

    A spared link may be weak or share an antenna, as a pinned one may.
    """
    candidates = instance.candidates
    slots = candidates.fit_slots(raw.slots)
    wanted = raw.chosen | candidates.pinned
    opposed = wanted & (slots[candidates.ends].sum(1) == 1)
    spared = spared | candidates.pinned
    order = np.lexsort((-trust, ~(spared & opposed), ~candidates.pinned))
    chosen = np.zeros_like(wanted)
    busy = np.zeros(len(slots) * MOST_ANTENNAS, bool)
    _keep_one_a_port(candidates, order[opposed[order]], spared, busy, chosen.copy(), chosen)
    selection = raw._replace(chosen=chosen, slots=slots)
    counts = {"slot": int(wanted.sum() - opposed.sum()), "sector": int(opposed.sum() - chosen.sum())}
    weak = find_weak_links(instance, selection) & ~spared
    chosen &= ~weak
    counts["weak"] = int(weak.sum())
    counts["reconnect"] = join_parts(candidates, selection, order[np.argsort(weak[order], kind="stable")])
    return Corrected(selection, counts)


def find_weak_links(instance: Instance, selection: Selection) -> Bools:
    weak = np.zeros_like(selection.chosen)
    weak[selection.chosen] = ~evaluate(instance.budget, instance.candidates.solution(selection)).works
    return weak


def on_usable_channels(instance: Instance, selection: Selection) -> Selection:
    channels = np.full_like(selection.channels, instance.channels[0])
    channels[selection.chosen] = instance.candidates.solution(selection).on_channels(instance.channels).channels
    return selection._replace(channels=channels)


@kernel
def _keep_one_a_port(
    candidates: Candidates, order: Ints, spared: Bools, busy: Bools, linked: Bools, chosen: Bools
) -> None:
    for link in order:
        drained_ends, fits = 0, not linked[candidates.pair[link]]
        for side in range(2):
            is_drained = candidates.drained[candidates.ends[link, side]]
            drained_ends += is_drained
            fits &= not busy[candidates.ports[link, side]] or (spared[link] and not is_drained)
        # Two drained nodes that spent their one link on each other would be cut off.
        if fits and (drained_ends < 2 or candidates.pinned[link]):
            chosen[link] = linked[candidates.pair[link]] = True
            busy[candidates.ports[link, 0]] = busy[candidates.ports[link, 1]] = True

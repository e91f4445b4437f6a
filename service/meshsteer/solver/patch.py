"""Some nodes of one connected part, compiled for the annealer. All other links are held still, as background."""

import math
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints, Singles
from meshsteer.graphs import parts
from meshsteer.jit import kernel
from meshsteer.problem.instance import UNLOCKED, Instance, Selection
from meshsteer.problem.solution import Solution
from meshsteer.radio.budget import LinkBudget, beam_reach, fill_reach
from meshsteer.radio.nodes import MOST_ANTENNAS
from meshsteer.solver.params import SolveParams

NOISE, HARM = range(2)  # of `Patch.background`
_MENU_ENTRIES_A_LINK = 8
_WEAK_MARGIN = 1.01  # covers single precision, and the rounding of powers


class Weights(NamedTuple):
    """`ScoreParams`, for one patch."""

    cuts: float
    finds_cuts: bool  # only a whole part can
    conductance: float
    sum_rate: float
    fades: float
    rings: float
    weak_link: float
    weak_bridge: float
    shared_antenna: float
    retune: float
    heat: float  # what the search's temperatures are multiplied by
    hope: float
    least_sinr: float
    safe_sinr: float  # with the fade margin
    least_share: float  # of the most that an end may send


class Patch(NamedTuple):
    """Nodes and candidates are numbered within the patch. A *beam* is one end of a candidate: 2 candidate + side."""

    ends: Ints  # [candidates, 2]
    ports: Ints  # [candidates, 2]
    pair: Ints  # [candidates]
    port_start: Ints  # [ports + 1], into `port_links`
    port_links: Ints  # the candidates of each port in turn
    fixed: Bools  # [candidates], which no move adds or drops
    locked: Bools  # [nodes], which no move flips
    movable: Bools  # [nodes], whose links may be retuned
    drained: Bools  # [nodes]
    group: Ints  # [nodes], the least node that links outside the patch join each to
    outside_load: Ints  # [ports]
    channels: Ints
    menu: Ints  # candidates to start a move from, each as often as it should be tried
    odds: Floats  # [candidates], of being the one to fill a free antenna, against 1 for leaving it free
    link_price: Floats  # [candidates]
    slot_price: Floats  # [nodes]
    old_channel: Ints  # [candidates]
    reach: Singles  # [beams, nodes]
    gain: Floats  # [candidates]
    most_sent: Floats  # [candidates, 2]
    # [beams, slot, channel, 2]: the noise with what it hears from outside, and the score that its power costs there
    background: Singles


def compile_patch(
    instance: Instance, selection: Selection, nodes: Ints, chances: Floats, fragility: Floats, params: SolveParams
) -> tuple[Patch, Ints]:
    """The patch, and which candidates it has. `chances` say how often to try each. For `fragility`: `Surroundings`."""
    candidates, budget, prices = instance.candidates, instance.budget.among(nodes), instance.prices
    local = np.full(instance.size, -1)
    local[nodes] = np.arange(len(nodes))
    is_inside = (local[candidates.ends] >= 0).all(1)
    links, is_outside = np.flatnonzero(is_inside), selection.chosen & ~is_inside
    ends = local[candidates.ends[links]]
    ports = ends * MOST_ANTENNAS + candidates.ports[links] % MOST_ANTENNAS
    by_port = np.argsort(ports.ravel(), kind="stable")
    outside_load = candidates.port_load(is_outside).reshape(-1, MOST_ANTENNAS)[nodes]
    background = np.zeros((2 * len(links), 2, instance.channels[-1] + 1, 2), np.float32)
    group = np.arange(len(nodes))
    if is_outside.any():
        outside = candidates.solution(selection._replace(chosen=is_outside))
        sent = instance.budget.sent(outside.ends, instance.budget.allowed_backoff_db(outside.ends, outside.backoff_db))
        _hear_outside(
            instance.budget,
            candidates.ends[links],
            candidates.ports[links],
            by_port,
            outside,
            candidates.ports[is_outside],
            sent,
            fragility[is_outside],
            np.empty(outside.ends.shape),
            np.empty(instance.size, np.float32),
            background,
        )
        _, first, label = np.unique(parts(instance.size, outside.ends)[nodes], return_index=True, return_inverse=True)
        group = first[label]
    background[..., NOISE] += budget.noise[ends].reshape(-1, 1, 1)
    fixed = ~instance.is_free[links] | outside_load.ravel()[ports].any(1)
    free, chances = np.flatnonzero(~fixed), chances[links]
    entries = np.ceil(chances[free] * (_MENU_ENTRIES_A_LINK * len(free) / max(chances[free].sum(), 1e-9)))
    patch = Patch(
        ends,
        ports,
        np.searchsorted(links, candidates.pair[links]),
        np.searchsorted(ports.ravel()[by_port], np.arange(len(nodes) * MOST_ANTENNAS + 1)),
        by_port // 2,
        fixed,
        (candidates.locked_slot[nodes] != UNLOCKED) | ~instance.movable[nodes] | outside_load.any(1),
        instance.movable[nodes],
        candidates.drained[nodes],
        group,
        outside_load.ravel(),
        instance.channels,
        free.repeat(entries.astype(int)),
        params.moves.refill * len(instance.channels) * chances,
        prices.link[links],
        prices.slot[nodes],
        prices.channel[links],
        budget.reach(ends),
        budget.path_gain(ends),
        budget.sent(ends, budget.least_backoff_db(ends)),
        background,
    )
    return patch, links


def make_weights(instance: Instance, size: int, part_size: int, params: SolveParams) -> Weights:
    score, budget, stickiness, scale = params.score, instance.budget, instance.prices.stickiness, size / 32
    is_whole, small = size == part_size, min(1.0, instance.size / score.small_nodes)
    return Weights(
        cuts=scale * score.cuts if is_whole else score.patch_cuts * math.sqrt(scale * part_size / 32),
        finds_cuts=is_whole,
        conductance=scale * (small * score.conductance if is_whole else score.patch_conductance),
        sum_rate=scale * (small * score.sum_rate + score.sum_rate_when_sticky * min(1.0, stickiness)),
        fades=max(0.5, min(scale, 2.0))
        * (score.fades + score.fades_when_sticky * min(1.0, stickiness))
        * min(1.0, 0.4 + budget.fade_margin_db / 5),  # with none at all, powers would fall off the threshold
        rings=small * score.rings + score.rings_when_sticky * min(1.0, stickiness) ** 2,
        weak_link=score.weak_link * (1 + stickiness),
        weak_bridge=score.weak_bridge,
        shared_antenna=small * score.shared_antenna + score.shared_antenna_when_sticky * stickiness,
        retune=instance.prices.retune,
        heat=small,
        hope=params.powers.hope * min(1.0, scale),
        least_sinr=budget.threshold * _WEAK_MARGIN,
        safe_sinr=budget.threshold * 10 ** (budget.fade_margin_db / 10),
        least_share=10 ** (-budget.power_trim_db / 10),
    )


@kernel
def _hear_outside(
    budget: LinkBudget,
    ends: Ints,
    ports: Ints,
    beams: Ints,
    outside: Solution,
    outside_ports: Ints,
    sent: Floats,
    fragility: Floats,
    toward: Floats,
    reach: Singles,
    background: Singles,
) -> None:
    """`beams` are in order of their nodes, so that each outside beam's reach toward a node is worked out once."""
    last = -1
    for beam in beams:
        link, side = beam // 2, beam % 2
        node = ends[link, side]
        fill_reach(budget, node, ends[link, 1 - side], reach)
        for other in range(len(sent)):
            for far in range(2):
                sender = outside.ends[other, far]
                if node != last:
                    toward[other, far] = beam_reach(budget, sender, outside.ends[other, 1 - far], node)
                at_once = (outside_ports[other, 1 - far] != ports[link, side]) & (
                    outside_ports[other, far] != ports[link, 1 - side]
                )
                gain, slot = at_once * reach[sender] * toward[other, far], 1 - outside.slots[sender]
                background[beam, slot, outside.channels[other], NOISE] += gain * sent[other, far]
                background[beam, slot, outside.channels[other], HARM] += gain * fragility[other, far]
        last = node

"""The score that the search raises. Near 32 nodes, 0.01 of it is about one per cent of capacity."""

import math
from typing import NamedTuple

from meshsteer.arrays import Floats
from meshsteer.radio.budget import Channel, rate_mbps
from meshsteer.radio.closeness import LINKS_A_NODE

_MOST_NODES_WITH_CUTS = 96  # beyond this, too many cuts are nearly the tightest for a pool to follow them
_SUM_RATE = 0.7  # enough to keep it within 5% of greedy's
_RINGS, _RINGS_WHEN_STICKY = 0.005, 0.13  # or a network that is slow to add links would thin out to a tree
_LAST_RESORT = 0.17
_TYPICAL_BITS_PER_HZ = 4.0


class Weights(NamedTuple):
    """What each thing adds to the score."""

    log_conductance: float
    log_capacity: float
    log_trees: float
    mbps: float
    weak_link: float
    shared_antenna: float
    link: Floats  # [candidates]
    slot: Floats  # [nodes], for being in slot 1


def make_weights(channel: Channel, size: int, link_bonus: Floats, slot_bonus: Floats, stickiness: float) -> Weights:
    """One link matters less to a larger network, so the logs are scaled up to keep its worth near the same."""
    if size <= _MOST_NODES_WITH_CUTS:
        scale, by_cuts, by_rate = size / 32, 0.82 - 0.1 * max(0, math.log2(size / 32)), _SUM_RATE
    else:
        scale, by_cuts, by_rate = 0.8 * size / 32, 0.0, 2 * _SUM_RATE
    typical_mbps = 2 * LINKS_A_NODE * size * rate_mbps(channel, _TYPICAL_BITS_PER_HZ, 1.0)
    return Weights(
        log_conductance=scale * (1 - by_cuts),
        log_capacity=scale * by_cuts,
        log_trees=_RINGS + _RINGS_WHEN_STICKY * min(1.0, stickiness) ** 2,
        mbps=scale * by_rate / typical_mbps,
        weak_link=-_LAST_RESORT * max(1.0, stickiness),
        shared_antenna=-_LAST_RESORT * max(1.0, stickiness),
        link=link_bonus,
        slot=slot_bonus,
    )

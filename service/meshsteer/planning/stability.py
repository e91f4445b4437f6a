"""What staying put is worth, in the search's score, and which nodes an update may touch."""

import zlib
from dataclasses import dataclass

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.planning.candidates import Candidates, Selection
from meshsteer.planning.history import History
from meshsteer.planning.permits import Permits
from meshsteer.radio.budget import signals
from meshsteer.radio.scene import Scene

# Prices in the search's score, at a stickiness of 1.
_KEPT, _NEW, _FLIP, _HANDOVER, _FLAPPING = 0.14, 0.045, 0.055, 0.004, 1.0
_FRAGILE, _WILL_HAND_OVER, _WILL_BREAK = 0.004, 0.02, 0.18

_RESTLESS_MOVEMENT, _CALMEST = 0.24, 0.15
_REVIEW_MOVEMENT = 0.2  # on average, links are reviewed each time that a node has moved this much
_MOVED_ALONG = 0.1  # a review takes in the nodes that moved at least this share as much as the one that moved most
_NEIGHBOURHOOD = 5  # nearest nodes, besides a node's own peers
_SECTOR_MARGIN_DEG = 3.0
_RANGE_MARGIN = 0.03
_FLAPPING_DEG = 2.5


@dataclass(frozen=True)
class Outlook:
    """How safe each candidate is [candidates]."""

    margin_deg: Floats  # to the nearer edge of a sector
    fragility: Floats  # from 0, with ample margins, to 1 at an edge
    will_break: Bools  # by the horizon, as the nodes now fly
    will_hand_over: Bools


def look_ahead(scene: Scene, candidates: Candidates, horizon_s: float) -> Outlook:
    ends, antennas, range_m = candidates.ends, candidates.antennas, scene.radio.max_range_m
    margin_deg = scene.pointing(ends, antennas).margin_deg.min(1)
    spare_range = 1 - scene.distance_m[tuple(ends.T)] / range_m
    fragility = np.exp(-np.minimum(margin_deg / _SECTOR_MARGIN_DEG, spare_range / _RANGE_MARGIN))
    will_break = will_hand_over = np.zeros(len(ends), bool)
    if horizon_s and scene.velocity_mps.any():
        will_break = np.linalg.norm(scene.offset_m(ends, horizon_s)[:, 0], axis=1) > range_m
        will_hand_over = scene.pointing(ends, antennas, horizon_s).margin_deg.min(1) < 0
    return Outlook(margin_deg, fragility, will_break, will_hand_over)


class Inheritance:
    """The running links that are still possible, as candidates."""

    def __init__(self, candidates: Candidates, history: History) -> None:
        self.history = history
        link = candidates.matching(history.running)
        self.same_ends: Bools = link >= 0
        self.same_antennas, self.was_weak = np.zeros((2, len(link)), bool)
        self._streak = np.zeros_like(link)
        link = link[self.same_ends]
        self.same_antennas[self.same_ends] = (
            candidates.antennas[self.same_ends] == history.running.antennas[link]
        ).all(1)
        self.was_weak[self.same_ends] = history.was_weak[link]
        self._streak[self.same_ends] = history.handover_streak[link]
        slots = history.running.slots
        opposed = slots[candidates.ends].sum(1) == 1
        self.selection = Selection(candidates.one_of_each_pair(self.same_antennas) & self.same_ends & opposed, slots)

    def flapping(self, outlook: Outlook) -> Ints:
        """For links that cross a sector's edge again and are still on it, how many plans running they did before."""
        return self._streak * (~self.same_antennas & (outlook.margin_deg < _FLAPPING_DEG))


def stickiness(stability: float, movement: float = 1.0) -> float:
    """About 1 at the default. A change pays for longer in a calm network, so there it needs to gain less."""
    return stability / (1.02 - stability) * min(1.0, max(_CALMEST, (movement / _RESTLESS_MOVEMENT) ** 1.15))


def price_changes(worth: float, outlook: Outlook, kept: Inheritance | None, node_count: int) -> tuple[Floats, Floats]:
    """What each link, and each node's being in slot 1, adds to the score."""
    link_bonus = -min(worth, 1) * (_FRAGILE * outlook.fragility + _WILL_HAND_OVER * outlook.will_hand_over)
    link_bonus -= _WILL_BREAK * (1 + worth) * outlook.will_break
    if kept is None:
        return link_bonus, np.zeros(node_count)
    handed_over = kept.same_ends & ~kept.same_antennas
    link_bonus += worth * (
        _KEPT * kept.same_ends - _NEW * ~kept.same_ends - _HANDOVER * handed_over - _FLAPPING * kept.flapping(outlook)
    )
    slots, is_new = kept.history.running.slots, kept.history.is_new
    return link_bonus, worth * _FLIP * (2 * slots - 1) * ~is_new


def disturbed_nodes(permits: Permits, candidates: Candidates, kept: Inheritance, outlook: Outlook) -> Bools:
    """Nodes that have joined, lost a link or moved enough, and the ends of links that need attention."""
    history, (chosen, slots), scene = kept.history, kept.selection, permits.scene
    # A threshold drawn afresh for each set of positions skips most small steps, and still catches a slow drift.
    threshold = (
        _REVIEW_MOVEMENT * (zlib.crc32(scene.distance_m[:, :2].tobytes() + scene.body_axes.tobytes()) + 1) / 2**32
    )
    is_due = history.movement.max() > threshold
    disturbed: Bools = is_due & (history.movement > _MOVED_ALONG * history.movement.max())
    disturbed |= history.is_new | history.bereft | (permits.fit_slots(slots) != slots)
    topology = candidates.topology(kept.selection)
    disturbed |= np.bincount(topology.ends.ravel(), minlength=scene.size) < np.bincount(
        history.running.ends.ravel(), minlength=scene.size
    )
    failing = (outlook.will_break & (history.movement[candidates.ends].sum(1) > 0)) | (kept.flapping(outlook) > 0)
    newly_shared = ~kept.same_antennas[chosen] & (topology.antenna_load() > 1).any(1)
    newly_weak = ~kept.was_weak[chosen] & (signals(scene.channel, topology).rate_mbps[:, 0] == 0)
    disturbed[topology.ends[failing[chosen] | newly_shared | newly_weak]] = True
    return disturbed


def neighbourhood(scene: Scene, history: History, disturbed: Bools) -> Bools:
    nodes = disturbed.copy()
    nodes[scene.nearest[disturbed, : _NEIGHBOURHOOD + 1]] = True
    nodes[history.running.ends[disturbed[history.running.ends].any(1)]] = True
    return nodes

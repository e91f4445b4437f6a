"""What staying put is worth, in the search's score, and which nodes an update may touch."""

import zlib
from dataclasses import dataclass

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.planning.candidates import Candidates, Selection
from meshsteer.planning.history import History
from meshsteer.planning.permits import Permits
from meshsteer.planning.weak_links import find_weak_links
from meshsteer.radio.scene import Pointing, Scene

# Prices in the search's score, at a stickiness of 1.
_KEPT, _NEW, _FLIP, _HANDOVER, _FLAPPING = 0.14, 0.045, 0.055, 0.004, 1.0
_FRAGILE, _WILL_HAND_OVER, _WILL_BREAK = 0.004, 0.02, 0.18
_NOISE_HANDS_OVER, _NOISE_BREAKS = 0.16, 0.5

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
    noise_price: Floats | float  # for the risk that noise alone carries a fix across an edge


def look_ahead(scene: Scene, candidates: Candidates, horizon_s: float) -> Outlook:
    ends, antennas, range_m = candidates.ends, candidates.antennas, scene.range_m(candidates.ends)
    pointing = scene.pointing(ends, antennas)
    margin_deg, spare_range = pointing.margin_deg.min(1), 1 - scene.distance_m[tuple(ends.T)] / range_m
    fragility = np.exp(-np.minimum(margin_deg / _SECTOR_MARGIN_DEG, spare_range / _RANGE_MARGIN))
    will_break = will_hand_over = np.zeros(len(ends), bool)
    if horizon_s and scene.velocity_mps.any():
        will_break = np.linalg.norm(scene.offset_m(ends, horizon_s)[:, 0], axis=1) > range_m
        will_hand_over = scene.pointing(ends, antennas, horizon_s).margin_deg.min(1) < 0
    return Outlook(margin_deg, fragility, will_break, will_hand_over, _price_noise(scene, ends, pointing))


def _price_noise(scene: Scene, ends: Ints, pointing: Pointing) -> Floats | float:
    """The hard rules go by the last fixes, noise and all. So a link needs margins that the noise cannot cross."""
    if not (scene.accuracy_m.any() or scene.heading_accuracy_deg.any()):
        return 0.0
    distance_m = scene.distance_m[tuple(ends.T)]
    sigma_m = np.sqrt(np.square(scene.accuracy_m[ends]).mean(1)) + 1e-9  # of the pair's offset, in one direction
    across_m = distance_m[:, None] * np.cos(np.radians(pointing.body_elevation_deg))
    sigma_deg = np.hypot(scene.heading_accuracy_deg[ends], np.degrees(np.arctan2(sigma_m[:, None], across_m)))
    sector_sigmas, range_sigmas = pointing.margin_deg / sigma_deg, (scene.range_m(ends) - distance_m) / sigma_m
    has_blind_side = scene.scan_limit_deg.clip(min=0).sum(1) < 180
    break_sigmas = np.minimum(range_sigmas, np.where(has_blind_side[ends], sector_sigmas, np.inf).min(1))
    # One break is too many, so its price reaches further.
    price = _NOISE_HANDS_OVER * np.exp(-(sector_sigmas**2) / 2).sum(1) + _NOISE_BREAKS * np.exp(-(break_sigmas**2) / 8)
    # Only the excess counts, or the cheapest network would be a tree.
    return np.asarray(price - min(np.median(price), _NOISE_HANDS_OVER) if len(price) else price)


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
    link_bonus -= _WILL_BREAK * (1 + worth) * outlook.will_break + outlook.noise_price
    if kept is None:
        return link_bonus, np.zeros(node_count)
    handed_over = kept.same_ends & ~kept.same_antennas
    link_bonus += worth * (
        _KEPT * kept.same_ends - _NEW * ~kept.same_ends - _HANDOVER * handed_over - _FLAPPING * kept.flapping(outlook)
    )
    slots, is_new = kept.history.running.slots, kept.history.is_new
    return link_bonus, worth * _FLIP * (2 * slots - 1) * ~is_new


def disturbed_nodes(
    permits: Permits, candidates: Candidates, kept: Inheritance, outlook: Outlook
) -> tuple[Bools, Bools]:
    """The nodes that need attention now, and those that might do better and can wait."""
    history, (chosen, slots), scene = kept.history, kept.selection, permits.scene
    topology = candidates.topology(kept.selection)
    has_moved = history.movement[topology.ends].sum(1) > 0
    urgent: Bools = history.is_new | history.bereft | (permits.fit_slots(slots) != slots)
    urgent |= np.bincount(topology.ends.ravel(), minlength=scene.size) < np.bincount(
        history.running.ends.ravel(), minlength=scene.size
    )
    newly_weak = (find_weak_links(permits, candidates, kept.selection) & ~kept.was_weak)[chosen]
    urgent[topology.ends[newly_weak | (has_moved & outlook.will_break[chosen])]] = True
    # A threshold drawn afresh for each set of positions skips most small steps, and still catches a slow drift.
    threshold = (
        _REVIEW_MOVEMENT * (zlib.crc32(scene.distance_m[:, :2].tobytes() + scene.body_axes.tobytes()) + 1) / 2**32
    )
    is_due = history.movement.max() > threshold
    optional: Bools = is_due & (history.movement > _MOVED_ALONG * history.movement.max())
    newly_shared = ~kept.same_antennas[chosen] & (topology.antenna_load() > 1).any(1)
    optional[topology.ends[has_moved & (newly_shared | (kept.flapping(outlook)[chosen] > 0))]] = True
    return urgent, optional


def neighbourhood(scene: Scene, history: History, disturbed: Bools) -> Bools:
    nodes = disturbed.copy()
    nodes[scene.nearest[disturbed, : _NEIGHBOURHOOD + 1]] = True
    nodes[history.running.ends[disturbed[history.running.ends].any(1)]] = True
    return nodes

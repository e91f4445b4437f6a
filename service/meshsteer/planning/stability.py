"""What staying put is worth, in the search's score, and which nodes an update may touch."""

from dataclasses import dataclass

import numpy as np

from meshsteer.arrays import Bools, Floats
from meshsteer.planning.candidates import Candidates, Selection
from meshsteer.planning.history import History
from meshsteer.planning.permits import Permits
from meshsteer.planning.search.tuning import T
from meshsteer.radio.budget import signals
from meshsteer.radio.scene import Scene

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
        self.same_ends, self.same_antennas = candidates.matching(history.running)
        self.selection = Selection(
            candidates.one_of_each_pair(self.same_ends, self.same_antennas), history.running.slots
        )


def price_changes(
    stability: float, outlook: Outlook, kept: Inheritance | None, node_count: int
) -> tuple[Floats, Floats]:
    """What each link, and each node's being in slot 1, adds to the score."""
    worth = stability / (1.02 - stability)  # about 1 at the default
    link_bonus = -min(worth, 1) * (T.margin * outlook.fragility + T.ahead * outlook.will_hand_over)
    link_bonus -= T.breaking * (1 + worth) * outlook.will_break
    if kept is None:
        return link_bonus, np.zeros(node_count)
    handed_over = kept.same_ends & ~kept.same_antennas
    # A link that has just crossed a sector's edge, and is still on it, is likely to cross back.
    flapping = handed_over & (outlook.margin_deg < _FLAPPING_DEG)
    link_bonus += worth * (
        T.kept * kept.same_ends - T.new * ~kept.same_ends - T.handover * handed_over - T.flap * flapping
    )
    slots, is_new = kept.history.running.slots, kept.history.is_new
    return link_bonus, worth * T.flip * (2 * slots - 1) * ~is_new


def disturbed_nodes(permits: Permits, candidates: Candidates, kept: Inheritance, outlook: Outlook) -> Bools:
    """Nodes that have moved, joined or lost a peer, and the ends of links that need attention."""
    history, (chosen, slots) = kept.history, kept.selection
    running = history.running
    disturbed = history.moved | history.is_new | history.bereft | (permits.fit_slots(slots) != slots)
    disturbed[running.ends[~permits.allowed[tuple(running.ends.T)]]] = True
    failing = outlook.will_break & (history.movement[candidates.ends].max(1) > 0)
    disturbed[candidates.ends[chosen & (~kept.same_antennas | failing)]] = True
    topology = candidates.topology(kept.selection)
    weak = topology.ends[signals(permits.scene.channel, topology).rate_mbps[:, 0] == 0]
    disturbed[weak[~np.isin(weak @ (len(slots), 1), running.ends[history.was_weak] @ (len(slots), 1))]] = True
    return disturbed


def neighbourhood(scene: Scene, history: History, disturbed: Bools) -> Bools:
    nodes = disturbed.copy()
    nodes[scene.nearest[disturbed, : _NEIGHBOURHOOD + 1]] = True
    nodes[history.running.ends[disturbed[history.running.ends].any(1)]] = True
    return nodes

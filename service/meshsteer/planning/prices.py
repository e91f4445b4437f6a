"""What staying put is worth in the solver's score, and what it costs to lean on the edge of a sector or the range."""

from dataclasses import dataclass

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.planning.history import History
from meshsteer.problem.instance import Candidates, Prices, Selection
from meshsteer.problem.solution import Solution
from meshsteer.radio.scene import Pointing, Scene
from meshsteer.solver.params import UpdateParams


@dataclass(frozen=True)
class Outlook:
    """How safe each candidate is [candidates]."""

    pointing: Pointing
    spare_range: Floats  # as a share of the range
    will_break: Bools  # by the horizon, as the nodes now fly
    will_hand_over: Bools


def look_ahead(scene: Scene, candidates: Candidates, horizon_s: float) -> Outlook:
    ends, antennas, range_m = candidates.ends, candidates.antennas, scene.range_m(candidates.ends)
    will_break = will_hand_over = np.zeros(len(ends), bool)
    if horizon_s and scene.velocity_mps.any():
        will_break = np.linalg.norm(scene.offset_m(ends, horizon_s)[:, 0], axis=1) > range_m
        will_hand_over = scene.pointing(ends, antennas, horizon_s).margin_deg.min(1) < 0
    spare_range = 1 - scene.distance_m[tuple(ends.T)] / range_m
    return Outlook(scene.pointing(ends, antennas), spare_range, will_break, will_hand_over)


class Kept:
    """The running links that are still possible, as candidates."""

    def __init__(self, candidates: Candidates, history: History, tuned: Solution | None = None) -> None:
        """`tuned` is the same links, with newer channels and powers to start from."""
        self.history, running = history, history.running
        link = candidates.matching(running)
        self.same_ends: Bools = link >= 0

        def by_candidate(values: Ints | Floats | Bools) -> np.ndarray:
            return np.concatenate([values, np.zeros((1, *values.shape[1:]), values.dtype)])[link]

        self.same_antennas = self.same_ends & (candidates.antennas == by_candidate(running.antennas)).all(1)
        self.was_weak, self._streak = by_candidate(history.was_weak), by_candidate(history.handover_streak)
        opposed = running.slots[candidates.ends].sum(1) == 1
        chosen = candidates.one_of_each_pair(self.same_antennas) & self.same_ends & opposed
        self.channels = np.where(self.same_ends, by_candidate(running.channels), -1)
        running, link = (running, link) if tuned is None else (tuned, candidates.matching(tuned))
        self.selection = Selection(
            chosen, by_candidate(running.channels), by_candidate(running.backoff_db), running.slots
        )

    def flapping(self, outlook: Outlook, params: UpdateParams) -> Ints:
        """For links that cross a sector's edge again and are still on it, how many plans running they did before."""
        return np.asarray(
            self._streak * (~self.same_antennas & (outlook.pointing.margin_deg.min(1) < params.flapping_deg))
        )


def stickiness(stability: float, movement: float, params: UpdateParams) -> float:
    """About 1 at the default. A change pays for longer in a calm network, so there it needs to gain less."""
    calm = min(1.0, max(params.calmest, (movement / params.restless_movement) ** 1.15))
    return float(stability / (1.02 - stability) * calm)


def price_links(
    scene: Scene, candidates: Candidates, outlook: Outlook, kept: Kept | None, worth: float, params: UpdateParams
) -> Prices:
    """`worth` is the stickiness."""
    margins = outlook.pointing.margin_deg.min(1) / params.sector_margin_deg, outlook.spare_range / params.range_margin
    link = -min(worth, 1) * (
        params.fragile * np.exp(-np.minimum(*margins)) + params.will_hand_over * outlook.will_hand_over
    )
    link -= params.will_break * (1 + worth) * outlook.will_break
    if len(link) and (scene.accuracy_m.any() or scene.heading_accuracy_deg.any()):
        link -= _price_noise(scene, candidates.ends, outlook, params)
    if kept is None:
        return Prices.none(candidates)._replace(link=link)
    link += worth * np.where(kept.same_ends, params.kept_link - params.handover * ~kept.same_antennas, -params.new_link)
    link -= worth * params.flapping * kept.flapping(outlook, params)
    slot = worth * params.slot_flip * (2 * kept.selection.slots - 1) * ~kept.history.is_new
    return Prices(link, slot, kept.channels, worth * params.retune, worth)


def _price_noise(scene: Scene, ends: Ints, outlook: Outlook, params: UpdateParams) -> Floats:
    """The hard rules go by the last fixes, noise and all. So a link needs margins that the noise cannot cross."""
    sigma_m = np.sqrt(np.square(scene.accuracy_m[ends]).mean(1)) + 1e-9  # of the pair's offset, in one direction
    across_m = scene.distance_m[tuple(ends.T)][:, None] * np.cos(np.radians(outlook.pointing.body_elevation_deg))
    sigma_deg = np.hypot(scene.heading_accuracy_deg[ends], np.degrees(np.arctan2(sigma_m[:, None], across_m)))
    # Between neighbours a few metres apart, the beam itself can miss.
    aim_sigmas = scene.radio.beamwidth_deg / 2 / np.degrees(np.arctan2(sigma_m, scene.distance_m[tuple(ends.T)]))
    sector_sigmas, range_sigmas = (
        outlook.pointing.margin_deg / sigma_deg,
        outlook.spare_range * scene.range_m(ends) / sigma_m,
    )
    has_blind_side = scene.scan_limit_deg.clip(min=0).sum(1) < 180
    break_sigmas = np.min([range_sigmas, aim_sigmas, np.where(has_blind_side[ends], sector_sigmas, np.inf).min(1)], 0)
    # One break is too many, so its price reaches further.
    price = params.noise_hands_over * np.exp(-(sector_sigmas**2) / 2).sum(1) + params.noise_breaks * np.exp(
        -(break_sigmas**2) / 8
    )
    # Only the excess counts, or the cheapest network would be a tree.
    return np.asarray(price - min(np.median(price), params.noise_hands_over))

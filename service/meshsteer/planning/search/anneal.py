"""The annealing loop, and the score that it raises."""

import math

import numpy as np

from meshsteer.arrays import Floats
from meshsteer.jit import inlined, inner, kernel
from meshsteer.planning.candidates import Selection
from meshsteer.planning.search.connectivity import count_parts
from meshsteer.planning.search.cuts import Cuts, count_cuts, log_capacity, try_cuts, worst_strain
from meshsteer.planning.search.dice import Dice, uniform
from meshsteer.planning.search.draft import FLIPPED, SHARED, TOUCHED, Draft, copy_into, settle
from meshsteer.planning.search.interference import Mesh, accept_changes, rate_trial, try_changes
from meshsteer.planning.search.moves import Moves, propose
from meshsteer.planning.search.resistance import Resistance, accept_resistance, try_resistance, update_slopes
from meshsteer.planning.search.separation import separate
from meshsteer.planning.search.weights import Weights

_STANDING = _TEMPERATURE, _LEAST_TOTAL, _PREFERENCE, _SMOOTH, _CAPACITY, _WEAK_LINKS, _PARTS = range(7)


def make_standing(temperature: float) -> Floats:
    standing = np.zeros(len(_STANDING))
    standing[_TEMPERATURE] = temperature
    return standing


@kernel
def anneal(
    draft: Draft,
    mesh: Mesh,
    resistance: Resistance,
    cuts: Cuts,
    moves: Moves,
    weights: Weights,
    dice: Dice,
    start: int,
    stop: int,
    cooling: float,
    standing: Floats,
    best: Selection,
    best_record: Floats,
) -> None:
    """Make moves at a falling temperature, and copy into `best` any state that beats its record [1].

    Move 0 is no move at all, which scores the start. `standing` carries the rest from one range of moves to the next.
    Records go by the tightest cut alone, since the soft minimum sinks as the pool fills.
    """
    if start == 0:
        _begin(draft, mesh, resistance, cuts, weights, standing)
    temperature, least_total, preference = standing[_TEMPERATURE], standing[_LEAST_TOTAL], standing[_PREFERENCE]
    smooth, capacity, weak_links = standing[_SMOOTH], standing[_CAPACITY], int(standing[_WEAK_LINKS])
    part_count = int(standing[_PARTS])
    for move in range(start, stop):
        temperature *= cooling
        if move > 0 and not propose(draft, moves, dice):
            settle(draft, False)
            continue
        try_changes(mesh, draft)
        total_mbps, trial_weak_links = rate_trial(mesh, draft)
        if trial_weak_links > weak_links:
            settle(draft, False)
            continue
        total, log_trees, change_count = try_resistance(resistance, mesh)
        trial_preference = preference + _preference_gain(draft, weights)
        linear = trial_preference + weights.mbps * total_mbps + weights.weak_link * trial_weak_links
        linear += weights.shared_antenna * draft.counts[SHARED]
        trial = linear + weights.log_trees * log_trees - weights.log_conductance * math.log(max(total, least_total))
        needed = smooth + capacity + temperature * math.log(1 - uniform(dice))
        accepted, pool_changed = trial > needed, False
        if weights.log_capacity and trial > -np.inf:
            accepted = trial + weights.log_capacity * try_cuts(cuts, mesh) > needed
            if accepted:
                # A record is checked harder, or it would tend to be a state whose bottleneck went unseen.
                is_record = trial - weights.log_capacity * math.log(worst_strain(cuts)) > best_record[0]
                rows = len(cuts.traffic.is_gateway)
                tries = 2 * rows if move == 0 else 4 + rows // 4 if is_record else 1
                pool_changed = separate(cuts, mesh, resistance, dice, change_count, tries)
                accepted = trial + weights.log_capacity * log_capacity(cuts) > needed
        accepted = accepted and _accept_if_joined(draft, mesh, resistance, change_count, part_count)
        if accepted:
            # Priced again with the new slopes, as the next trials will be.
            total, log_trees, _ = try_resistance(resistance, mesh)
            smooth = (
                linear + weights.log_trees * log_trees - weights.log_conductance * math.log(max(total, least_total))
            )
            preference, weak_links = trial_preference, trial_weak_links
        settle(draft, accepted)
        if weights.log_capacity and (accepted or pool_changed):
            capacity = weights.log_capacity * count_cuts(cuts, mesh)
        record = smooth - weights.log_capacity * math.log(worst_strain(cuts)) if accepted else -np.inf
        if record > best_record[0]:
            best_record[0] = record
            copy_into(best, draft)
    standing[_TEMPERATURE], standing[_PREFERENCE] = temperature, preference
    standing[_SMOOTH], standing[_CAPACITY], standing[_WEAK_LINKS] = smooth, capacity, weak_links


@inner
def _accept_if_joined(draft: Draft, mesh: Mesh, resistance: Resistance, change_count: int, part_count: int) -> bool:
    """Written out in the loop, this compiles to code that slows every move by a fifth."""
    if count_parts(draft, mesh) > part_count:
        return False
    accept_resistance(resistance, mesh, change_count)
    accept_changes(mesh, draft)
    update_slopes(resistance, mesh)
    return True


@inner
def _begin(draft: Draft, mesh: Mesh, resistance: Resistance, cuts: Cuts, weights: Weights, standing: Floats) -> None:
    update_slopes(resistance, mesh)
    if weights.log_capacity:
        count_cuts(cuts, mesh)
    # A large network's total is an estimate, which a gain could exceed.
    standing[_LEAST_TOTAL] = 1e-3 * resistance.known[0]
    standing[_SMOOTH], standing[_WEAK_LINKS], standing[_PARTS] = -np.inf, len(draft.chosen), count_parts(draft, mesh)
    for link in range(len(draft.chosen)):
        standing[_PREFERENCE] += weights.link[link] * draft.chosen[link]
    for node in range(len(draft.slots)):
        standing[_PREFERENCE] += weights.slot[node] * draft.slots[node]


@inlined
def _preference_gain(draft: Draft, weights: Weights) -> float:
    gain = 0.0
    for entry in range(draft.counts[TOUCHED]):
        link = draft.touched[entry]
        gain += weights.link[link] * (int(draft.chosen[link]) - int(draft.was_chosen[link]))
    for entry in range(draft.counts[FLIPPED]):
        node = draft.flipped[entry]
        gain += weights.slot[node] * (2 * draft.slots[node] - 1)
    return gain

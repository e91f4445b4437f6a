"""Choose a topology: keep the running one, change it no more than is worth it, or start afresh."""

from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Bools
from meshsteer.diffusion.sampler import Sampler
from meshsteer.planning.candidates import Candidates, find_candidates
from meshsteer.planning.correction import Corrected, correct
from meshsteer.planning.greedy import plan_greedily
from meshsteer.planning.history import History
from meshsteer.planning.improving import Choice, Improver, Update
from meshsteer.planning.permits import Permits
from meshsteer.planning.problem import Problem
from meshsteer.planning.stability import Inheritance, disturbed_nodes, look_ahead, neighbourhood
from meshsteer.planning.stopwatch import Stopwatch
from meshsteer.radio.budget import signals
from meshsteer.radio.closeness import closeness
from meshsteer.radio.topology import Topology, parts


class Chosen(NamedTuple):
    choice: Choice
    held_back: Bools | None = None  # [nodes], whose review was put off


def choose(
    problem: Problem, permits: Permits, history: History | None, sampler: Sampler | None, watch: Stopwatch
) -> Chosen:
    """For the scene of `permits`, which is that of the estimates if there are any."""
    if problem.options.method == "greedy":
        candidates = find_candidates(permits, breadth="all")
        watch.lap("candidates")
        topology = candidates.topology(plan_greedily(permits, candidates))
        watch.lap("search")
        return Chosen(Choice(topology, "full", "greedy"))
    if history is None or problem.force_full or not len(history.running.ends):
        return Chosen(_improve(problem, permits, find_candidates(permits), None, sampler, watch))
    if problem.estimates is not None and _is_only_noise(problem, permits, history):
        return Chosen(Choice(history.running, "reaim", None))
    return _update(problem, permits, history, sampler, watch)


def still_possible(permits: Permits, history: History) -> Topology:
    """The running links that break no rule, on antennas that can serve them."""
    candidates = find_candidates(permits, history.running, "running")
    return candidates.topology(Inheritance(candidates, history).selection)


def made_valid(permits: Permits, history: History) -> Topology:
    """The running links, changed only as far as the hard rules and the constraints demand."""
    held = still_possible(permits, history)
    if _is_complete(permits, held):
        return held
    candidates = find_candidates(permits, history.running)
    mended = _mend(permits, candidates, Inheritance(candidates, history), np.zeros(permits.scene.size, bool))
    return candidates.topology(mended.selection)


def _is_only_noise(problem: Problem, permits: Permits, history: History) -> bool:
    """Whether the fixes are all that differs from the previous plan."""
    has_failed = not permits.failed.isdisjoint(map(tuple, history.running.ends.tolist()))
    has_moved = (history.movement + history.is_new + history.bereft).any()
    return not (has_moved or has_failed or problem.due or problem.settings_changed)


def _is_complete(permits: Permits, held: Topology) -> bool:
    """Whether it is plain that the correction would leave these links as they are."""
    is_plain = not (permits.pins or permits.drained.any()) and np.array_equal(permits.fit_slots(held.slots), held.slots)
    return is_plain and np.array_equal(parts(permits.scene.size, held.ends), permits.scene.island)


def _update(problem: Problem, permits: Permits, history: History, sampler: Sampler | None, watch: Stopwatch) -> Chosen:
    scene = permits.scene
    # Most updates need no more than a look at the running links.
    candidates = find_candidates(permits, history.running, "running")
    kept = Inheritance(candidates, history)
    disturbed, optional = disturbed_nodes(permits, candidates, kept, look_ahead(scene, candidates, problem.horizon_s))
    optional |= permits.marked(problem.due)
    held_back = optional & (history.movement.max() < problem.hold_below_movement and not problem.settings_changed)
    disturbed |= (optional & ~held_back) | problem.settings_changed
    reaim = Chosen(Choice(candidates.topology(kept.selection), "reaim", None), held_back)
    if not disturbed.any() and _is_complete(permits, reaim.choice.topology):
        watch.lap("candidates")
        return reaim

    candidates = find_candidates(permits, history.running)
    kept = Inheritance(candidates, history)
    watch.lap("candidates")
    mended = _mend(permits.cautious(), candidates, kept, neighbourhood(scene, history, disturbed))
    # Where a hard rule reaches beyond that neighbourhood, the search may tidy up too.
    changed = candidates.ends[mended.selection.chosen != kept.selection.chosen]
    disturbed[changed] = True
    watch.lap("correction")
    if not disturbed.any():
        return reaim
    movable = neighbourhood(scene, history, disturbed)
    damage = len(changed) / (2 * movable.sum())
    upheaval = min(1.0, max(damage, np.maximum(history.movement, history.is_new)[movable].mean()))
    choice = _improve(problem, permits, candidates, Update(kept, mended, movable, upheaval), sampler, watch)
    return Chosen(choice, held_back & ~movable)


def _improve(
    problem: Problem,
    permits: Permits,
    candidates: Candidates,
    update: Update | None,
    sampler: Sampler | None,
    watch: Stopwatch,
) -> Choice:
    """With caution, unless that asks so much that the search cannot tell a doubtful link from a dead one."""
    cautious = permits.cautious()
    choice = Improver(problem, cautious, candidates, sampler, watch).improve(update)
    if cautious is permits or signals(permits.scene.channel, choice.topology).rate_mbps.all():
        return choice
    return Improver(problem, permits, candidates, sampler, watch).improve(update)


def _mend(permits: Permits, candidates: Candidates, kept: Inheritance, movable: Bools) -> Corrected:
    trust = closeness(permits.scene, candidates.ends) + kept.same_ends + kept.same_antennas
    return correct(permits, candidates, kept.selection, trust, kept.same_ends & ~movable[candidates.ends].all(1))

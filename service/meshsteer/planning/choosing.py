"""Choose a topology: keep the running one, change it no more than is worth it, or start afresh."""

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
from meshsteer.radio.closeness import closeness
from meshsteer.radio.topology import parts


def choose(
    problem: Problem, permits: Permits, history: History | None, frozen: bool, sampler: Sampler | None, watch: Stopwatch
) -> Choice:
    scene = permits.scene
    if history and frozen:
        candidates = find_candidates(permits, history.running, "running")
        held = candidates.topology(Inheritance(candidates, history).selection)
        return Choice(held, "reaim", "adopted" if problem.adopt else None)
    if history and problem.adopt:
        candidates = find_candidates(permits, history.running)
        selection, counts = _mend(permits, candidates, Inheritance(candidates, history), np.zeros(scene.size, bool))
        return Choice(candidates.topology(selection), "minor", "adopted", corrections=counts)
    if problem.options.method == "greedy":
        candidates = find_candidates(permits, breadth="all")
        watch.lap("candidates")
        topology = candidates.topology(plan_greedily(permits, candidates))
        watch.lap("search")
        return Choice(topology, "full", "greedy")
    if history is None or problem.force_full or not len(history.running.ends):
        return Improver(problem, permits, find_candidates(permits), sampler, watch).improve(None)
    return _update(problem, permits, history, sampler, watch)


def _update(problem: Problem, permits: Permits, history: History, sampler: Sampler | None, watch: Stopwatch) -> Choice:
    scene = permits.scene
    # Most updates need no more than a look at the running links.
    candidates = find_candidates(permits, history.running, "running")
    kept = Inheritance(candidates, history)
    disturbed = disturbed_nodes(permits, candidates, kept, look_ahead(scene, candidates, problem.horizon_s))
    disturbed |= problem.settings_changed
    held = candidates.topology(kept.selection)
    is_plain = not (permits.pins or permits.drained.any())
    if not disturbed.any() and is_plain and np.array_equal(parts(scene.size, held.ends), scene.island):
        watch.lap("candidates")
        return Choice(held, "reaim", None)

    candidates = find_candidates(permits, history.running)
    kept = Inheritance(candidates, history)
    watch.lap("candidates")
    mended = _mend(permits, candidates, kept, neighbourhood(scene, history, disturbed))
    # Where a hard rule reaches beyond that neighbourhood, the search may tidy up too.
    changed = candidates.ends[mended.selection.chosen != kept.selection.chosen]
    disturbed[changed] = True
    watch.lap("correction")
    if not disturbed.any():
        return Choice(held, "reaim", None)
    movable = neighbourhood(scene, history, disturbed)
    damage = len(changed) / (2 * movable.sum())
    upheaval = min(1.0, max(damage, np.maximum(history.movement, history.is_new)[movable].mean()))
    return Improver(problem, permits, candidates, sampler, watch).improve(Update(kept, mended, movable, upheaval))


def _mend(permits: Permits, candidates: Candidates, kept: Inheritance, movable: Bools) -> Corrected:
    trust = closeness(permits.scene, candidates.ends) + kept.same_ends + kept.same_antennas
    return correct(permits, candidates, kept.selection, trust, kept.same_ends & ~movable[candidates.ends].all(1))

"""Keep the running links: as far as they are possible, mended if they must be, and with steady powers."""

import numpy as np

from meshsteer.arrays import Bools
from meshsteer.graphs import parts
from meshsteer.planning.candidates import find_candidates
from meshsteer.planning.compiling import compile_instance
from meshsteer.planning.history import History
from meshsteer.planning.prices import Kept
from meshsteer.planning.restrictions import Restrictions
from meshsteer.problem.evaluation import evaluate
from meshsteer.problem.instance import Candidates, Instance, Selection
from meshsteer.problem.solution import Solution
from meshsteer.radio.budget import LinkBudget
from meshsteer.solver.correction import correct


def made_valid(restrictions: Restrictions, history: History) -> Solution:
    """The running links, changed only as far as the hard rules and the constraints demand."""
    candidates = find_candidates(restrictions, history.running, "running")
    selection = Kept(candidates, history).selection
    if not is_complete(restrictions, candidates, selection):
        candidates = find_candidates(restrictions, history.running)
        selection = mended(
            compile_instance(restrictions, candidates), Kept(candidates, history), np.zeros(len(selection.slots), bool)
        )
    return candidates.solution(selection)


def is_complete(restrictions: Restrictions, candidates: Candidates, kept: Selection) -> bool:
    """Whether it is plain that the correction would leave these links as they are."""
    is_plain = not (restrictions.pins or candidates.drained.any()) and np.array_equal(
        candidates.fit_slots(kept.slots), kept.slots
    )
    return is_plain and np.array_equal(parts(len(kept.slots), candidates.ends[kept.chosen]), restrictions.scene.island)


def mended(instance: Instance, kept: Kept, movable: Bools) -> Selection:
    """Links between movable nodes also go if they are weak or share an antenna."""
    trust = instance.prior + kept.same_ends + kept.same_antennas
    return correct(
        instance, kept.selection, trust, kept.same_ends & ~movable[instance.candidates.ends].all(1)
    ).selection


def with_deadband(budget: LinkBudget, solution: Solution, running: Solution, deadband_db: float) -> Solution:
    """Powers that would change by no more than the deadband stay as they are, unless a link would be the weaker."""
    before = dict(zip(map(tuple, running.ends.tolist()), running.backoff_db.tolist(), strict=True))
    old_db = np.array([before.get((a, b), (np.inf, np.inf)) for a, b in solution.ends.tolist()]).reshape(-1, 2)
    stays = np.abs(solution.backoff_db - old_db) <= deadband_db
    if np.array_equal(solution.backoff_db[stays], old_db[stays]):
        return solution
    steady = solution._replace(backoff_db=np.where(stays, old_db, solution.backoff_db))
    works = evaluate(budget, steady).works
    return steady if works.all() or (works >= evaluate(budget, solution).works).all() else solution

"""The planner's one entry point. It knows no socket, database or event loop."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from meshsteer.diffusion.sampler import Sampler
from meshsteer.planning.choosing import Choice, Choosing
from meshsteer.planning.freezing import frozen_links
from meshsteer.planning.history import History, recall_plan, recall_running
from meshsteer.planning.keeping import made_valid, with_deadband
from meshsteer.planning.options import Options
from meshsteer.planning.problem import Outcome, Problem, Running
from meshsteer.planning.reporting import write_plan
from meshsteer.planning.restrictions import Restrictions
from meshsteer.planning.rules import check_rules
from meshsteer.problem.instance import UNLOCKED
from meshsteer.problem.solution import Solution
from meshsteer.radio.nodes import Node
from meshsteer.radio.scene import Scene
from meshsteer.radio.settings import Radio
from meshsteer.solver.params import SolveParams
from meshsteer.solver.stopwatch import Stopwatch


class Planner:
    """Safe to call from several threads. Without a sampler, plans that ask for the model fall back to search."""

    def __init__(self, sampler: Sampler | None, params: SolveParams | None = None) -> None:
        self.sampler, self.params = sampler, params or SolveParams()
        threadpool_limits(1, "blas")  # the matrices are small, and idle BLAS threads spin

    def warm_up(self) -> None:
        """Compile every kernel, or load it from disk, and run the model once."""
        # Two islands, and too many nodes for all pairs to be candidates.
        nodes = [Node(id=str(i), x_m=700.0 * (i % 3), y_m=600.0 * (i // 3) + 9e3 * (i > 5)) for i in range(18)]
        for count, min_sinr_db in ((8, 20), (18, 0)):  # the first leaves weak links
            for options in (Options(method="greedy"), Options(effort="fast")):
                self.plan(Problem(Radio(max_range_m=2000, min_sinr_db=min_sinr_db), nodes[:count], options))

    def plan(self, problem: Problem) -> Outcome:
        """Raises `BrokenRuleError` sooner than return a plan that breaks a hard rule."""
        watch = Stopwatch(problem.checkpoint)
        scene = Scene(problem.nodes, problem.radio)
        restrictions = believed = Restrictions(scene, problem.constraints, problem.failed)
        if problem.estimates is not None:
            believed = Restrictions(Scene(problem.estimates, problem.radio), problem.constraints, problem.failed)
        history = recall_plan(believed.scene, problem.previous) if problem.previous else None
        frozen = _frozen(problem, scene, history)
        if problem.adopt:
            history = recall_running(scene, problem.adopt)
        if frozen:
            candidates, kept, _ = Choosing(problem, restrictions, self.sampler, watch, self.params).follow(frozen)
            choice = Choice(candidates.solution(kept.selection), "minor", "adopted" if problem.adopt else None)
        elif history and (problem.adopt or _is_only_noise(problem, restrictions, history)):
            choice = Choice(made_valid(restrictions, history), "minor", "adopted" if problem.adopt else None)
        else:
            choice = Choosing(problem, believed, self.sampler, watch, self.params).choose(history)
            if believed is not restrictions:
                chosen = (history or recall_running(scene, Running(nodes=[], links=[]))).with_links(choice.solution)
                choice.solution = made_valid(restrictions, chosen)
        choice.solution = choice.solution.on_channels(restrictions.channels)
        if history and choice.method != "greedy":
            choice.solution = with_deadband(
                scene.budget, choice.solution, history.running, self.params.powers.deadband_db
            )
        if history and not frozen and (restrictions.locked_slot == UNLOCKED).all():
            choice.solution = _with_fewer_flips(choice.solution, history)
        check_rules(restrictions, choice.solution, must_join=not frozen)
        watch.lap("check")
        plan = write_plan(problem, restrictions, history, choice, frozen)
        watch.lap("steering")
        return Outcome(
            plan, dict(watch.stage_seconds), choice.corrections, bool(choice.fallback_reason), choice.held_back
        )


def _is_only_noise(problem: Problem, restrictions: Restrictions, history: History) -> bool:
    """Whether the fixes are all that differs from the previous plan."""
    if problem.estimates is None or problem.due or problem.settings_changed or problem.force_full:
        return False
    has_failed = not restrictions.failed.isdisjoint(map(tuple, history.running.ends.tolist()))
    return not (has_failed or (history.movement + history.is_new + history.lost_peer).any())


def _frozen(problem: Problem, scene: Scene, history: History | None) -> History | None:
    """The links to keep to. A frozen network that has never had a plan gets one."""
    if not problem.constraints.frozen or problem.force_full:
        return None
    links = problem.adopt or problem.frozen_links or (problem.previous and frozen_links(problem.previous.plan))
    if not (links and links.nodes):
        return None
    frozen = recall_running(scene, links)
    # So that powers follow the nodes, as they do in any network.
    return replace(frozen, movement=history.movement) if history and not problem.adopt else frozen


def _with_fewer_flips(solution: Solution, history: History) -> Solution:
    """Inverting every slot changes no rate, so at most half of the nodes ever need to flip."""
    flipped = (solution.slots != history.running.slots)[~history.is_new]
    return solution if 2 * np.count_nonzero(flipped) <= len(flipped) else solution._replace(slots=1 - solution.slots)

"""The planner's one entry point. It knows no socket, database or event loop."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from meshsteer.diffusion.sampler import Sampler
from meshsteer.planning.choosing import choose
from meshsteer.planning.history import History, recall_plan, recall_running
from meshsteer.planning.improving import Choice
from meshsteer.planning.options import Options
from meshsteer.planning.permits import UNLOCKED, Permits
from meshsteer.planning.problem import Outcome, Problem
from meshsteer.planning.reporting import write_plan
from meshsteer.planning.stopwatch import Stopwatch
from meshsteer.radio.nodes import Node
from meshsteer.radio.rules import check_rules
from meshsteer.radio.scene import Scene
from meshsteer.radio.settings import Radio


class Planner:
    """Safe to call from several threads. Without a sampler, plans that ask for the model fall back to search."""

    def __init__(self, sampler: Sampler | None) -> None:
        self.sampler = sampler
        threadpool_limits(1, "blas")  # the matrices are small, and idle BLAS threads spin

    def warm_up(self) -> None:
        """Compile every kernel, or load it from disk, and run the model once."""
        nodes = [Node(id=str(i), x_m=700.0 * (i % 3), y_m=600.0 * (i // 3)) for i in range(6)]
        radio = Radio(max_range_m=2000, min_sinr_db=20)  # so that weak links are met too
        for options in (Options(method="greedy"), Options(effort="fast")):
            self.plan(Problem(radio, nodes, options))

    def plan(self, problem: Problem) -> Outcome:
        """Raises `BrokenRuleError` sooner than return a plan that breaks a hard rule."""
        watch = Stopwatch(problem.checkpoint)
        scene = Scene(problem.nodes, problem.radio)
        permits = Permits(scene, problem.constraints, problem.failed)
        history = None
        if problem.adopt:
            history = recall_running(scene, problem.adopt)
        elif problem.previous:
            history = recall_plan(scene, problem.previous)
        frozen = bool(problem.constraints.frozen and history and not problem.force_full)
        choice = choose(problem, permits, history, frozen, self.sampler, watch)
        if history and (permits.locked_slot == UNLOCKED).all():
            choice = _with_fewer_flips(choice, history)
        check_rules(scene, choice.topology, permits.must_join() & (not frozen))
        watch.lap("check")
        plan = write_plan(problem, permits, history, choice, frozen)
        watch.lap("steering")
        return Outcome(plan, dict(watch.stage_seconds), choice.corrections)


def _with_fewer_flips(choice: Choice, history: History) -> Choice:
    """Inverting every slot changes no rate, so at most half of the nodes ever need to flip."""
    slots = choice.topology.slots
    flipped = (slots != history.running.slots)[~history.is_new]
    if 2 * np.count_nonzero(flipped) <= len(flipped):
        return choice
    return replace(choice, topology=choice.topology._replace(slots=1 - slots))

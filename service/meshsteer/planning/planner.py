"""The planner's one entry point. It knows no socket, database or event loop."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from meshsteer.diffusion.sampler import Sampler
from meshsteer.planning.choosing import choose, made_valid, still_possible
from meshsteer.planning.freezing import frozen_links
from meshsteer.planning.history import History, recall_plan, recall_running
from meshsteer.planning.improving import Choice
from meshsteer.planning.options import Options
from meshsteer.planning.permits import UNLOCKED, Permits
from meshsteer.planning.problem import Outcome, Problem, Running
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
        permits = believed = Permits(scene, problem.constraints, problem.failed)
        if problem.estimates is not None:
            believed = Permits(Scene(problem.estimates, problem.radio), problem.constraints, problem.failed)
        history = recall_plan(believed.scene, problem.previous) if problem.previous else None
        frozen, held_back = _frozen(problem, scene), None
        if problem.adopt:
            history = recall_running(scene, problem.adopt)
        if frozen:
            choice = Choice(still_possible(permits, frozen), "minor", "adopted" if problem.adopt else None)
        elif history and problem.adopt:
            choice = Choice(made_valid(permits, history), "minor", "adopted")
        else:
            choice, held_back = choose(problem, believed, history, self.sampler, watch)
            if believed is not permits:
                chosen = (history or recall_running(scene, Running(nodes=[], links=[]))).with_links(choice.topology)
                choice = replace(choice, topology=made_valid(permits, chosen))
        if history and not frozen and (permits.locked_slot == UNLOCKED).all():
            choice = _with_fewer_flips(choice, history)
        check_rules(scene, choice.topology, permits.must_join() & (not frozen))
        watch.lap("check")
        plan = write_plan(problem, permits, history, choice, frozen)
        watch.lap("steering")
        waiting = [] if held_back is None else [scene.ids[node] for node in np.flatnonzero(held_back)]
        return Outcome(plan, dict(watch.stage_seconds), choice.corrections, bool(choice.fallback_reason), waiting)


def _frozen(problem: Problem, scene: Scene) -> History | None:
    """The links to keep to. A frozen network that has never had a plan gets one."""
    if not problem.constraints.frozen or problem.force_full:
        return None
    links = problem.adopt or problem.frozen_links or (problem.previous and frozen_links(problem.previous.plan))
    return recall_running(scene, links) if links and links.nodes else None


def _with_fewer_flips(choice: Choice, history: History) -> Choice:
    """Inverting every slot changes no rate, so at most half of the nodes ever need to flip."""
    slots = choice.topology.slots
    flipped = (slots != history.running.slots)[~history.is_new]
    if 2 * np.count_nonzero(flipped) <= len(flipped):
        return choice
    return replace(choice, topology=choice.topology._replace(slots=1 - slots))

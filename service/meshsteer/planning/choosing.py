"""Choose a solution: keep the running one, change it no more than is worth it, or start afresh."""

import logging
import zlib
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Bools, Floats
from meshsteer.diffusion.proposer import ModelProposer, Resumption
from meshsteer.diffusion.sampler import Sampler
from meshsteer.planning.candidates import Breadth, find_candidates
from meshsteer.planning.compiling import compile_instance
from meshsteer.planning.effort import Work, size_work
from meshsteer.planning.history import History
from meshsteer.planning.keeping import is_complete, mended
from meshsteer.planning.plan import Chooser, Mode
from meshsteer.planning.prices import Kept, look_ahead, price_links, stickiness
from meshsteer.planning.problem import Problem
from meshsteer.planning.restrictions import Restrictions
from meshsteer.problem.evaluation import evaluate
from meshsteer.problem.instance import Candidates, Instance, Selection
from meshsteer.problem.solution import Solution
from meshsteer.solver.correction import on_usable_channels
from meshsteer.solver.greedy import plan_greedily
from meshsteer.solver.params import SolveParams
from meshsteer.solver.solve import Proposal, solve, tune_powers
from meshsteer.solver.stopwatch import Stopwatch

log = logging.getLogger(__name__)


@dataclass
class Choice:
    solution: Solution
    mode: Mode
    method: Chooser | None  # None where the running links were only kept
    fallback_reason: str | None = None
    corrections: dict[str, int] = field(default_factory=dict)
    held_back: list[str] = field(default_factory=list)  # nodes whose review was put off


class Update(NamedTuple):
    kept: Kept
    start: Selection  # the running links, made valid
    disturbance: float  # from 0 to 1: how much the movable nodes have moved, or how many of their links have broken


class Choosing:
    def __init__(
        self,
        problem: Problem,
        restrictions: Restrictions,
        sampler: Sampler | None,
        watch: Stopwatch,
        params: SolveParams,
    ) -> None:
        self.problem, self.restrictions, self.scene = problem, restrictions, restrictions.scene
        self.sampler, self.watch, self.params = sampler, watch, params
        self._breadth: Breadth = "all" if self.scene.size <= params.search.most_nodes_all_pairs else "sparse"
        self._fallback_reason: str | None = None

    def choose(self, history: History | None) -> Choice:
        if self.problem.options.method == "greedy":
            instance = compile_instance(self.restrictions, find_candidates(self.restrictions, breadth="all"))
            self.watch.lap("candidates")
            solution = instance.candidates.solution(plan_greedily(instance))
            self.watch.lap("search")
            return Choice(solution, "full", "greedy")
        if history is None or self.problem.force_full or not len(history.running.ends):
            return self._solve(
                compile_instance(self.restrictions, find_candidates(self.restrictions, breadth=self._breadth)), None
            )
        return self._update(history)

    def follow(self, history: History) -> tuple[Candidates, Kept, Bools]:
        """The running links that are still possible, with powers that follow the motion; and those newly weak."""
        candidates, scene = find_candidates(self.restrictions, history.running, "running"), self.scene
        kept = Kept(candidates, history)

        def newly_weak() -> Bools:
            works = evaluate(scene.budget, candidates.solution(kept.selection)).works
            return np.asarray(~works & ~kept.was_weak[kept.selection.chosen])

        weak, moved = (
            newly_weak(),
            self._moved(history, self.params.updates.power_movement) | self.problem.settings_changed,
        )
        moved[candidates.ends[kept.selection.chosen][weak]] = True
        if moved.any():
            instance = self._cautious(compile_instance(self.restrictions, candidates, moved))
            kept.selection = tune_powers(
                instance, on_usable_channels(instance, kept.selection), self.params, self.watch
            )
            weak = newly_weak()
        return candidates, kept, weak

    def _update(self, history: History) -> Choice:
        problem, restrictions = self.problem, self.restrictions
        # Most updates need no more than a look at the running links.
        candidates, kept, weak = self.follow(history)
        disturbed, optional = self._disturbed(candidates, kept, weak)
        held_back = optional & (history.movement.max() < problem.hold_below_movement and not problem.settings_changed)
        disturbed |= (optional & ~held_back) | problem.settings_changed
        choice = Choice(candidates.solution(kept.selection), "reaim", None)
        if disturbed.any() or not is_complete(restrictions, candidates, kept.selection):
            instance = compile_instance(restrictions, find_candidates(restrictions, history.running, self._breadth))
            kept = Kept(instance.candidates, history, choice.solution)
            self.watch.lap("candidates")
            start = mended(instance, kept, self._neighbourhood(history, disturbed))
            # Where a hard rule reaches beyond that neighbourhood, the search may tidy up too.
            changed = instance.candidates.ends[start.chosen != kept.selection.chosen]
            disturbed[changed] = True
            self.watch.lap("correction")
            if (movable := self._neighbourhood(history, disturbed)).any():
                shares = (
                    len(changed) / (2 * movable.sum()),
                    np.maximum(history.movement, history.is_new)[movable].mean(),
                )
                choice = self._solve(instance._replace(movable=movable), Update(kept, start, min(1.0, max(shares))))
                held_back &= ~movable
        self.watch.lap("candidates")
        choice.held_back = [self.scene.ids[node] for node in np.flatnonzero(held_back)]
        return choice

    def _disturbed(self, candidates: Candidates, kept: Kept, weak: Bools) -> tuple[Bools, Bools]:
        """The nodes that need attention now, and those that might do better and can wait."""
        history, chosen, slots, params = kept.history, kept.selection.chosen, kept.selection.slots, self.params.updates
        links, outlook = candidates.solution(kept.selection), look_ahead(self.scene, candidates, self.problem.horizon_s)
        has_moved = history.movement[links.ends].sum(1) > 0
        now, before = (np.bincount(each.ends.ravel(), minlength=len(slots)) for each in (links, history.running))
        urgent: Bools = history.is_new | history.lost_peer | (now < before) | (candidates.fit_slots(slots) != slots)
        urgent[links.ends[weak | (has_moved & outlook.will_break[chosen])]] = True
        optional = self._moved(history, params.review_movement) | self.restrictions.marked(self.problem.due)
        newly_shared = ~kept.same_antennas[chosen] & (links.antenna_load() > 1).any(1)
        optional[links.ends[has_moved & (newly_shared | (kept.flapping(outlook, params)[chosen] > 0))]] = True
        return urgent, optional

    def _moved(self, history: History, usual_movement: float) -> Bools:
        """The nodes that have moved, on average once each time that their movement adds up to this much."""
        # A threshold drawn afresh for each set of positions skips most small steps, and still catches a slow drift.
        luck = (zlib.crc32(self.scene.distance_m[:, :2].tobytes() + self.scene.body_axes.tobytes()) + 1) / 2**32
        most = history.movement.max(initial=0)
        return np.asarray((most > luck * usual_movement) & (history.movement > self.params.updates.moved_along * most))

    def _neighbourhood(self, history: History, disturbed: Bools) -> Bools:
        nodes = disturbed.copy()
        nodes[self.scene.nearest[disturbed, : self.params.updates.neighbourhood + 1]] = True
        nodes[history.running.ends[disturbed[history.running.ends].any(1)]] = True
        return nodes

    def _cautious(self, instance: Instance) -> Instance:
        """With interference as bad as the fixes' errors could make it: a plan must not lean on noise."""
        blur_m = self.params.updates.blur_in_accuracies * self.scene.accuracy_m
        return instance._replace(budget=instance.budget._replace(blur_m=blur_m))

    def _solve(self, instance: Instance, update: Update | None) -> Choice:
        options, params, candidates = self.problem.options, self.params, instance.candidates
        mode: Mode = "full"
        if update:
            mode = "minor" if update.disturbance < params.updates.minor_disturbance else "standard"
        if not len(candidates.ends):
            return Choice(
                candidates.solution(update.start if update else plan_greedily(instance)), mode, options.method
            )
        worth = stickiness(options.stability, update.disturbance if update else 1.0, params.updates)
        outlook = look_ahead(self.scene, candidates, self.problem.horizon_s)
        prices = price_links(self.scene, candidates, outlook, update.kept if update else None, worth, params.updates)
        self.watch.lap("candidates")
        for attempt in (self._cautious(instance), instance):
            work = size_work(options, mode, int(instance.movable.sum()), instance.size, self.watch.began_s, params)
            proposer = partial(self._propose, work, update, mode) if options.method == "diffusion" else None
            start = update.start if update else None
            solved = solve(
                attempt._replace(prices=prices), start, work.budget, options.seed, params, proposer, self.watch
            )
            solution = candidates.solution(solved.selection)
            # Caution can ask so much that the search cannot tell a doubtful link from a dead one.
            if not attempt.budget.blur_m.any() or evaluate(instance.budget, solution).works.all():
                break
        method: Chooser = "search" if self._fallback_reason else options.method
        return Choice(solution, mode, method, self._fallback_reason, solved.corrections)

    def _propose(
        self, work: Work, update: Update | None, mode: Mode, instance: Instance, rng: np.random.Generator
    ) -> tuple[list[Proposal], Floats]:
        """The model's proposals; or, if it is missing or fails, none, and the reason is kept."""
        params, resumption = self.params.model, None
        if update:
            time = max(params.least_time, params.time_a_disturbance * update.disturbance)
            guidance = params.guidance * self.problem.options.stability * (1 - update.disturbance / 2)
            resumption = Resumption(
                update.kept.selection, update.kept.history.is_new, time, mode == "standard", guidance
            )
        if self.sampler is None:
            self._fallback_reason = "no model is loaded"
            return [], instance.prior
        try:
            proposer = ModelProposer(
                self.sampler, self.scene, work.steps, work.samples, resumption, params, self.watch.checkpoint
            )
            proposed = proposer(instance, rng)
        except Exception as error:
            if self.watch.is_cancelled:
                raise
            log.exception("the model failed, so this plan is by search")
            self._fallback_reason = f"the model failed with {type(error).__name__}"
            return [], instance.prior
        self.watch.lap("diffusion")
        return proposed

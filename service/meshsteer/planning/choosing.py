"""Choose a topology: afresh, or by changing the running one no more than is worth it."""

import logging
from dataclasses import dataclass, field

import numpy as np

from meshsteer.arrays import Bools, Floats
from meshsteer.diffusion.sampler import Sampler
from meshsteer.planning.candidates import Selection, find_candidates
from meshsteer.planning.correction import Corrected, correct, shed_weak_links
from meshsteer.planning.effort import Work, size_work
from meshsteer.planning.greedy import plan_greedily
from meshsteer.planning.history import History
from meshsteer.planning.permits import Permits
from meshsteer.planning.plan import Chooser, Mode
from meshsteer.planning.problem import Problem
from meshsteer.planning.proposals import Resumption, propose
from meshsteer.planning.search.strategy import Search
from meshsteer.planning.search.tuning import T
from meshsteer.planning.search.walker import Terrain
from meshsteer.planning.stability import Inheritance, disturbed_nodes, look_ahead, neighbourhood, price_changes
from meshsteer.planning.stopwatch import Stopwatch
from meshsteer.radio.closeness import closeness
from meshsteer.radio.topology import Topology

log = logging.getLogger(__name__)

MINOR_MOVEMENT = 0.6  # the paper's minor move comes to about 0.4 on this scale, and its standard one to 0.8
TIME_A_MOVEMENT = 0.45  # so that those take a fifth and a third of the steps, as in the paper


@dataclass(frozen=True)
class Choice:
    topology: Topology
    mode: Mode
    method: Chooser | None  # None where the running links were only kept
    fallback_reason: str | None = None
    corrections: dict[str, int] = field(default_factory=dict)


class Deliberation:
    """The making of one choice."""

    def __init__(
        self, problem: Problem, permits: Permits, history: History | None, sampler: Sampler | None, watch: Stopwatch
    ) -> None:
        self.problem, self.permits, self.sampler, self.watch = problem, permits, sampler, watch
        self.scene, self.rng = permits.scene, np.random.default_rng(problem.options.seed)
        every_pair = problem.options.method == "greedy"
        self.candidates = find_candidates(permits, history.running if history else None, every_pair=every_pair)
        self.kept = Inheritance(self.candidates, history) if history else None
        watch.lap("candidates")

    def choose(self, frozen: bool) -> Choice:
        problem, kept = self.problem, self.kept
        if kept and frozen:
            chosen, slots = kept.selection
            opposed = slots[self.candidates.ends].sum(1) == 1
            held = self.candidates.topology(Selection(chosen & opposed, slots))
            return Choice(held, "reaim", "adopted" if problem.adopt else None)
        if kept and problem.adopt:
            selection, counts = self._correct_kept(kept, np.zeros(self.scene.size, bool))
            return Choice(self.candidates.topology(selection), "minor", "adopted", corrections=counts)
        if problem.options.method == "greedy":
            selection = plan_greedily(self.permits, self.candidates)
            self.watch.lap("search")
            return Choice(self.candidates.topology(selection), "full", "greedy")
        self.outlook = look_ahead(self.scene, self.candidates, problem.horizon_s)
        if kept is None or problem.force_full or not len(kept.history.running.ends):
            return self._improve("full", np.ones(self.scene.size, bool), None, None)
        return self._update(kept)

    def _update(self, kept: Inheritance) -> Choice:
        history = kept.history
        disturbed = disturbed_nodes(self.permits, self.candidates, kept, self.outlook) | self.problem.settings_changed
        movable = neighbourhood(self.scene, history, disturbed)
        mended = self._correct_kept(kept, movable)
        # Where a hard rule took more than the neighbourhood, the search may tidy up there too.
        changed = self.candidates.ends[(mended.selection.chosen != kept.selection.chosen)]
        if not movable[changed].all():
            disturbed[changed] = True
            movable = neighbourhood(self.scene, history, disturbed)
        if not movable.any():
            return Choice(self.candidates.topology(mended.selection), "reaim", None)
        movement = float(np.where(history.is_new, 1, history.movement)[movable].mean())
        mode: Mode = "minor" if movement < MINOR_MOVEMENT else "standard"
        stability = self.problem.options.stability
        guidance = T.guide * 4 * stability * (1 - movement / 2)
        time = max(0.1, TIME_A_MOVEMENT * movement)
        resumption = Resumption(kept.selection, history.is_new, time, mode == "standard", guidance)
        return self._improve(mode, movable, mended, resumption)

    def _improve(self, mode: Mode, movable: Bools, mended: Corrected | None, resumption: Resumption | None) -> Choice:
        options, candidates = self.problem.options, self.candidates
        if not len(candidates.ends):
            slots = self.permits.fit_slots(
                self.kept.selection.slots if self.kept else np.zeros(self.scene.size, np.int64)
            )
            return Choice(candidates.topology(Selection(candidates.pinned, slots)), mode, options.method)
        work = size_work(options, mode, int(movable.sum()), self.scene.size, self.watch.began_s)
        starts, promise, fallback_reason = self._ask_model(movable, work, resumption)
        method: Chooser = "diffusion" if starts else "search"
        starts += [mended] if mended else []
        selections = [start.selection for start in reversed(starts)]
        kept = self.kept if mended else None
        bonuses = price_changes(options.stability, self.outlook, kept, self.scene.size)
        terrain = Terrain(self.permits, candidates, promise, *bonuses, movable)
        search = Search(terrain, work.budget(), self.rng, getattr(T, "heat_" + mode))
        found = search.improve(selections or [plan_greedily(self.permits, candidates)])
        self.watch.lap("search")
        final = shed_weak_links(self.permits, candidates, found, movable[candidates.ends].all(1) & ~candidates.pinned)
        self.watch.lap("correction")
        return Choice(candidates.topology(final), mode, method, fallback_reason, starts[0].counts if starts else {})

    def _ask_model(
        self, movable: Bools, work: Work, resumption: Resumption | None
    ) -> tuple[list[Corrected], Floats, str | None]:
        """Corrected samples and each candidate's promise; or no samples, a guess at the promise, and why."""
        reason = None
        if self.problem.options.method == "diffusion" and self.sampler is None:
            reason = "no model is loaded"
        elif self.problem.options.method == "diffusion" and self.sampler is not None:
            try:
                proposals, promise = propose(
                    self.sampler, self.scene, self.candidates, movable, work, self.rng, resumption
                )
            except Exception as error:
                log.exception("the model failed, so this plan is by search")
                reason = f"the model failed with {type(error).__name__}"
            else:
                self.watch.lap("diffusion")
                held = ~movable[self.candidates.ends].all(1)
                starts = [
                    correct(self.permits, self.candidates, raw, trust, held & raw.chosen) for raw, trust in proposals
                ]
                self.watch.lap("correction")
                return starts, promise, None
        return [], closeness(self.scene, self.candidates.ends), reason

    def _correct_kept(self, kept: Inheritance, movable: Bools) -> Corrected:
        ends = self.candidates.ends
        trust = closeness(self.scene, ends) + kept.same_ends + kept.same_antennas
        corrected = correct(
            self.permits, self.candidates, kept.selection, trust, ~movable[ends].all(1) & kept.same_ends
        )
        self.watch.lap("correction")
        return corrected

"""Diffusion, correction and search, in that order: for a whole network, or for the part that an update touches."""

import logging
from dataclasses import dataclass, field, replace

import numpy as np

from meshsteer.arrays import Bools, Floats
from meshsteer.diffusion.sampler import Sampler
from meshsteer.planning.candidates import Candidates, Selection, candidates_among
from meshsteer.planning.correction import Corrected, correct
from meshsteer.planning.effort import Work, size_work
from meshsteer.planning.greedy import plan_greedily
from meshsteer.planning.permits import Permits
from meshsteer.planning.plan import Chooser, Mode
from meshsteer.planning.problem import Problem
from meshsteer.planning.proposals import Resumption, propose
from meshsteer.planning.search.budget import Budget
from meshsteer.planning.search.rewiring import rewire
from meshsteer.planning.search.strategy import Search
from meshsteer.planning.search.walker import Terrain
from meshsteer.planning.stability import Inheritance, look_ahead, price_changes, stickiness
from meshsteer.planning.stopwatch import Stopwatch
from meshsteer.planning.weak_links import find_weak_links, loudest_links, quieten, shed_weak_links
from meshsteer.radio.closeness import closeness
from meshsteer.radio.topology import Topology

log = logging.getLogger(__name__)

_MINOR_UPHEAVAL = 0.2
_TIME_AN_UPHEAVAL = 0.45  # so that the paper's two moves take about its fifth and its third of the steps
_LEAST_TIME = 0.1
_GUIDANCE = 4.0  # logits, at the greatest stability and no movement
_RESCUE_NODES = (12, 24, 40)  # round each end of a weak link, in turn
_AROUND_A_LOUD_NODE = 3  # as many links that it hears most are freed too, however far away, with these nodes
_RESCUE_MOVES_A_NODE = 300
_REWIRED_NODES, _MOST_REWIRED_LINKS = 24, 4


@dataclass(frozen=True)
class Choice:
    topology: Topology
    mode: Mode
    method: Chooser | None  # None where the running links were only kept
    fallback_reason: str | None = None
    corrections: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Update:
    kept: Inheritance
    mended: Corrected  # the running topology, made valid
    movable: Bools  # [nodes]
    upheaval: float  # from 0 to 1: how much those nodes have moved, or how many of their links have broken

    @property
    def mode(self) -> Mode:
        return "minor" if self.upheaval < _MINOR_UPHEAVAL else "standard"

    def resumption(self, stability: float) -> Resumption:
        time = max(_LEAST_TIME, _TIME_AN_UPHEAVAL * self.upheaval)
        guidance = _GUIDANCE * stability * (1 - self.upheaval / 2)
        return Resumption(self.kept.selection, self.kept.history.is_new, time, self.mode == "standard", guidance)


class Improver:
    def __init__(
        self, problem: Problem, permits: Permits, candidates: Candidates, sampler: Sampler | None, watch: Stopwatch
    ) -> None:
        self.options, self.permits, self.candidates = problem.options, permits, candidates
        self.sampler, self.watch, self.scene = sampler, watch, permits.scene
        self.rng = np.random.default_rng(problem.options.seed)
        self.horizon_s = problem.horizon_s
        watch.lap("candidates")

    def improve(self, update: Update | None) -> Choice:
        options, candidates, size = self.options, self.candidates, self.scene.size
        mode: Mode = update.mode if update else "full"
        if not len(candidates.ends):
            empty = update.mended.selection if update else plan_greedily(self.permits, candidates)
            return Choice(candidates.topology(empty), mode, options.method)
        movable = update.movable if update else np.ones(size, bool)
        work = size_work(options, mode, int(movable.sum()), size, self.watch.began_s)
        resumption = update.resumption(options.stability) if update else None
        samples, promise, fallback_reason = self._ask_model(movable, work, resumption)
        starts = samples + ([update.mended] if update else [])
        terrain = self._terrain(candidates, promise, movable, update)
        selections = [start.selection for start in reversed(starts)] or [plan_greedily(self.permits, candidates)]
        found = Search(terrain, work.budget(), self.rng).improve(selections)
        topology = self._strengthen(terrain, found, work, update)
        self.watch.lap("search")
        method: Chooser = "diffusion" if samples else "search"
        return Choice(topology, mode, method, fallback_reason, starts[0].counts if starts else {})

    def _ask_model(
        self, movable: Bools, work: Work, resumption: Resumption | None
    ) -> tuple[list[Corrected], Floats, str | None]:
        """Corrected samples and each candidate's promise; or no samples, a guess at the promise, and why."""
        candidates, wanted = self.candidates, self.options.method == "diffusion"
        if not wanted or self.sampler is None:
            return [], closeness(self.scene, candidates.ends), "no model is loaded" if wanted else None
        try:
            proposals, promise = propose(
                self.sampler, self.scene, candidates, movable, work, self.rng, resumption, self.watch.checkpoint
            )
        except Exception as error:
            if self.watch.is_cancelled:
                raise
            log.exception("the model failed, so this plan is by search")
            return [], closeness(self.scene, candidates.ends), f"the model failed with {type(error).__name__}"
        self.watch.lap("diffusion")
        held = ~movable[candidates.ends].all(1)
        samples = []
        for raw, trust in proposals:
            samples.append(correct(self.permits, candidates, raw, trust, held & raw.chosen))
            self.watch.lap("correction")
        return samples, promise, None

    def _terrain(self, candidates: Candidates, promise: Floats, movable: Bools, update: Update | None) -> Terrain:
        outlook = look_ahead(self.scene, candidates, self.horizon_s)
        kept = Inheritance(candidates, update.kept.history) if update else None
        worth = stickiness(self.options.stability, update.upheaval if update else 1.0)
        bonuses = price_changes(worth, outlook, kept, self.scene.size)
        return Terrain(
            self.permits, candidates, promise, *bonuses, movable, worth if update else 0.0, self.watch.checkpoint
        )

    def _strengthen(self, terrain: Terrain, selection: Selection, work: Work, update: Update | None) -> Topology:
        """A weak link that cannot be shed cuts nodes off, which is worth more search, and wider changes."""
        candidates, movable = self.candidates, terrain.movable
        selection, weak = self._shed(candidates, selection, movable)
        for reach in _RESCUE_NODES:
            if not weak.any():
                return candidates.topology(selection)
            near = self._around(selection, weak, reach)
            movable = movable | near
            selection = self._search_again(replace(terrain, movable=near), [selection], work)
            selection, weak = self._shed(candidates, selection, movable)
        if weak.any():
            selection = quieten(self.permits, candidates, selection, weak, self.watch.checkpoint)
            self.watch.checkpoint()
            weak &= find_weak_links(self.permits, candidates, selection)
        return self._rewire(selection, weak, work, update) if weak.any() else candidates.topology(selection)

    def _rewire(self, selection: Selection, weak: Bools, work: Work, update: Update | None) -> Topology:
        """Seek links that work among all the pairs round the weak ones, and only then capacity."""
        topology = self.candidates.topology(selection)
        near = self._around(selection, weak & (weak.cumsum() <= _MOST_REWIRED_LINKS), _REWIRED_NODES)
        candidates, start = candidates_among(self.permits, topology, near)
        terrain = self._terrain(candidates, closeness(self.scene, candidates.ends), near, update)
        found = rewire(terrain, start, work.rewiring_moves, self.rng)
        if not found:
            return topology
        return candidates.topology(self._shed(candidates, self._search_again(terrain, found, work), near)[0])

    def _around(self, selection: Selection, weak: Bools, reach: int) -> Bools:
        """This many nodes round each end of the weak links, and a few round as many links that those hear most."""
        ends, near = self.candidates.ends, np.zeros(self.scene.size, bool)
        near[self.scene.nearest[ends[weak].ravel(), :reach]] = True
        loud = loudest_links(self.permits, self.candidates, selection, weak)[:reach]
        near[self.scene.nearest[ends[loud].ravel(), :_AROUND_A_LOUD_NODE]] = True
        return near

    def _search_again(self, terrain: Terrain, starts: list[Selection], work: Work) -> Selection:
        budget = Budget(min(work.rescue_moves, _RESCUE_MOVES_A_NODE * terrain.movable.sum()))
        return Search(terrain, budget, self.rng).improve(starts)

    def _shed(self, candidates: Candidates, selection: Selection, movable: Bools) -> tuple[Selection, Bools]:
        droppable = movable[candidates.ends].all(1) & ~candidates.pinned
        return shed_weak_links(self.permits, candidates, selection, droppable, self.watch.checkpoint)

"""Diffusion, correction and search, in that order: for a whole network, or for the part that an update touches."""

import logging
from dataclasses import dataclass, field, replace

import numpy as np

from meshsteer.arrays import Bools, Floats
from meshsteer.diffusion.sampler import Sampler
from meshsteer.planning.candidates import Candidates, Selection
from meshsteer.planning.correction import Corrected, correct
from meshsteer.planning.effort import Work, size_work
from meshsteer.planning.greedy import plan_greedily
from meshsteer.planning.permits import Permits
from meshsteer.planning.plan import Chooser, Mode
from meshsteer.planning.problem import Problem
from meshsteer.planning.proposals import Resumption, propose
from meshsteer.planning.search.budget import Budget
from meshsteer.planning.search.strategy import Search
from meshsteer.planning.search.walker import Terrain
from meshsteer.planning.stability import Inheritance, look_ahead, price_changes, stickiness
from meshsteer.planning.stopwatch import Stopwatch
from meshsteer.planning.weak_links import loudest_links, quieten, shed_weak_links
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
        self.outlook = look_ahead(self.scene, candidates, problem.horizon_s)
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
        worth = stickiness(options.stability, update.upheaval if update else 1.0)
        bonuses = price_changes(worth, self.outlook, update.kept if update else None, size)
        terrain = Terrain(self.permits, candidates, promise, *bonuses, movable, worth if update else 0.0)
        selections = [start.selection for start in reversed(starts)] or [plan_greedily(self.permits, candidates)]
        found = Search(terrain, work.budget(), self.rng).improve(selections)
        topology = candidates.topology(self._strengthen(terrain, found, work))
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
            proposals, promise = propose(self.sampler, self.scene, candidates, movable, work, self.rng, resumption)
        except Exception as error:
            log.exception("the model failed, so this plan is by search")
            return [], closeness(self.scene, candidates.ends), f"the model failed with {type(error).__name__}"
        self.watch.lap("diffusion")
        held = ~movable[candidates.ends].all(1)
        samples = [correct(self.permits, candidates, raw, trust, held & raw.chosen) for raw, trust in proposals]
        self.watch.lap("correction")
        return samples, promise, None

    def _strengthen(self, terrain: Terrain, selection: Selection, work: Work) -> Selection:
        """A weak link that cannot be shed cuts nodes off, which is worth more search, and wider changes."""
        candidates, movable = self.candidates, terrain.movable
        for reach in (*_RESCUE_NODES, 0):
            droppable = movable[candidates.ends].all(1) & ~candidates.pinned
            selection, weak = shed_weak_links(self.permits, candidates, selection, droppable)
            if not (reach and weak.any()):
                break
            near = np.zeros_like(movable)
            near[self.scene.nearest[candidates.ends[weak].ravel(), :reach]] = True
            loud = loudest_links(self.permits, candidates, selection, weak)[:reach]
            near[self.scene.nearest[candidates.ends[loud].ravel(), :_AROUND_A_LOUD_NODE]] = True
            budget = Budget(min(work.rescue_moves, _RESCUE_MOVES_A_NODE * near.sum()))
            selection = Search(replace(terrain, movable=near), budget, self.rng).improve([selection])
            movable = movable | near
        return quieten(self.permits, candidates, selection, weak) if weak.any() else selection

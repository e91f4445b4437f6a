"""The model as the solver's proposer: topologies to start from, and the links that the search should try."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.diffusion.graph import build_graph
from meshsteer.diffusion.jobs import Job, Partial, Sample, make_job
from meshsteer.diffusion.sampler import Sampler
from meshsteer.problem.instance import Candidates, Instance, Selection
from meshsteer.radio.scene import Scene
from meshsteer.solver.joining import IN_ORDER, join_parts
from meshsteer.solver.params import ModelParams
from meshsteer.solver.solve import Proposal
from meshsteer.solver.tiles import tiles


class Resumption(NamedTuple):
    """What makes a diffusion partial."""

    previous: Selection
    is_new: Bools  # [nodes]
    time: float
    with_noise: bool
    guidance: float


@dataclass(frozen=True)
class ModelProposer:
    sampler: Sampler
    scene: Scene
    steps: int  # of a full diffusion
    samples: int
    resumption: Resumption | None
    params: ModelParams
    checkpoint: Callable[[], None]

    def __call__(self, instance: Instance, rng: np.random.Generator) -> tuple[list[Proposal], Floats]:
        """The samples change only links between movable nodes."""
        candidates, movable, prior, resumption = instance.candidates, instance.movable, instance.prior, self.resumption
        ends, blank = candidates.ends, Selection.untuned(np.zeros(len(prior), bool), np.zeros(instance.size, np.int64))
        base = resumption.previous if resumption else blank
        proposals = [Proposal(base.copy(), prior + base.chosen) for _ in range(self.samples)]
        # The model sees each pair once: by the antennas in use, or else by its first choice of them.
        shown = candidates.one_of_each_pair(base.chosen)
        in_view = np.union1d(np.flatnonzero(movable), instance.nearest[movable, : self.params.context_nodes])
        groups = []
        for members in tiles(self.scene.points_m, in_view, self.params.tile_nodes, rng):
            inside = np.bincount(members, minlength=instance.size) > 0
            if len(links := np.flatnonzero(shown & inside[ends].all(1))):
                groups.append((members, links))
        jobs = [job for members, links in groups for job in self._jobs(candidates, members, links, rng)]
        samples, chance = self._sample(jobs, max((len(members) for members, _ in groups), default=1)), prior.copy()
        for members, links in groups:
            chance[links] = 0
            free_links, free_nodes = movable[ends[links]].all(1), movable[members]
            for raw, trust in proposals:
                sample = next(samples)
                drawn, chances = sample.states[-1, 1:] > 0.5, sample.chances[:, 1 : len(links) + 1]
                raw.chosen[links[free_links]] = drawn[: len(links)][free_links]
                raw.slots[members[free_nodes]] = drawn[len(links) :][free_nodes]
                trust[links] = chances[-1] + 0.2 * chances.mean(0)
                chance[links] += chances.mean(0) / self.samples
            if resumption:
                chance[links] = 0.2 * chance[links] + 0.8 * next(samples).chances[0, 1 : len(links) + 1]
        if not np.isfinite(chance).all():
            raise ArithmeticError("the model's output is not finite")
        if resumption is None:
            proposals = [_with_spanning_forest(candidates, proposal) for proposal in proposals]
        by_pair = np.zeros(len(prior))
        by_pair[candidates.pair[shown]] = chance[shown]
        chance, share = by_pair[candidates.pair] ** self.params.chance_power, self.params.prior_share
        return proposals, (1 - share) * chance * (prior.sum() / max(chance.sum(), 1e-9)) + share * prior

    def _sample(self, jobs: list[Job], tile_nodes: int) -> Iterator[Sample]:
        """A CPU takes a tile's worth at a time, with checkpoints between. A GPU is quickest with all at once."""
        count = self.params.tile_nodes // tile_nodes if self.sampler.device == "cpu" else max(1, len(jobs))
        for first in range(0, len(jobs), count):
            self.checkpoint()
            yield from self.sampler.sample(jobs[first : first + count])

    def _jobs(self, candidates: Candidates, members: Ints, links: Ints, rng: np.random.Generator) -> list[Job]:
        self.checkpoint()
        graph = build_graph(self.scene, members, candidates.ends[links], candidates.antennas[links])
        steps, partial, surplus = self.steps, None, self.sampler.config.link_surplus
        if resumption := self.resumption:
            slots = np.where(resumption.is_new, np.nan, resumption.previous.slots)
            previous = np.concatenate([[0], resumption.previous.chosen[links], slots[members]])
            partial = Partial(previous, resumption.time, resumption.with_noise, resumption.guidance)
            steps = math.ceil(steps * partial.time)
        jobs = [make_job(graph, surplus, steps, rng, partial) for _ in range(self.samples)]
        # Partial diffusion doubts all but the previous links. One step from pure noise says which others are promising.
        return [*jobs, make_job(graph, surplus, 1, rng)] if partial else jobs


def _with_spanning_forest(candidates: Candidates, proposal: Proposal) -> Proposal:
    """A few steps are too few for distant slots to agree, so let the likeliest spanning forest settle them."""
    forest = proposal.raw._replace(chosen=np.zeros_like(proposal.raw.chosen))
    join_parts(candidates, forest, np.argsort(-proposal.trust), IN_ORDER)
    return Proposal(forest._replace(chosen=proposal.raw.chosen | forest.chosen), proposal.trust)

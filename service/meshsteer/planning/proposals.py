"""Ask the model for topologies to start from, and for the links that the search should try."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.diffusion.graph import build_graph
from meshsteer.diffusion.jobs import Job, Partial, Sample, make_job
from meshsteer.diffusion.sampler import Sampler
from meshsteer.planning.candidates import Candidates, Selection
from meshsteer.planning.effort import Work
from meshsteer.planning.joining import IN_ORDER, join_parts
from meshsteer.planning.tiles import tiles
from meshsteer.radio.closeness import closeness
from meshsteer.radio.scene import Scene

_PROMISE_POWER = 1.3  # takes back out the lean toward links
_PRIOR_SHARE = 0.08  # the search must also try what the model doubts
_CONTEXT_NODES = 12
_TILE_NODES = 96  # the model's work grows faster than its nodes, and it was trained on at most 64


class Proposal(NamedTuple):
    raw: Selection  # as sampled, and so not yet valid
    trust: Floats  # [candidates]


class Resumption(NamedTuple):
    """What makes a diffusion partial."""

    previous: Selection
    is_new: Bools  # [nodes]
    time: float
    with_noise: bool
    guidance: float


def propose(
    sampler: Sampler,
    scene: Scene,
    candidates: Candidates,
    movable: Bools,
    work: Work,
    rng: np.random.Generator,
    resumption: Resumption | None,
    checkpoint: Callable[[], None],
) -> tuple[list[Proposal], Floats]:
    """Samples that change only the links between movable nodes, and how much each candidate promises."""
    ends, link_count = candidates.ends, len(candidates.ends)
    base = resumption.previous if resumption else Selection(np.zeros(link_count, bool), np.zeros(scene.size, np.int64))
    prior = closeness(scene, ends)
    proposals = [Proposal(base.copy(), prior + base.chosen) for _ in range(work.samples)]
    # The model sees each pair once: by the antennas in use, or else by its first choice of them.
    shown = candidates.one_of_each_pair(base.chosen)
    groups = []
    for members in tiles(scene.points_m, _in_view(scene, movable), _TILE_NODES, rng):
        inside = np.bincount(members, minlength=scene.size) > 0
        links = np.flatnonzero(shown & inside[ends].all(1))
        if len(links):
            groups.append((members, links))
    jobs = []
    for members, links in groups:
        checkpoint()
        jobs += _jobs(sampler, scene, candidates, members, links, work, rng, resumption)
    tile_nodes = max((len(members) for members, _ in groups), default=1)
    samples, chance = _sample(sampler, jobs, tile_nodes, checkpoint), prior.copy()
    for members, links in groups:
        chance[links] = 0
        free_links, free_nodes = movable[ends[links]].all(1), movable[members]
        for (chosen, slots), trust in proposals:
            sample = next(samples)
            drawn, chances = sample.states[-1, 1:] > 0.5, sample.chances[:, 1 : len(links) + 1]
            chosen[links[free_links]] = drawn[: len(links)][free_links]
            slots[members[free_nodes]] = drawn[len(links) :][free_nodes]
            trust[links] = chances[-1] + 0.2 * chances.mean(0)
            chance[links] += chances.mean(0) / work.samples
        if resumption:
            chance[links] = 0.2 * chance[links] + 0.8 * next(samples).chances[0, 1 : len(links) + 1]
    if not np.isfinite(chance).all():
        raise ArithmeticError("the model's output is not finite")
    if resumption is None:
        proposals = [_with_spanning_forest(candidates, proposal) for proposal in proposals]
    by_pair = np.zeros(link_count)
    by_pair[candidates.pair[shown]] = chance[shown]
    promise = by_pair[candidates.pair] ** _PROMISE_POWER
    return proposals, (1 - _PRIOR_SHARE) * promise * (prior.sum() / max(promise.sum(), 1e-9)) + _PRIOR_SHARE * prior


def _sample(sampler: Sampler, jobs: list[Job], tile_nodes: int, checkpoint: Callable[[], None]) -> Iterator[Sample]:
    """A CPU takes a tile's worth at a time, with checkpoints between. A GPU is quickest with all at once."""
    count = _TILE_NODES // tile_nodes if sampler.device == "cpu" else max(1, len(jobs))
    for first in range(0, len(jobs), count):
        checkpoint()
        yield from sampler.sample(jobs[first : first + count])


def _with_spanning_forest(candidates: Candidates, proposal: Proposal) -> Proposal:
    """A few steps are too few for distant slots to agree, so let the likeliest spanning forest settle them."""
    forest = Selection(np.zeros_like(proposal.raw.chosen), proposal.raw.slots)
    join_parts(candidates, forest, np.argsort(-proposal.trust), IN_ORDER)
    return Proposal(Selection(proposal.raw.chosen | forest.chosen, forest.slots), proposal.trust)


def _in_view(scene: Scene, movable: Bools) -> Ints:
    """The movable nodes, and enough round them for the model to see what they are up against."""
    in_view = movable.copy()
    in_view[scene.nearest[movable, :_CONTEXT_NODES]] = True
    return np.flatnonzero(in_view)


def _jobs(
    sampler: Sampler,
    scene: Scene,
    candidates: Candidates,
    members: Ints,
    links: Ints,
    work: Work,
    rng: np.random.Generator,
    resumption: Resumption | None,
) -> list[Job]:
    graph = build_graph(scene, members, candidates.ends[links], candidates.antennas[links])
    steps, partial = work.steps, None
    if resumption:
        slots = np.where(resumption.is_new, np.nan, resumption.previous.slots)
        previous = np.concatenate([[0], resumption.previous.chosen[links], slots[members]])
        partial = Partial(previous, resumption.time, resumption.with_noise, resumption.guidance)
        steps = math.ceil(steps * partial.time)
    jobs = [make_job(graph, sampler.config.link_surplus, steps, rng, partial) for _ in range(work.samples)]
    # Partial diffusion doubts all but the previous links. One step from pure noise says which others are promising.
    return [*jobs, make_job(graph, sampler.config.link_surplus, 1, rng)] if partial else jobs

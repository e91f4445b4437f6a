"""Draw one raw sample for each layout, and measure it before and after the product's correction."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from benchmarks.paper.figures import Figures, measure
from meshsteer.diffusion.config import ModelConfig
from meshsteer.diffusion.graph import Graph
from meshsteer.diffusion.jobs import UNTILTED, Partial, Tilt, make_job
from meshsteer.diffusion.sampler import Sampler
from meshsteer.planning.candidates import find_candidates
from meshsteer.planning.compiling import compile_instance
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.restrictions import Restrictions
from meshsteer.problem.instance import Selection
from meshsteer.problem.solution import Solution
from meshsteer.radio.scene import Scene
from meshsteer.solver.correction import correct
from meshsteer.training.autoencoders import LATENT_WIDTH, Autoencoder
from meshsteer.training.examples import whole_graph

FULL_STEPS = 50
_CHUNK = 16

Draws = list[tuple[np.ndarray, np.ndarray]]  # each graph's variables, and the chance given to each
Draw = Callable[[Sequence[Graph], Sequence[np.ndarray], np.random.Generator], Draws]


@dataclass(frozen=True)
class Diffusing:
    sampler: Sampler
    tilt: Tilt = UNTILTED
    steps: int = FULL_STEPS
    partial: tuple[bool, float] | None = None  # with noise, and the guidance

    def __call__(self, graphs: Sequence[Graph], previous: Sequence[np.ndarray], rng: np.random.Generator) -> Draws:
        jobs = []
        for graph, variables in zip(graphs, previous, strict=True):
            partial = self.partial and Partial(variables, self.steps / FULL_STEPS, *self.partial)
            jobs.append(make_job(graph, self.sampler.config.link_surplus, self.steps, rng, partial, self.tilt))
        return [(sample.states[-1] > 0.5, sample.chances[-1]) for sample in self.sampler.sample(jobs)]


@dataclass(frozen=True)
class Decoding:
    """The likeliest value of each variable, given a latent from the prior."""

    model: Autoencoder

    @torch.inference_mode()
    def __call__(self, graphs: Sequence[Graph], _: Sequence[np.ndarray], rng: np.random.Generator) -> Draws:
        draws = []
        for graph in graphs:
            latent = torch.from_numpy(rng.standard_normal((1, 1, LATENT_WIDTH), np.float32))
            predicted = self.model.decode(Graph(*(torch.from_numpy(array[None]) for array in graph)), latent)
            chances = torch.cat([predicted.links[0], predicted.slots[0]]).sigmoid().numpy()
            draws.append((chances > 0.5, chances))
        return draws


def sample_and_measure(
    draw: Draw, config: ModelConfig, scenes: Sequence[Scene], previous: Sequence[Solution] | None = None
) -> dict[str, list[Figures]]:
    rng = np.random.default_rng(1)
    rows: dict[str, list[Figures]] = {"raw": [], "corrected": []}
    for first in range(0, len(scenes), _CHUNK):
        chunk = [Restrictions(scene, Constraints()) for scene in scenes[first : first + _CHUNK]]
        before = previous[first : first + _CHUNK] if previous else [None] * len(chunk)
        choices = [find_candidates(restrictions, running) for restrictions, running in zip(chunk, before, strict=True)]
        graphs = [whole_graph(p.scene, c.ends, c.antennas, config) for p, c in zip(chunk, choices, strict=True)]
        starts = [
            np.concatenate([[0], candidates.matching(running) >= 0, running.slots]) if running else np.empty(0)
            for candidates, running in zip(choices, before, strict=True)
        ]
        began_s = time.thread_time()
        draws = draw(graphs, starts, rng)
        spent = {"ms": 1e3 * (time.thread_time() - began_s) / len(chunk)}
        for restrictions, candidates, running, (drawn, chances) in zip(chunk, choices, before, draws, strict=True):
            links = slice(1, len(candidates.ends) + 1)
            raw = Selection.untuned(drawn[links], drawn[links.stop :].astype(np.int64))
            instance = compile_instance(restrictions, candidates)
            corrected = correct(instance, raw, chances[links], np.zeros_like(raw.chosen)).selection
            for stage, selection in (("raw", raw), ("corrected", corrected)):
                rows[stage].append(measure(restrictions.scene, candidates.solution(selection), running) | spent)
    return rows

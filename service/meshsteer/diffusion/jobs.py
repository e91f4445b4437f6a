"""One run of the reverse process: full diffusion from noise, or partial diffusion from the previous topology."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Floats, Singles
from meshsteer.diffusion import schedule
from meshsteer.diffusion.graph import MARGINAL, Graph

_TRUST = 0.98  # a previous topology stands in for the noise with this chance, so that nothing is ruled out


class Job(NamedTuple):
    """The variables are the graph's links and then its nodes' slots."""

    graph: Graph
    marginal: Singles  # [variables], what the noise draws from
    guidance: Singles  # [variables], added to the predicted logits
    start: Singles  # [variables]
    levels: Singles  # [steps, 3]: the signal level, the next one, and the sharpness
    noise: Singles  # [steps, variables], uniform; drawn here so that batching cannot change it


class Sample(NamedTuple):
    states: Singles  # [steps, variables], after each step
    chances: Singles  # [steps, variables], that each clean value is 1, as predicted at each step


@dataclass(frozen=True)
class Partial:
    """Where partial diffusion starts from."""

    previous: Floats  # [variables], 0 or 1, or NaN for the slot of a node that is new
    time: float  # in (0, 1], in proportion to the movement
    with_noise: bool  # the paper's standard reconfiguration; without, its minor one
    guidance: float  # in logits, toward the previous value


class Tilt(NamedTuple):
    """How sampling departs from the model's own distribution."""

    sharpness: float  # above 1, favours the likelier value of each variable
    link_lean: float  # logits for every link: a spare link is easier to correct than a missing one


UNTILTED, SERVING = Tilt(1.0, 0.0), Tilt(2.0, 1.0)


def make_job(
    graph: Graph,
    link_surplus: float,
    steps: int,
    rng: np.random.Generator,
    partial: Partial | None = None,
    tilt: Tilt = SERVING,
) -> Job:
    marginal = np.concatenate([graph.links[:, MARGINAL] * link_surplus, np.full(len(graph.nodes), 0.5)])
    levels = schedule.signal_level(np.linspace(partial.time if partial else 1.0, 0, steps + 1))
    noise = rng.random((steps + 1, len(marginal)), np.float32)
    start_chance, guidance = marginal, np.zeros_like(marginal)
    if partial:
        start_chance = np.where(np.isnan(partial.previous), marginal, partial.previous)
        # The paper's guide is the cross-entropy to the previous links, whose slope has this sign.
        guidance = partial.guidance * np.nan_to_num(2 * partial.previous - 1)
        if partial.with_noise:
            start_chance = schedule.noised_chance(start_chance, levels[0], marginal)
        else:
            marginal = schedule.noised_chance(start_chance, _TRUST, marginal)
    guidance[: len(graph.links)] += tilt.link_lean
    levels = np.stack([levels[:-1], levels[1:], np.full(steps, tilt.sharpness)], 1)
    parts = (marginal, guidance, noise[0] < start_chance, levels, noise[1:])
    return Job(graph, *(part.astype(np.float32) for part in parts))

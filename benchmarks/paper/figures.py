"""The paper's measures of one topology, which need not be valid."""

import numpy as np

from meshsteer.graphs import parts
from meshsteer.problem.capacity import estimate_capacity_mbps
from meshsteer.problem.evaluation import evaluate
from meshsteer.problem.solution import Solution
from meshsteer.radio.scene import Scene

Figures = dict[str, float]


def measure(scene: Scene, solution: Solution, previous: Solution | None = None) -> Figures:
    """A link that breaks parity or range counts as a link, as in the paper, but neither carries nor interferes."""
    ends, antennas, *_, slots = solution
    count = max(1, len(ends))
    opposed, in_range = slots[ends].sum(1) == 1, scene.in_range[tuple(ends.T)]
    usable = solution.only(opposed & in_range)
    rate_mbps = evaluate(scene.budget, usable).rate_mbps
    degree = np.bincount(ends.ravel(), minlength=scene.size)
    load = np.unique(np.stack([ends, antennas], -1).reshape(-1, 2), axis=0, return_counts=True)[1]
    figures = {
        "connected": not parts(scene.size, ends).any(),
        "working": not parts(scene.size, usable.ends[rate_mbps[:, 0] > 0]).any(),
        "isolated": np.mean(degree == 0),
        "saturated_nodes": np.mean(degree > 4),
        "parity": 1 - np.sum(~opposed) / count,
        "in_range": 1 - np.sum(~in_range) / count,
        "links": 2 * len(ends),
        "length_km": scene.distance_m[tuple(ends.T)].sum() / count / 1e3,
        "link_mbps": rate_mbps.sum() / count / 2,
        "saturated_antennas": np.sum(load > 1) / max(1, len(load)),
        "sum_rate_mbps": rate_mbps.sum(),
        "capacity_mbps": estimate_capacity_mbps(scene.island, usable.ends, rate_mbps),
    }
    if previous is not None:
        figures["continuity"] = np.isin(ends @ (scene.size, 1), previous.ends @ (scene.size, 1)).sum() / count
    return {name: float(value) for name, value in figures.items()}

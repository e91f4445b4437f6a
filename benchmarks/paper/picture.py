"""A figure of the denoising steps."""

from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from benchmarks.paper.sampling import FULL_STEPS
from meshsteer.diffusion.jobs import make_job
from meshsteer.diffusion.sampler import Sampler
from meshsteer.radio.scene import Scene
from meshsteer.training.examples import model_pairs, whole_graph

_SHOWN_STEPS = (1, 15, 25, 35, FULL_STEPS)


def draw_steps(sampler: Sampler, scene: Scene, path: Path) -> None:
    ends, antennas = model_pairs(scene, sampler.config)
    graph = whole_graph(scene, ends, antennas, sampler.config)
    (sample,) = sampler.sample([make_job(graph, sampler.config.link_surplus, FULL_STEPS, np.random.default_rng(0))])
    points, links = scene.points_m[:, :2], slice(1, len(ends) + 1)
    figure = Figure(figsize=(12, 5.2), layout="constrained")
    for column, step in zip(figure.subplots(2, len(_SHOWN_STEPS)).T, _SHOWN_STEPS, strict=True):
        column[0].set_title(f"step {step}")
        for axes, values in zip(column, (sample.states[step - 1], sample.chances[step - 1]), strict=True):
            axes.add_collection(LineCollection(points[ends], colors="#22303c", alpha=values[links], linewidths=1.6))
            axes.scatter(*points.T, c=values[links.stop :], cmap="coolwarm", vmin=0, vmax=1, edgecolors="k", zorder=2)
            axes.set(xticks=[], yticks=[], aspect="equal")
    figure.axes[0].set_ylabel("the noisy topology")
    figure.axes[len(_SHOWN_STEPS)].set_ylabel("what the model expects")
    figure.savefig(path, dpi=90)

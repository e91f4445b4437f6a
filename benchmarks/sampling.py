"""How fast a back end samples 16-node networks on a device: one alone, and many at once."""

from functools import partial
from typing import Literal

import numpy as np
import typer

from benchmarks.layouts import joined_scenes
from benchmarks.report import median_ms, print_table
from meshsteer.diffusion.jobs import make_job
from meshsteer.diffusion.loading import load_sampler
from meshsteer.training.examples import model_pairs, whole_graph


def main(
    backend: Literal["onnx", "torch"] = "onnx",
    device: Literal["auto", "cpu", "cuda"] = "auto",
    steps: int = 2,
    networks: int = 256,
) -> None:
    sampler, rng = load_sampler(backend, device), np.random.default_rng(0)
    graphs = [whole_graph(s, *model_pairs(s, sampler.config), sampler.config) for s in joined_scenes(16, networks, 0)]
    jobs = [make_job(graph, sampler.config.link_surplus, steps, rng) for graph in graphs]
    # Medians leave out the first run, when a CUDA graph is recorded.
    figures = {
        "One network, ms": f"{median_ms([partial(sampler.sample, [job]) for job in jobs]):.2f}",
        "Networks a second": f"{1e3 * networks / median_ms([partial(sampler.sample, jobs)] * 5):.0f}",
    }
    print_table([{"Back end": sampler.backend, "Device": sampler.device, "Steps": steps} | figures])


if __name__ == "__main__":
    typer.run(main)

"""Train every system, sample it on unseen layouts, and print the tables. Run it again to carry on."""

import json
import re
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import typer

from benchmarks.layouts import joined_scenes, solution_of
from benchmarks.paper import systems
from benchmarks.paper.figures import Figures, measure
from benchmarks.paper.omnidirectional import measure_omnidirectional
from benchmarks.paper.picture import draw_steps
from benchmarks.paper.sampling import FULL_STEPS, Decoding, Diffusing, sample_and_measure
from benchmarks.paper.tables import SERVED, SHIPPED, SHIPPED_UNTILTED, Results, all_tables
from meshsteer.diffusion.jobs import SERVING, UNTILTED
from meshsteer.diffusion.loading import load_sampler
from meshsteer.diffusion.sampler import Sampler
from meshsteer.diffusion.torch_backend import TorchBackend
from meshsteer.planning.options import Options
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Problem
from meshsteer.radio.scene import Scene
from meshsteer.simulation.layouts import RANGE_M, displaced
from meshsteer.training import fitting
from meshsteer.training.autoencoders import Autoencoder
from meshsteer.training.data import FixedPowerRadio, read_networks, search_label, write_networks
from meshsteer.training.recipes import Recipe

Stages = dict[str, list[Figures]]
_SEED = 2410
_RADIO = FixedPowerRadio(max_range_m=RANGE_M)  # the paper chooses no powers
_GUIDANCE = 1.0
_MOVES = ((0.3, "standard", 15), (0.1, "minor", 10))


def main(
    folder: Path = Path("runs/paper"),
    data: Path = Path("runs/data.jsonl"),
    networks: int = systems.NETWORKS,
    updates: int = systems.UPDATES,
    layouts: int = 1000,
) -> None:
    """LAYOUTS is the count at 16 nodes; three tenths as many have 32."""
    fitting.set_up_torch("cpu", threads=1)
    folder.mkdir(parents=True, exist_ok=True)
    for _ in write_networks(data, networks):
        pass
    counts = {16: layouts, 32: max(2, layouts * 3 // 10)}
    scenes = {size: joined_scenes(size, count, _SEED, radio=_RADIO) for size, count in counts.items()}
    results: Results = {}

    def keep(name: str, compute: Callable[[], Stages]) -> None:
        path = folder / f"{_slug(name)}-{networks}-{updates}-{layouts}.json"
        if not path.exists():
            print(name, file=sys.stderr)
            path.with_suffix(".part").write_text(json.dumps(compute()))
            path.with_suffix(".part").replace(path)
        results[name] = json.loads(path.read_text())

    for name, recipe in (systems.MODELS | systems.ABLATIONS).items():
        run_dir = folder / f"{_slug(name)}-{networks}-{updates}"
        recipe = recipe.model_copy(update={"updates": updates})
        fitting.train(recipe, read_networks(data)[:networks], run_dir, report=partial(print, name, file=sys.stderr))
        for size in scenes if name in systems.AT_32_NODES else [16]:
            keep(f"{name}, {size}", partial(_sample_run, recipe, run_dir, scenes[size]))

    sampler = load_sampler(device="cpu")
    labels = cache(lambda size: [search_label(scene, seed) for seed, scene in enumerate(scenes[size])])
    for size, some in scenes.items():
        keep(f"Omnidirectional, {size}", lambda some=some: {"raw": list(map(measure_omnidirectional, some))})
        keep(f"Teacher, {size}", lambda size=size: {"corrected": list(map(measure, scenes[size], labels(size)))})
        keep(f"Greedy, {size}", partial(_planned, Planner(None), Options(method="greedy"), some))
        keep(f"{SERVED}, {size}", partial(_planned, Planner(sampler), Options(), some))
        for name, tilt in ((SHIPPED, SERVING), (SHIPPED_UNTILTED, UNTILTED)):
            keep(f"{name}, {size}", partial(sample_and_measure, Diffusing(sampler, tilt), sampler.config, some))

    def reconfigure(amplitude: float, draw: Diffusing) -> Stages:
        rng = np.random.default_rng(_SEED)
        moved = [Scene(displaced(rng, scene.nodes, amplitude), scene.radio) for scene in scenes[16]]
        pairs = [(scene, before) for scene, before in zip(moved, labels(16), strict=True) if not scene.island.any()]
        return sample_and_measure(draw, sampler.config, *zip(*pairs, strict=True))

    for amplitude, mode, steps in _MOVES:
        keep(
            f"Move {amplitude}, full, {FULL_STEPS} steps", partial(reconfigure, amplitude, Diffusing(sampler, SERVING))
        )
        for label, guidance in (("unguided", 0.0), ("guided", _GUIDANCE)):
            draw = Diffusing(sampler, SERVING, steps, (mode == "standard", guidance))
            keep(f"Move {amplitude}, {mode}, {steps} steps, {label}", partial(reconfigure, amplitude, draw))

    draw_steps(sampler, scenes[16][0], folder / "denoising.png")
    print("\n\n".join(all_tables(results)))


def _sample_run(recipe: Recipe, run_dir: Path, scenes: list[Scene]) -> Stages:
    _, model, _ = fitting.load_run(run_dir)
    draw = Decoding(model) if isinstance(model, Autoencoder) else Diffusing(Sampler(TorchBackend(model), recipe.model))
    return sample_and_measure(draw, recipe.model, scenes)


def _planned(planner: Planner, options: Options, scenes: list[Scene]) -> Stages:
    plans = [planner.plan(Problem(scene.radio, scene.nodes, options)).plan for scene in scenes]
    return {"corrected": [measure(scene, solution_of(scene, plan)) for scene, plan in zip(scenes, plans, strict=True)]}


def _slug(name: str) -> str:
    return re.sub(r"\W+", "-", name.lower())


if __name__ == "__main__":
    typer.run(main)

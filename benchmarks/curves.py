"""Capacity against time, with the trained model, with none, and with an untrained one. Runs in this process."""

import time
from pathlib import Path

import numpy as np
import typer
from matplotlib.figure import Figure

from benchmarks.layouts import joined_scenes
from benchmarks.report import print_table
from meshsteer.diffusion.config import MANIFEST_FILE
from meshsteer.diffusion.loading import load_sampler
from meshsteer.planning.options import Method, Options
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Problem
from meshsteer.radio.scene import Scene

BUDGETS_MS = {32: (7.5, 15, 30, 60, 120), 64: (25, 50, 100, 200, 400)}
LAYOUTS = {32: 200, 64: 60}


def untrained_model(folder: Path) -> Path:
    if not (folder / MANIFEST_FILE).exists():
        from meshsteer.training.export import export_model
        from meshsteer.training.fitting import build_model
        from meshsteer.training.recipes import SHIPPED

        export_model(build_model(SHIPPED), {"update": 0}, folder)
    return folder


def run(planner: Planner, options: Options, scene: Scene) -> tuple[float, float, float]:
    began_s = time.perf_counter()
    plan = planner.plan(Problem(scene.radio, scene.nodes, options)).plan
    return 1e3 * (time.perf_counter() - began_s), plan.estimated_capacity_mbps, plan.sum_rate_mbps


def main(folder: Path = Path("runs/curves"), seed: int = 8238) -> None:
    trained, untrained = (Planner(load_sampler(model_dir=path)) for path in (None, untrained_model(folder)))
    trained.warm_up()
    systems: dict[str, tuple[Planner, Method]] = {
        "diffusion": (trained, "diffusion"),
        "search": (trained, "search"),
        "untrained": (untrained, "diffusion"),
    }
    figure, rows = Figure(figsize=(10, 4), layout="constrained"), []
    for axes, (size, budgets_ms) in zip(figure.subplots(1, 2), BUDGETS_MS.items(), strict=True):
        scenes = joined_scenes(size, LAYOUTS[size], seed)
        greedy = np.array([run(trained, Options(method="greedy"), scene) for scene in scenes])
        scenes, greedy = [s for s, row in zip(scenes, greedy, strict=True) if row[1]], greedy[greedy[:, 1] > 0]
        # [layouts, budgets, systems, figures], taken in turn so that a slow minute slows them all alike
        results = np.array(
            [
                [
                    [run(p, Options(method=m, time_budget_ms=ms), scene) for p, m in systems.values()]
                    for ms in budgets_ms
                ]
                for scene in scenes
            ]
        )
        capacity = results[..., 1] / greedy[:, 1].mean()
        for index, name in enumerate(systems):
            axes.plot(np.median(results[:, :, index, 0], 0), capacity[:, :, index].mean(0), "o-", label=name)
        axes.plot(np.median(greedy[:, 0]), 1, "ks", label="greedy")
        axes.set(title=f"{size} nodes", xscale="log", xlabel="measured ms", ylabel="capacity over greedy's")
        axes.grid(alpha=0.3, which="both")
        for step, budget_ms in enumerate(budgets_ms):
            row = {"Nodes": size, "Budget ms": f"{budget_ms:g}"}
            for index, name in enumerate(systems):
                sum_rate = results[:, step, index, 2].mean() / greedy[:, 2].mean()
                row[name] = f"{capacity[:, step, index].mean():.3f} ({sum_rate:.2f})"
            lead = capacity[:, step, 0] - capacity[:, step + 1, 1] if budget_ms < budgets_ms[-1] else None
            text = "" if lead is None else f"{lead.mean():+.3f} ±{lead.std(ddof=1) / len(lead) ** 0.5:.3f}"
            rows.append(row | {"diffusion less search at twice the budget": text})
    figure.axes[0].legend()
    figure.savefig(folder / "curves.png", dpi=100)
    print_table(rows)


if __name__ == "__main__":
    typer.run(main)

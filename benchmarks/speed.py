"""The paper's configuration in eager Torch, beside each of our interfaces, in one run."""

import json
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import grpc
import httpx
import numpy as np
import torch
import typer

from benchmarks.layouts import joined_scenes, plan_request
from benchmarks.paper.sampling import FULL_STEPS
from benchmarks.report import median_ms, print_table
from benchmarks.soak import scratch
from meshsteer.api.protos import to_proto
from meshsteer.diffusion.jobs import make_job
from meshsteer.diffusion.loading import load_sampler
from meshsteer.diffusion.net.denoiser import Denoiser
from meshsteer.diffusion.sampler import Sampler
from meshsteer.diffusion.torch_backend import TorchBackend
from meshsteer.planning.options import Options
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Previous, Problem
from meshsteer.radio.scene import Scene
from meshsteer.simulation.layouts import displaced
from meshsteer.training.examples import model_pairs, whole_graph
from meshsteer.training.recipes import PAPER
from meshsteer.v1 import meshsteer_pb2, meshsteer_pb2_grpc
from tests.support.services import MESHSTEER, served

LAYOUTS = {16: 40, 32: 20, 256: 3}
PAPERS_LARGEST = 32


def paper_ms(scenes: list[Scene]) -> float:
    """Sampling alone, on whichever of one or two threads is quicker. Its time does not depend on its weights."""
    sampler, rng, times_ms = Sampler(TorchBackend(Denoiser(PAPER.model)), PAPER.model), np.random.default_rng(0), []
    graphs = [whole_graph(scene, *model_pairs(scene, PAPER.model), PAPER.model) for scene in scenes[:3]]
    for threads in (1, 2):
        torch.set_num_threads(threads)
        jobs = [make_job(graph, PAPER.model.link_surplus, FULL_STEPS, rng) for graph in graphs]
        times_ms.append(median_ms([partial(sampler.sample, [job]) for job in jobs]))
    return min(times_ms)


def updates(planner: Planner, scene: Scene, options: Options) -> tuple[Problem, Problem]:
    """After every node has made a small move, and after one has left."""
    previous = Previous(scene.nodes, planner.plan(Problem(scene.radio, scene.nodes, options)).plan)
    moved = displaced(np.random.default_rng(0), scene.nodes, 0.01 * min(1, 32 / scene.size) ** 0.5)
    return Problem(scene.radio, moved, options, previous=previous), Problem(
        scene.radio, scene.nodes[1:], options, previous=previous
    )


def rows(folder: Path, url: str, grpc_target: str, seed: int) -> Iterator[dict[str, object]]:
    planner, http = Planner(load_sampler()), httpx.Client(base_url=url, timeout=60)
    planner.warm_up()
    stub = meshsteer_pb2_grpc.ControllerStub(grpc.insecure_channel(grpc_target))
    for size, count in LAYOUTS.items():
        scenes = joined_scenes(size, count, seed)
        reference_ms = paper_ms(scenes) if size <= PAPERS_LARGEST else None
        for effort in ("fast", "balanced"):
            options = Options(effort=effort)
            requests = [plan_request(scene.nodes, options) for scene in scenes]
            bodies = [request.model_dump(mode="json", exclude_defaults=True) for request in requests]
            (folder / "nodes.json").write_text(json.dumps(bodies[0]))
            command = partial(
                subprocess.run, [MESHSTEER, "plan", folder / "nodes.json"], check=True, capture_output=True
            )
            calls = {
                "Python": [partial(planner.plan, Problem(s.radio, s.nodes, options)) for s in scenes],
                "REST": [lambda body=body: http.post("/v1/plan", json=body).raise_for_status() for body in bodies],
                "gRPC": [partial(stub.Plan, to_proto(request, meshsteer_pb2.PlanRequest)) for request in requests],
                "Command line": [command] * 3,
            }
            row: dict[str, object] = {
                "Nodes": size,
                "Effort": f"`{effort}`",
                "Paper": f"{reference_ms:.0f}" if reference_ms else "",
            }
            times_ms = {name: median_ms(some) for name, some in calls.items()}
            for name, ms in times_ms.items():
                row[name] = f"{ms:.1f}" + (f" ({reference_ms / ms:.3g}x)" if reference_ms else "")
            problems = zip(*(updates(planner, scene, options) for scene in scenes), strict=True)
            for name, some in zip(("All move", "One leaves"), problems, strict=True):
                searched = [problem for problem in some if "search" in planner.plan(problem).stage_seconds]
                share = median_ms([partial(planner.plan, problem) for problem in searched]) / times_ms["Python"]
                row[name] = f"{share:.2f}"
            yield row


def main(seed: int = 8238) -> None:
    with scratch(None) as place, served(**place) as server:
        print_table(rows(place["data_dir"].parent, server.url, server.grpc_target, seed))


if __name__ == "__main__":
    typer.run(main)

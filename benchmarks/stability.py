"""How well links stay put, and at what cost in capacity, against fresh plans by greedy and tuned greedy."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import typer

from benchmarks.baselines import GREEDY, tuned
from benchmarks.layouts import DEFAULT_RADIO
from benchmarks.report import print_table, ratio
from benchmarks.scoring import delivered, is_connected, ratio_over
from benchmarks.soak import scratch
from meshsteer.client import Client
from meshsteer.control.config import NetworkSettings
from meshsteer.diffusion.loading import load_sampler
from meshsteer.files.traces import read_trace
from meshsteer.planning.options import Options
from meshsteer.planning.plan import Plan
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Previous, Problem
from meshsteer.radio.nodes import Node
from meshsteer.radio.settings import Radio
from meshsteer.simulation import driver
from meshsteer.simulation.fleets import Swarm
from meshsteer.simulation.layouts import RANGE_M, displaced, random_layout
from tests.support.services import served

app = typer.Typer(help=__doc__, add_completion=False)
Steps = list[tuple[Plan, Plan]]  # each plan with the one before it


def follow(planner: Planner, frames: Iterable[Sequence[Node]], options: Options, radio: Radio = DEFAULT_RADIO) -> Steps:
    plans, previous = [], None
    for nodes in frames:
        plans.append(planner.plan(Problem(radio, nodes, options, previous=previous)).plan)
        previous = Previous(nodes, plans[-1])
    return list(pairwise(plans))


def walk(seed: int, amplitude: float, steps: int) -> list[list[Node]]:
    rng = np.random.default_rng([8238, seed])
    frames = [random_layout(rng, 16)]
    for _ in range(steps):
        frames.append(displaced(rng, frames[-1], amplitude))
    return frames


def compare(ours: Steps, greedy: Steps, frames: Sequence[Sequence[Node]], radio: Radio) -> dict[str, object]:
    """`frames` are the nodes after each step."""

    def means(steps: Steps) -> np.ndarray:
        rows = []
        for before, plan in steps:
            old, new = ({link.key: link.channel for link in each.links} for each in (before, plan))
            flips = len(set(before.nodes) - set(plan.nodes)) - len(
                {n.id for n in before.nodes} - {n.id for n in plan.nodes}
            )
            kept = len(old.keys() & new.keys())
            retunes = kept - len(old.items() & new.items())
            changes = 1 - kept / max(1, len(old)), flips / len(plan.nodes), retunes / max(1, kept)
            shares = kept / max(1, len(new)), *changes, is_connected(plan)
            rows.append([*(100 * share for share in shares), len(plan.risks.bridges)])
        return np.mean(rows, 0)

    names = ("Continuity %", "Dropped %", "Slot flips %", "Retunes %", "Connected %", "Bridges")
    row = {name: f"{a:.1f} ({b:.1f})" for name, a, b in zip(names, means(ours), means(greedy), strict=True)}
    plans, baselines = ([plan for _, plan in steps] for steps in (ours, greedy))
    rivals = [tuned(plan, nodes, radio) for plan, nodes in zip(baselines, frames, strict=True)]
    return row | {
        "Capacity over tuned greedy": ratio_over(plans, rivals),
        "Capacity over greedy": ratio_over(plans, baselines),
    }


@app.command()
def moves(layouts: int = 150) -> None:
    """One of the paper's moves, at each size of move and setting of stability, and with three channels."""

    def rows() -> Iterator[dict[str, object]]:
        cases = [(0.01, 0.5, 1), (0.01, 0.5, 3), (0.3, 0.5, 1), *((0.1, value, 1) for value in (0, 0.25, 0.5, 0.75, 1))]
        for amplitude, stability, channels in cases:
            radio = Radio(max_range_m=RANGE_M, channels=channels)
            walks = [walk(seed, amplitude, 1) for seed in range(layouts)]
            sides = (
                [follow(planner, w, options, radio)[0] for w in walks]
                for options in (Options(stability=stability), GREEDY)
            )
            figures = compare(*sides, [frames[1] for frames in walks], radio)
            yield {"Move": amplitude, "`stability`": stability, "`channels`": channels} | figures

    planner = Planner(load_sampler())
    print_table(rows())


@app.command()
def decay(walks: int = 24, steps: int = 200) -> None:
    """Capacity late in a long walk of small moves, over that of full plans."""
    planner, pairs = Planner(load_sampler()), []
    for seed in range(walks):
        frames = walk(seed, 0.01, steps)
        updates, late = follow(planner, frames, Options()), range(steps, steps // 2, -20)
        fresh = [planner.plan(Problem(DEFAULT_RADIO, frames[step])).plan for step in late]
        pairs.append([sum(map(delivered, plans)) for plans in ([updates[step - 1][1] for step in late], fresh)])
    print(ratio(*np.transpose(pairs)))


@app.command()
def trace(file: Path | None = None, range_m: float = RANGE_M, steps: int = 300) -> None:
    """A recording, or else a simulated swarm of 100, through the service on its own clock."""
    if file:
        frames = list(read_trace(file))[:steps]
    else:
        frames = [frame for frame, _ in zip(driver.fleet_frames(Swarm(100, range_m), 2, 0), range(steps), strict=False)]
    radio = Radio(max_range_m=range_m)
    with scratch(None) as place, served(**place) as server, Client(server.url) as client:
        client.put_network("trace", NetworkSettings(radio=radio, clock="reports"))
        plans = []
        for plan in driver.replay(client, "trace", frames, remove_absent=True):
            if plans and plans[-1].time == plan.time:
                continue  # made when a node left, between two of the recording's steps
            plans.append(plan)
    positions = [plan.positions for plan in plans]
    figures = compare(list(pairwise(plans)), follow(Planner(None), positions, GREEDY, radio), positions[1:], radio)
    print_table([{"Trace": file.name if file else "swarm"} | figures])


if __name__ == "__main__":
    app()

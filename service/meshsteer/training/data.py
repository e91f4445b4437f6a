"""Training data: random layouts, each with the topology that a long search finds for it at fixed powers."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from pydantic import Field

from meshsteer.fields import Message, Number
from meshsteer.planning.compiling import free_instance
from meshsteer.problem.solution import Solution
from meshsteer.radio.nodes import Node
from meshsteer.radio.scene import Scene
from meshsteer.radio.settings import Radio
from meshsteer.simulation.layouts import RANGE_M, SHAPES, nodes_at, random_layout
from meshsteer.solver.budget import Budget
from meshsteer.solver.params import SolveParams
from meshsteer.solver.solve import solve

MOVES_A_NODE = 2500
_LINE_START = b'{"seed":'


class FixedPowerRadio(Radio):
    """What labels are made for, since they hold no powers and the model's features assume no trim.

    A line of data leaves out what has its default here.
    """

    power_trim_db: Number = Field(0.0, ge=0, le=0)
    fade_margin_db: Number = Field(0.0, ge=0, le=0)


class LabelledNetwork(Message):
    """One line of a data file. Links and slots index the nodes in the order of their ids."""

    seed: int
    radio: FixedPowerRadio
    nodes: list[Node]
    links: list[tuple[int, int]]
    slots: list[int]


def draw_network(seed: int) -> tuple[list[Node], FixedPowerRadio]:
    """Mixed sizes, shapes, ranges, beams and heights, with most weight on the paper's setting."""
    rng = np.random.default_rng([seed, 0x7EAC])
    sizes = (16, 32, int(rng.integers(6, 33)), int(rng.integers(33, 65)))
    count = int(rng.choice(sizes, p=(0.3, 0.3, 0.28, 0.12)))
    nodes = random_layout(rng, count, SHAPES[rng.choice(3, p=(0.76, 0.18, 0.06))])
    if rng.random() < 0.7:
        return nodes, FixedPowerRadio(max_range_m=RANGE_M)
    if rng.random() < 0.3:
        points_m = np.array([(node.x_m, node.y_m, rng.uniform(0, 600)) for node in nodes])
        nodes = nodes_at(points_m, np.array([node.heading_deg for node in nodes]))
    range_m = RANGE_M * float(np.exp(rng.uniform(-0.4, 1.8)))
    return nodes, FixedPowerRadio(max_range_m=range_m, beamwidth_deg=float(rng.choice([15, 30, 45, 60, 60, 60, 90])))


def search_label(scene: Scene, seed: int, moves_a_node: int = MOVES_A_NODE) -> Solution:
    """The planner's search, run for longer than a request could wait."""
    instance = free_instance(scene)
    # Small networks are all but solved sooner.
    budget = Budget(moves_a_node * scene.size * min(1, scene.size / 32))
    return instance.candidates.solution(solve(instance, None, budget, seed, SolveParams()).selection)


def read_networks(path: Path) -> list[LabelledNetwork]:
    """A last line with no end was cut off by a stop, and is left out."""
    networks, lines = [], path.read_bytes().split(b"\n")
    if _LINE_START.startswith(lines[-1][: len(_LINE_START)]):
        lines.pop()
    for number, line in enumerate(lines, 1):
        try:
            networks.append(LabelledNetwork.model_validate_json(line))
        except ValueError as error:
            raise ValueError(f"line {number} of {path} is not training data: {error}") from error
    return networks


def write_networks(path: Path, count: int, workers: int = 1, moves_a_node: int = MOVES_A_NODE) -> Iterator[int]:
    """Bring the file up to this many networks, yielding how many it has as it grows."""

    def labelled(seed: int) -> LabelledNetwork:
        nodes, radio = draw_network(seed)
        ends, *_, slots = search_label(Scene(nodes, radio), seed, moves_a_node)
        return LabelledNetwork(seed=seed, radio=radio, nodes=nodes, links=ends.tolist(), slots=slots.tolist())

    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file, ThreadPoolExecutor(workers) as pool:
        done = len(read_networks(path))
        file.truncate(path.read_bytes().rfind(b"\n") + 1)
        for made in pool.map(labelled, range(done, count)):
            file.write(made.model_dump_json(exclude_defaults=True).encode() + b"\n")
            file.flush()
            yield made.seed + 1

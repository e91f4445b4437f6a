"""Layouts to measure on. Training draws from other seeds."""

from collections.abc import Sequence

import numpy as np

from meshsteer.control.reports import NodeReport
from meshsteer.control.requests import PlanRequest
from meshsteer.planning.history import recall_plan
from meshsteer.planning.options import Options
from meshsteer.planning.plan import Plan
from meshsteer.planning.problem import Previous
from meshsteer.problem.solution import Solution
from meshsteer.radio.nodes import Node
from meshsteer.radio.scene import Scene
from meshsteer.radio.settings import Radio
from meshsteer.simulation.layouts import RANGE_M, Shape, random_layout

DEFAULT_RADIO = Radio(max_range_m=RANGE_M)


def joined_scenes(
    size: int, count: int, seed: int, shape: Shape = "uniform", radio: Radio = DEFAULT_RADIO
) -> list[Scene]:
    """Layouts of one island each."""
    rng, scenes = np.random.default_rng([seed, size]), []
    while len(scenes) < count:
        scene = Scene(random_layout(rng, size, shape), radio)
        if not scene.island.any():
            scenes.append(scene)
    return scenes


def plan_request(nodes: Sequence[Node], options: Options, radio: Radio = DEFAULT_RADIO) -> PlanRequest:
    return PlanRequest(radio=radio, nodes=[NodeReport(**vars(node)) for node in nodes], options=options)


def solution_of(scene: Scene, plan: Plan) -> Solution:
    return recall_plan(scene, Previous(scene.nodes, plan)).running

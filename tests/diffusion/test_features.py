"""The model's graph works out interference for itself, and must agree with the planner."""

import numpy as np
import pytest
import torch

from meshsteer.diffusion.config import ModelConfig
from meshsteer.diffusion.graph import SNR, Graph
from meshsteer.diffusion.net.features import _heard
from meshsteer.diffusion.net.wiring import Wiring
from meshsteer.planning.compiling import free_instance
from meshsteer.problem.evaluation import evaluate
from meshsteer.radio.scene import Scene
from meshsteer.solver.greedy import plan_greedily
from meshsteer.training.examples import model_pairs, whole_graph
from tests.planned import RADIO, layout


@pytest.mark.parametrize(("seed", "count", "shape"), [(0, 16, "uniform"), (1, 32, "uniform"), (2, 24, "convoy")])
def test_the_interference_feature_agrees_with_the_evaluation(seed, count, shape):
    scene, config = Scene(layout(seed, count, shape), RADIO), ModelConfig()
    instance = free_instance(scene)
    solution = instance.candidates.solution(plan_greedily(instance))
    solution = solution.only(solution.antenna_load().max(1) == 1)  # the model knows nothing of taking turns
    arrays = whole_graph(scene, *model_pairs(scene, config), config)
    graph, rows = Graph(*(torch.from_numpy(array[None]) for array in arrays)), arrays.link_between[*solution.ends.T]
    belief = torch.zeros(1, len(arrays.links), 1)
    belief[0, rows] = 1
    spin = torch.from_numpy(2 * solution.slots - 1).float()[None, :, None]
    heard = _heard(graph, Wiring(graph), belief, spin)[0, rows].numpy()
    sinr = arrays.links[rows, SNR, None] / (1 + heard[..., 0] + heard[..., 2])
    for link, side in np.ndindex(solution.ends.shape):
        # The feature leaves out what a link's own sender sends to its other peers.
        counted = (solution.ends != solution.ends[link, side]).all(1) | (np.arange(len(rows)) == link)
        expected = evaluate(scene.budget, solution.only(counted)).sinr[counted[:link].sum(), side]
        assert sinr[link, 1 - side] == pytest.approx(expected, rel=1e-3)

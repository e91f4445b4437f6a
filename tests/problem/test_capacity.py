"""The estimates of capacity, against a linear program."""

import numpy as np
import pytest

from benchmarks.flow import concurrent_flow_mbps
from benchmarks.scoring import delivered
from meshsteer.planning.compiling import free_instance
from meshsteer.problem.capacity import estimate_gateway_traffic_mbps
from meshsteer.problem.evaluation import evaluate
from meshsteer.radio.scene import Scene
from meshsteer.solver.greedy import plan_greedily
from tests.planned import FIXED_POWERS, RADIO, layout, plan


@pytest.mark.parametrize("radio", [RADIO, FIXED_POWERS], ids=["trimmed", "fixed"])
def test_the_tightest_cut_is_close_above_the_true_capacity(radio):
    plans = [plan(layout(seed, 24), radio=radio) for seed in range(10)]
    ratios = [made.estimated_capacity_mbps / delivered(made) for made in plans]
    assert min(ratios) > 0.9999
    assert np.mean(ratios) < 1.03


@pytest.mark.parametrize("gateway_count", [1, 2, 5])
def test_gateway_traffic_is_close_above_the_true_figure(gateway_count):
    ratios = []
    for seed in range(12):
        size = 10 + 2 * seed
        scene = Scene(layout(seed, size), RADIO)
        instance = free_instance(scene)
        solution = instance.candidates.solution(plan_greedily(instance))
        rate_mbps = evaluate(scene.budget, solution).rate_mbps
        is_gateway = np.random.default_rng(seed).permutation(size) < gateway_count
        if rate_mbps.all() and not scene.island.any():
            true_mbps = concurrent_flow_mbps(size, solution.ends, rate_mbps, 1.0 * (is_gateway[:, None] ^ is_gateway))
            ratios.append(estimate_gateway_traffic_mbps(scene.island, solution.ends, rate_mbps, is_gateway) / true_mbps)
    assert len(ratios) > 5
    assert min(ratios) > 0.9999
    assert np.mean(ratios) < 1.03


@pytest.mark.parametrize(
    ("gateways", "last_mbps", "expected_mbps"),
    [([0], 5, 40), ([3], 5, 10), ([0, 3], 5, 50), ([], 5, 0), ([0, 1, 2, 5], 5, 0), ([0, 3], 0, 40)],
)
def test_gateway_traffic_adds_up_over_the_islands_that_have_any(gateways, last_mbps, expected_mbps):
    island, ends = np.array([0, 0, 0, 3, 3, 5]), np.array([(0, 1), (1, 2), (3, 4)])
    rate_mbps = np.array([(20.0, 30.0), (50.0, 50.0), (last_mbps, last_mbps)])
    is_gateway = np.isin(np.arange(6), gateways)
    assert estimate_gateway_traffic_mbps(island, ends, rate_mbps, is_gateway) == pytest.approx(expected_mbps)

"""The estimate of gateway traffic, against a linear program."""

import numpy as np
import pytest

from benchmarks.flow import concurrent_flow_mbps
from meshsteer.planning.candidates import find_candidates
from meshsteer.planning.capacity import estimate_gateway_traffic_mbps
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.greedy import plan_greedily
from meshsteer.planning.restrictions import Restrictions
from meshsteer.radio.budget import signals
from meshsteer.radio.scene import Scene
from tests.planned import RADIO, layout


@pytest.mark.parametrize("gateway_count", [1, 2, 5])
def test_gateway_traffic_is_close_above_the_true_figure(gateway_count):
    ratios = []
    for seed in range(12):
        size = 10 + 2 * seed
        restrictions = Restrictions(Scene(layout(seed, size), RADIO), Constraints())
        candidates, scene = find_candidates(restrictions), restrictions.scene
        topology = candidates.topology(plan_greedily(restrictions, candidates))
        rate_mbps = signals(scene.channel, topology).rate_mbps
        is_gateway = np.random.default_rng(seed).permutation(size) < gateway_count
        if rate_mbps.all() and not scene.island.any():
            true_mbps = concurrent_flow_mbps(size, topology.ends, rate_mbps, 1.0 * (is_gateway[:, None] ^ is_gateway))
            ratios.append(estimate_gateway_traffic_mbps(scene.island, topology.ends, rate_mbps, is_gateway) / true_mbps)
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

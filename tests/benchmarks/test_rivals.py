"""The figures that plans are measured against."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import norm

from benchmarks import optimum
from benchmarks.baselines import greedy_plan, tuned
from benchmarks.flow import concurrent_flow_mbps
from benchmarks.layouts import joined_scenes
from benchmarks.scoring import connected_in_fades, delivered
from meshsteer.planning.compiling import free_instance
from meshsteer.problem.evaluation import evaluate
from meshsteer.problem.solution import Solution
from meshsteer.radio.nodes import Node
from meshsteer.radio.settings import Radio
from tests.planned import RADIO, judge, layout, links_of


def test_tuned_greedy_keeps_greedys_links_and_gains_by_powers_and_by_channels():
    totals_mbps = np.zeros(3)
    for seed in range(4):
        nodes = layout(seed)
        plans = [greedy_plan(nodes, RADIO)]
        for radio in (RADIO, Radio(max_range_m=2000, channels=3)):
            plans.append(tuned(plans[0], nodes, radio))
            judge(nodes, radio, plans[-1])
            assert (links_of(plans[-1]), plans[-1].nodes) == (links_of(plans[0]), plans[0].nodes)
        totals_mbps += [*map(delivered, plans)]
    assert (totals_mbps[1:] > 1.1 * totals_mbps[:-1]).all()


def test_a_chain_survives_fades_if_each_of_its_links_does():
    made = greedy_plan([Node(id=name, x_m=2000 * i, y_m=0) for i, name in enumerate("abc")], RADIO)
    expected = np.prod([norm.cdf((min(k.a.tx_sinr_db, k.b.tx_sinr_db) - 9) / 2) for k in made.links])
    chances = [connected_in_fades(made, 9, np.random.default_rng(seed)) for seed in range(20)]
    assert np.mean(chances) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("shape", ["uniform", "convoy"])
def test_the_exhaustive_search_agrees_with_a_linear_program_for_every_topology(shape):
    for scene in joined_scenes(4, 3, 0, shape, optimum.RADIO):
        candidates, capacities_mbps = free_instance(scene).candidates, []
        for slots in map(np.array, product((0, 1), repeat=4)):
            links = Solution.untuned(candidates.ends, candidates.antennas, slots)
            links = links.only(slots[links.ends].sum(1) == 1)
            for chosen in optimum.subsets(len(links.ends)):
                if chosen.sum() >= 3:
                    heard = evaluate(scene.budget, links.only(chosen))
                    capacities_mbps.append(concurrent_flow_mbps(4, links.ends[chosen], heard.rate_mbps))
                    (bound_mbps,) = optimum.cut_bounds_mbps(scene.budget, links, chosen[None])
                    assert bound_mbps == pytest.approx(capacities_mbps[-1] * heard.works.all(), rel=1e-3)
        assert optimum.optimum_mbps(scene) == pytest.approx(max(capacities_mbps), rel=1e-3)

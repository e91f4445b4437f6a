import logging
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from meshsteer.diffusion.sampler import Sampler
from meshsteer.planning.options import Options
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Problem
from meshsteer.radio.settings import Radio
from meshsteer.simulation.layouts import SHAPES, nodes_at
from tests.planned import FAST, RADIO, judge, layout, links_of, plan, planner

METHODS = ("diffusion", "search", "greedy")
DEGENERATE = {
    "none": ([], 0),
    "one": ([(0, 0, 0)], 1),
    "two": ([(0, 0, 0), (900, 0, 0)], 1),
    "three": ([(0, 0, 0), (900, 0, 0), (0, 900, 0)], 1),
    "a line": ([(300 * i, 0, 0) for i in range(9)], 1),
    "a line at full range": ([(2000 * i, 0, 0) for i in range(5)], 1),
    "one point": ([(5, 5, 5)] * 12, 1),
    "a crowd at one point": ([(5, 5, 5)] * 150, 1),
    "a tower": ([(0, 0, 100 * i) for i in range(6)], 1),
    "a lattice": ([(500 * (i % 5), 500 * (i // 5), 0) for i in range(25)], 1),
    "one out of range": ([(0, 0, 0), (900, 0, 0), (9000, 0, 0)], 2),
    "all out of range": ([(3000 * i, 0, 0) for i in range(4)], 4),
    "pairs": ([(9000 * (i // 2), 100 * (i % 2), 0) for i in range(8)], 4),
    "two crowds": ([(i % 4 + 1900 * (i // 16), i // 4 % 4, 0) for i in range(32)], 1),
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_layouts(name, method):
    points, island_count = DEGENERATE[name]
    nodes = nodes_at(np.array(points, float).reshape(-1, 3), np.zeros(len(points)))
    options = Options(method=method, effort="fast")
    made = plan(nodes, options)
    assert (len(made.islands), made.splits, made.method) == (island_count, [], method)
    assert links_of(plan(nodes, options, after=(nodes, made))) == links_of(made)


@pytest.mark.parametrize("seed", range(40))
def test_any_radio_on_any_layout(seed):
    rng = np.random.default_rng(seed)
    radio = Radio(
        max_range_m=rng.choice([1, 300, 2000, 2000, 1e4, 1e7]),
        snr_at_max_range_db=rng.choice([-30, 10, 10, 100]),
        max_snr_db=rng.choice([-30, 25, 25, 100]),
        min_sinr_db=rng.choice([-30, 0, 0, 12, 100]),
        beamwidth_deg=rng.choice([0.1, 15, 60, 360]),
        sidelobe_attenuation_db=rng.choice([0, 30, 100]),
        bandwidth_mhz=rng.choice([0.001, 10, 1e5]),
        power_trim_db=rng.choice([0, 3, 20, 100]),
        fade_margin_db=rng.choice([0, 3, 50]),
        channels=int(rng.choice([1, 2, 8])),
    )
    made = plan(layout(seed, rng.integers(2, 30), rng.choice(SHAPES)), radio=radio)
    assert (made.method, made.splits) == ("diffusion", [])


def test_a_large_network_is_planned_in_pieces_and_joined():
    made = plan(layout(0, 300))
    assert (made.method, made.risks.weak_links, made.splits) == ("diffusion", [], [])


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_nodes_changes_nothing(method):
    nodes, options = layout(3), Options(method=method)
    assert plan(nodes[::-1], options) == plan(nodes[5:] + nodes[:5], options)


def test_the_seed_alone_decides_even_across_threads():
    nodes = layout(4, 32)
    with ThreadPoolExecutor(3) as pool:
        plans = list(pool.map(lambda seed: plan(nodes, Options(effort="fast", seed=seed)), [0, 1, 0, 1, 0]))
    assert plans[0] == plans[2] == plans[4] != plans[1] == plans[3]


def test_plans_deliver_far_more_than_greedy():
    ours, greedy = (
        np.mean(
            [(p.estimated_capacity_mbps, p.sum_rate_mbps) for p in (plan(layout(s), options) for s in range(30))], 0
        )
        for options in (Options(), Options(method="greedy"))
    )
    assert (ours / greedy > (1.6, 0.88)).all()


@pytest.mark.parametrize("count", [16, 220])
def test_a_time_budget_gives_a_valid_plan_however_short(count):
    for budget_ms in (0.001, 30):
        assert plan(layout(1, count), Options(time_budget_ms=budget_ms)).method == "diffusion"


class Altered:
    """The real back end, with its answers changed."""

    name, device = "altered", "cpu"

    def __init__(self, alter):
        self.alter = alter

    def run(self, batch):
        return self.alter(planner().sampler.engine.run(batch))


def planner_with(alter):
    return Planner(Sampler(Altered(alter), planner().sampler.config))


def test_the_model_shapes_the_plan():
    contrary = planner_with(lambda sample: sample._replace(states=1 - sample.states, chances=1 - sample.chances))
    layouts = [layout(seed, 32) for seed in range(8)]
    misled = [contrary.plan(Problem(RADIO, nodes, FAST)).plan for nodes in layouts]
    for nodes, made in zip(layouts, misled, strict=True):
        judge(nodes, RADIO, made)
    capacities = [sum(p.estimated_capacity_mbps for p in plans) for plans in (map(plan, layouts), misled)]
    assert capacities[0] > 1.05 * capacities[1]


@pytest.mark.parametrize("alter", [lambda _: 1 / 0, lambda sample: sample._replace(chances=sample.chances * np.nan)])
def test_a_failing_model_falls_back_to_search_and_says_so(alter, caplog):
    with caplog.at_level(logging.ERROR):
        made = planner_with(alter).plan(Problem(RADIO, layout(0), FAST)).plan
    judge(layout(0), RADIO, made)
    assert made.method == "search"
    assert "model failed" in made.fallback_reason
    assert "model failed" in caplog.text


def test_a_plan_names_its_weak_points():
    made = plan(nodes_at(np.array([(0, 0), (-1100, 1500), (1100, 1500)]), np.zeros(3)))
    assert made.risks.cut_nodes == ["n0000"]
    assert {pair.key for pair in made.risks.bridges} == links_of(made)
    assert [(entry.node, entry.antenna) for entry in made.risks.shared_antennas] == [("n0000", 0)]
    deaf = plan(layout(0, 2, "convoy"), radio=Radio(max_range_m=2000, min_sinr_db=40))
    assert ({pair.key for pair in deaf.risks.weak_links}, deaf.estimated_capacity_mbps) == (links_of(deaf), 0)

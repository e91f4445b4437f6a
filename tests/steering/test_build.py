"""Schedules, judged by the simulated antennas that obey them."""

from datetime import UTC, datetime
from itertools import permutations

import numpy as np
import pytest

from meshsteer.planning.options import Options
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Previous, Problem
from meshsteer.simulation.antennas import SimulatedAntennas
from meshsteer.simulation.layouts import SHAPES, displaced, random_layout
from meshsteer.steering import Told, build_schedule
from tests.quick_plans import RADIO, assert_on_plan, greedy_plan, keys, local, reached, tuned_at_random

NOW = datetime(2026, 5, 17, tzinfo=UTC)


def walk(seed, method, channels):
    """Moves, turns, departures and returns, as (nodes, previous, plan, schedule)."""
    rng = np.random.default_rng(seed)
    fleet = random_layout(rng, int(rng.integers(2, 20)), SHAPES[seed % 3])
    gateways = [node.id for node in fleet[: rng.integers(3)]]
    previous = planned = None
    for _ in range(6):
        fleet = [
            node.model_copy(update={"heading_deg": (node.heading_deg + rng.normal(0, 20)) % 360})
            for node in displaced(rng, fleet, rng.choice([0.01, 0.1, 0.3]))
        ]
        nodes = [node for node in fleet if rng.random() > 0.08]
        plan = Planner(None).plan(Problem(RADIO, nodes, Options(method=method, effort="fast"), previous=planned)).plan
        planned, plan = Previous(nodes, plan), tuned_at_random(rng, plan, previous and previous.plan, channels)
        told = previous and Told(previous.plan)
        yield nodes, previous, plan, build_schedule(told, plan, nodes, radio=RADIO, gateways=gateways, now=NOW)
        previous = Previous(nodes, plan)


@pytest.fixture(scope="module", params=[("greedy", 1), ("search", 1), ("search", 3)], ids=str)
def walks(request):
    return [list(walk(seed, *request.param)) for seed in range(30)]


def test_antennas_form_exactly_the_planned_links(walks):
    for updates in walks:
        antennas = SimulatedAntennas(RADIO.max_range_m)
        for nodes, _, plan, schedule in updates:
            antennas.move(nodes)
            antennas.obey(schedule)
            assert_on_plan(antennas, plan)
            held = {(b.node, b.antenna, b.azimuth_deg) for beams in antennas.beams.values() for b in beams.values()}
            assert held == {(end.node, end.antenna, end.azimuth_deg) for link in plan.links for end in (link.a, link.b)}


def test_each_stage_names_exactly_those_it_cuts_off(walks):
    outages = 0
    for updates in walks:
        antennas = SimulatedAntennas(RADIO.max_range_m)
        for nodes, previous, plan, schedule in updates:
            before = previous.plan if previous else greedy_plan([])
            served = reached(keys(before, weak=False), schedule.roots) & {node.id for node in nodes}
            weak = keys(plan, weak=True) | (keys(before, weak=True) - keys(plan, weak=False))
            antennas.move(nodes)
            # A link that nobody aims may happen to work. Nothing counts on it.
            aimed = set()
            for stage, lasted in zip(schedule.stages, antennas.obey(schedule), strict=True):
                aimed |= {(beam.node, beam.peer) for beam in stage.beams if beam.action != "release"}
                served |= (joined := reached((lasted & aimed) - weak, schedule.roots))
                assert set(stage.cut_off) == served - joined
                outages += bool(stage.cut_off)
    assert outages > 10


def test_every_link_is_made_before_any_is_released_unless_it_takes_the_antenna_to_another_channel(walks):
    for _, previous, plan, schedule in (update for updates in walks for update in updates):
        old, new = ({link.key for link in p.links} if p else set() for p in (previous and previous.plan, plan))
        beams = [beam for stage in schedule.stages for beam in stage.beams]
        for action, expected in (("establish", new - old), ("release", old - new)):
            present = {node.id for node in plan.nodes}
            ends = {(node, peer) for key in expected for node, peer in (key, key[::-1]) if node in present}
            assert {(beam.node, beam.peer) for beam in beams if beam.action == action} == ends
        for stage in schedule.stages:
            taken = {(b.node, b.antenna): b.channel for b in stage.beams if b.action in ("establish", "retune")}
            released = [beam for beam in stage.beams if beam.action == "release"]
            forced = {
                frozenset((b.node, b.peer)) for b in released if taken.get((b.node, b.antenna), b.channel) != b.channel
            }
            if taken or stage is not schedule.stages[-1]:
                assert {frozenset((beam.node, beam.peer)) for beam in released} == forced


def test_a_power_goes_up_at_once_and_down_with_the_last_release_retune_or_flip(walks):
    held = 0
    for _, previous, plan, schedule in (update for updates in walks for update in updates if update[1]):
        old, new = (
            {(a.node, b.node): a.power_backoff_db for link in each.links for a, b in permutations([link.a, link.b])}
            for each in (previous.plan, plan)
        )
        clearing = [
            stage.index
            for stage in schedule.stages
            if stage.slots or any(beam.action == "release" or beam.from_channel is not None for beam in stage.beams)
        ]
        for stage in schedule.stages:
            for beam in (beam for beam in stage.beams if beam.action in ("reaim", "handover")):
                end = beam.node, beam.peer
                waits = end not in new or (old[end] < new[end] and stage.index < max(clearing, default=0))
                assert beam.power_backoff_db == (old if waits else new)[end]
                held += waits and end in new
    assert held > 10


def test_nodes_parts_add_up_to_the_schedule(walks):
    for nodes, _, _, schedule in walks[0] + walks[1]:
        parts = [(node.id, stage) for node in nodes for stage in schedule.for_node(node.id).stages]
        assert all(beam.node == node for node, stage in parts for beam in stage.beams)
        for whole in schedule.stages:
            same = [stage for _, stage in parts if (stage.index, stage.expires) == (whole.index, whole.expires)]
            for field in ("beams", "slots", "cut_off"):
                found = [entry for stage in same for entry in getattr(stage, field)]
                assert sorted(found, key=repr) == sorted(getattr(whole, field), key=repr)


def test_a_node_that_missed_a_schedule_catches_up(walks):
    for updates in walks:
        antennas = SimulatedAntennas(RADIO.max_range_m)
        for nodes, _, plan, schedule in updates[::2]:
            antennas.move(nodes)
            antennas.obey(schedule)
            antennas.slots.update((node.id, node.slot) for node in plan.nodes)
            assert antennas.links() == {link.key for link in plan.links}


@pytest.mark.parametrize("points", [{}, {"a": (0, 0)}, {"a": (0, 0), "b": (0, 0)}, {"a": (0, 0), "b": (9000, 0)}])
def test_degenerate_layouts_get_one_stage(points):
    nodes = local(**points)
    plan = greedy_plan(nodes)
    (stage,) = build_schedule(None, plan, nodes, radio=RADIO, gateways=["absent"], now=NOW).stages
    assert (sorted(stage.slots, key=repr), len(stage.beams), stage.cut_off) == (plan.nodes, 2 * len(plan.links), [])

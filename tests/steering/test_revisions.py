"""Revisions that come faster than stages, judged by simulated antennas that follow the clock."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from meshsteer.planning.constraints import Ban, Constraints, NodeSlot, Pair
from meshsteer.planning.options import Options
from meshsteer.planning.plan import Plan
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Previous, Problem
from meshsteer.simulation.antennas import SimulatedAntennas
from meshsteer.simulation.layouts import SHAPES, displaced, random_layout
from meshsteer.steering import Timing, Told, build_schedule
from tests.quick_plans import NARROW_RADIO, RADIO, assert_on_plan, dictated_plan, keys, local, reached, tuned_at_random

START = datetime(2026, 5, 17, tzinfo=UTC)
TICK = timedelta(milliseconds=14)
SEEDS = [0, 1, 2, 3, 15, 16]
TIMINGS = [Timing(), Timing(lead_s=0.03, stage_s=0.2), Timing(lead_s=0.2, stage_s=0.028), Timing(lead_s=0.014)]
NETWORKS = [(timing, 1) for timing in TIMINGS] + [(timing, 3) for timing in TIMINGS[:3]]
RING = local(**{name: (700 * np.cos(k * k / 8), 700 * np.sin(k * k / 8)) for k, name in enumerate("abcdefg", start=1)})
PAIRS = nx.Graph((a, b) for a in "aceg" for b in "bdf")


@dataclass
class Revision:
    nodes: list
    plan: Plan
    failed: list
    gateways: list


@cache
def upheavals(seed):
    """Plans that bans, locks, failures, moves, turns, departures and returns force on a network."""
    rng = np.random.default_rng(seed)
    fleet = random_layout(rng, int(rng.integers(4, 13)), SHAPES[seed % 3])
    gateways, absent, failed, previous, revisions = [node.id for node in fleet[: seed % 2]], set(), [], None, []
    for _ in range(16):
        event, some = rng.integers(5), fleet[rng.integers(1, len(fleet))].id
        in_use = [link.key for link in rng.permutation(previous.plan.links)[:1]] if previous else []
        constraints = Constraints(
            banned=[Ban(a=a, b=b) for a, b in in_use if event == 0],
            locked_slots=[NodeSlot(id=some, slot=int(rng.integers(2)))] if event == 1 else [],
        )
        if event == 2:
            failed = failed[-1:] + [Pair(a=a, b=b) for a, b in in_use]
        elif event == 3:
            absent = set() if absent else {some}
        elif event == 4:
            fleet = [
                node.model_copy(update={"heading_deg": (node.heading_deg + rng.normal(0, 15)) % 360})
                for node in displaced(rng, fleet, 0.1)
            ]
        nodes = [node for node in fleet if node.id not in absent]
        options = Options(method=["search", "greedy"][seed % 4 // 2], effort="fast")
        problem = Problem(RADIO, nodes, options, constraints, failed, previous, settings_changed=True)
        previous = Previous(nodes, Planner(None).plan(problem).plan)
        revisions.append(Revision(nodes, previous.plan, failed, gateways))
    return revisions


@cache
def spins(seed):
    """Trees whose nodes turn far between plans, so that links are often handed over to antennas that are in use."""
    rng, graph, nodes, revisions = np.random.default_rng(seed), PAIRS.copy(), RING, []
    for _ in range(16):
        for edge in graph.edges.values():
            edge["weight"] = edge["weight"] if "weight" in edge and rng.random() < 0.8 else rng.random()
        if rng.random() < 0.6:
            nodes = [node.model_copy(update={"heading_deg": rng.uniform(0, 360)}) for node in nodes]
        plan = dictated_plan(nodes, " ".join(a + b for a, b in nx.minimum_spanning_tree(graph).edges), "bdf")
        revisions.append(Revision(nodes, plan, [], ["g"]))
    return revisions


@cache
def tuned_upheavals(seed, channels):
    """With changing powers. On several channels, every third seed gives spins."""
    rng, revisions = np.random.default_rng(seed), []
    for revision in (spins if channels > 1 and seed % 3 == 1 else upheavals)(seed):
        plan = tuned_at_random(rng, revision.plan, revisions[-1].plan if revisions else None, channels)
        revisions.append(replace(revision, plan=plan))
    return revisions


@cache
def rewirings(seed):
    """Unrelated trees over the same nodes and slots: only the order of commands could cut a node off."""
    rng = np.random.default_rng(seed)
    nodes, graph, revisions = RING, PAIRS.copy(), []
    for _ in range(30):
        nx.set_edge_attributes(graph, {edge: rng.random() for edge in graph.edges}, "weight")
        plan = dictated_plan(nodes, " ".join(a + b for a, b in nx.minimum_spanning_tree(graph).edges), "bdf")
        assert not keys(plan, weak=True)
        revisions.append(Revision(nodes, plan, [], ["g"]))
    return revisions


def stream(revisions, seed, timing, tick=TICK, most_repeats=12):
    """(time, revision, schedule): each plan is repeated for a few ticks, and the last until all is done."""
    rng, told, now = np.random.default_rng(seed), None, START
    last_repeats = int((2 * timing.lead_s + 13 * timing.stage_s) / TICK.total_seconds())
    for revision in revisions:
        for _ in range(last_repeats if revision is revisions[-1] and tick else rng.integers(most_repeats) + 1):
            schedule = build_schedule(
                told,
                revision.plan,
                revision.nodes,
                radio=NARROW_RADIO,
                gateways=revision.gateways,
                now=now,
                failed=revision.failed,
                timing=timing,
            )
            yield now, revision, schedule
            told, now = Told(revision.plan, schedule, now), now + tick


def deliver(antennas, rng, now, revision, schedule, longest_delay_s):
    antennas.move(revision.nodes)
    for node in revision.nodes:
        antennas.receive(schedule, now + timedelta(seconds=rng.random() * longest_delay_s), [node.id])


@pytest.mark.parametrize("late", [False, True], ids=["at once", "late"])
@pytest.mark.parametrize(("timing", "channels"), NETWORKS)
def test_each_stage_names_exactly_those_it_cuts_off_and_all_end_on_the_plan(timing, late, channels):
    seen = Counter()
    for seed in SEEDS:
        antennas, rng = SimulatedAntennas(RADIO.max_range_m, timing.stage_s), np.random.default_rng(seed)
        delay = timedelta(seconds=timing.lead_s * late)
        dead, written_off, sure, left = set(), set(), set(), set()
        named, last, turned = None, None, START
        for now, revision, schedule in stream(tuned_upheavals(seed, channels), seed, timing):
            plan = revision.plan
            left |= antennas.slots.keys() - {node.id for node in revision.nodes}
            deliver(antennas, rng, now, revision, schedule, delay.total_seconds())
            dead = (dead - keys(plan, weak=False)) | keys(plan, weak=True) | {pair.key for pair in revision.failed}
            turned = now if last and revision.nodes != last.nodes else turned
            disturbed, last = revision is not last, revision
            # A link that nobody aims, or that is being found again, may happen to work. Nothing counts on it.
            beams = [(beam, stage.takes_effect) for stage in schedule.stages for beam in stage.beams]
            aimed = {(beam.node, beam.peer) for beam, _ in beams if beam.action != "release"}
            written_off |= {(beam.node, beam.peer) for beam, _ in beams} - aimed
            found = {
                (b.node, b.peer): due + timedelta(seconds=timing.stage_s)
                for b, due in beams
                if b.action in ("establish", "retune") and b.from_channel is None
            }
            if channels > 1:  # Nor does it count on one that a handover has broken, until it is made again.
                written_off |= found.keys() - {(b.node, b.peer) for b, _ in beams if b.action in ("reaim", "handover")}
            written_off -= {key for key, done in found.items() if done <= now}
            due = {stage.takes_effect: stage for stage in schedule.stages if now < stage.takes_effect <= now + TICK}
            named = None if disturbed else named
            for time in sorted({*due, now + TICK}):
                antennas.advance(time)
                if time < turned + delay:  # The handovers that answer a move may be on their way.
                    sure, named = set(), None
                    continue
                named = set(due[time].cut_off) if time in due else named
                if named is None:  # No stage has begun since the network was disturbed.
                    continue
                up = antennas.links() - dead
                assert reached(sure, schedule.roots) - left - reached(up, schedule.roots) <= named
                left = set()
                sure = up - {key for key in written_off if found.get(key, time + TICK) > time}
                if time in due:
                    assert named.isdisjoint(reached(sure, schedule.roots))
                    seen.update(outages=bool(named), flips=bool(due[time].slots))
                    seen.update("retunes" for beam in due[time].beams if beam.from_channel is not None)
            seen.update("made again" for beam, _ in beams if beam.action == "retune" and beam.from_channel is None)
            seen.update(called_off=schedule.stages[0].takes_effect <= now - timedelta(seconds=timing.stage_s))
            assert len(schedule.stages) <= (11 if channels == 1 else 15) + timing.lead_s / timing.stage_s
        assert_on_plan(antennas, plan)
        assert [stage.changes() for stage in schedule.stages] == [False]
    assert all(seen.values()), seen  # or the seeds would not try what this test is about
    assert len(seen) == (3 if channels == 1 else 5)


@pytest.mark.parametrize("timing", TIMINGS)
def test_no_node_loses_its_path_however_often_the_links_are_replaced(timing):
    for seed in SEEDS[:4]:
        antennas, rng = SimulatedAntennas(RADIO.max_range_m, timing.stage_s), np.random.default_rng(seed)
        joined = set()
        for now, revision, schedule in stream(rewirings(seed), seed, timing, most_repeats=8):
            deliver(antennas, rng, now, revision, schedule, timing.lead_s)
            antennas.advance(now + TICK)
            before, joined = joined, reached(antennas.links(), ["g"])
            assert before <= joined
            assert not any(stage.cut_off for stage in schedule.stages)
        assert_on_plan(antennas, revision.plan)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("tick", [TICK, timedelta(0)], ids=["running clock", "standing clock"])
@pytest.mark.parametrize("timing", [*TIMINGS[:3], Timing(lead_s=0)])
def test_a_program_that_obeys_each_whole_schedule_at_once_is_always_on_the_plan(timing, tick, channels):
    for seed in SEEDS:
        antennas = SimulatedAntennas(RADIO.max_range_m)
        for _, revision, schedule in stream(tuned_upheavals(seed, channels), seed, timing, tick, most_repeats=3):
            antennas.move(revision.nodes)
            antennas.obey(schedule)
            assert_on_plan(antennas, revision.plan)
            assert tick or len(schedule.stages) <= (9 if channels == 1 else 13)


@pytest.mark.parametrize(("timing", "channels"), NETWORKS)
def test_a_revision_that_changes_nothing_carries_every_stage_on_as_it_was(timing, channels):
    def pending(schedule, now):
        return {
            (stage.takes_effect, stage.expires, frozenset(stage.slots), *stage.cut_off): {
                beam for beam in stage.beams if beam.action in ("establish", "retune", "release")
            }
            for stage in schedule.stages
            if stage.takes_effect > now and stage.changes()
        }

    for seed in SEEDS:
        for (_, before, first), (now, after, second) in pairwise(stream(tuned_upheavals(seed, channels), seed, timing)):
            if before is after:
                assert pending(second, now) == pending(first, now)

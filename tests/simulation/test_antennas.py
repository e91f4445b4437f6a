from datetime import UTC, datetime, timedelta

import pytest

from meshsteer.planning.constraints import NodeSlot
from meshsteer.simulation.antennas import SimulatedAntennas
from meshsteer.steering import BeamCommand, Schedule, Stage
from tests.quick_plans import local

NOW = datetime(2026, 5, 17, tzinfo=UTC)
A = BeamCommand(node="a", antenna=1, action="establish", peer="b")
B = BeamCommand(node="b", antenna=3, action="establish", peer="a")


def stage(beams=(), **slots):
    changes = [NodeSlot(id=node, slot=slot) for node, slot in slots.items()]
    return Stage(index=0, takes_effect=NOW, expires=NOW, beams=list(beams), slots=changes)


def antennas_apart(distance_m):
    antennas = SimulatedAntennas(2000)
    antennas.move(local(a=(0, 0), b=(distance_m, 0)))
    return antennas


@pytest.mark.parametrize(
    ("distance_m", "commands", "is_up"),
    [
        (2000, stage([A, B], a=0, b=1), True),
        (2001, stage([A, B], a=0, b=1), False),
        (1000, stage([A], a=0, b=1), False),
        (1000, stage([A, B], a=1, b=1), False),
        (1000, stage([A.model_copy(update={"antenna": 0}), B], a=0, b=1), False),
    ],
)
def test_a_link_needs_range_both_beams_their_sectors_and_two_slots(distance_m, commands, is_up):
    antennas = antennas_apart(distance_m)
    antennas.obey(Schedule(stages=[commands]))
    assert antennas.links() == ({("a", "b")} if is_up else set())


def test_finding_a_peer_and_flipping_each_cost_a_stage():
    release = stage([A.model_copy(update={"action": "release"})])
    stages = [stage(a=0, b=1), stage([A, B]), stage(), stage(a=1, b=0), stage(), release]
    assert [len(up) for up in antennas_apart(1000).obey(Schedule(stages=stages))] == [0, 0, 1, 0, 1, 0]


def at(seconds):
    return NOW + timedelta(seconds=seconds)


def schedule(*stages):
    """From (seconds, stage). Each is valid for a second."""
    timed = [each.model_copy(update={"takes_effect": at(due_s), "expires": at(due_s + 1)}) for due_s, each in stages]
    return Schedule(stages=timed)


def links_at(antennas, *seconds):
    counts = []
    for time_s in seconds:
        antennas.advance(at(time_s))
        counts.append(len(antennas.links()))
    return counts


def test_on_a_clock_each_stage_starts_when_it_is_due():
    antennas = antennas_apart(1000)
    antennas.receive(schedule((1, stage([A, B], a=0, b=1)), (2, stage(a=1, b=0)), (3, stage(a=1, b=0))), at(0))
    assert links_at(antennas, 0.5, 1.05, 1.1, 2.05, 2.1, 3.05) == [0, 0, 1, 0, 1, 1]


@pytest.mark.parametrize(("arrives_s", "expected"), [(0.5, [1, 1, 1]), (1.5, [0, 1, 1]), (2.5, [0, 0, 0])])
def test_a_late_stage_starts_on_arrival_unless_it_has_expired(arrives_s, expected):
    antennas, linking = antennas_apart(1000), schedule((1, stage([A, B], a=0, b=1)))
    antennas.receive(linking, at(0), ["a"])
    antennas.receive(linking, at(arrives_s), ["b"])
    assert links_at(antennas, 1.55, 1.6, 9) == expected


def test_a_newer_schedule_replaces_what_is_left_and_drops_the_beams_that_it_does_not_name():
    antennas = antennas_apart(1000)
    antennas.receive(schedule((1, stage([A, B], a=0, b=1)), (3, stage(a=1))), at(0))
    antennas.receive(schedule((4, stage([A, B]))), at(2))
    antennas.receive(schedule((9, stage([A]))), at(5))
    assert links_at(antennas, 3.5, 4.05, 5) == [1, 1, 0]


def test_a_schedule_that_was_overtaken_is_ignored():
    antennas = antennas_apart(1000)
    antennas.receive(schedule(), at(2))
    antennas.receive(schedule((1, stage([A, B], a=0, b=1))), at(1))
    assert links_at(antennas, 3) == [1]


def on(channel, *beams):
    return [beam.model_copy(update={"channel": channel}) for beam in beams]


def test_a_link_needs_both_ends_on_one_channel_and_a_retune_costs_a_stage():
    stages = [stage([A, B], a=0, b=1), stage(), stage(on(1, A)), stage(), stage(on(1, B)), stage(on(1, A, B))]
    assert [len(up) for up in antennas_apart(1000).obey(Schedule(stages=stages))] == [0, 1, 0, 0, 0, 1]


@pytest.mark.parametrize(("channel", "expected"), [(0, {("a", "b"), ("a", "c")}), (1, {("a", "c")})])
def test_an_antenna_is_on_one_channel(channel, expected):
    antennas = SimulatedAntennas(2000)
    antennas.move(local(a=(0, 0), b=(1000, 0), c=(1000, 100)))
    to_c = on(channel, A.model_copy(update={"peer": "c"}), B.model_copy(update={"node": "c"}))
    antennas.obey(Schedule(stages=[stage([A, B], a=0, b=1, c=1), stage(to_c)]))
    assert antennas.links() == expected

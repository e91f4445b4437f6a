"""How a revision is fitted in among pending stages, case by case."""

from datetime import UTC, datetime, timedelta

import pytest

from meshsteer.planning.constraints import NodeSlot, Pair
from meshsteer.planning.problem import Running, RunningLink
from meshsteer.radio.nodes import Velocity
from meshsteer.simulation.antennas import SimulatedAntennas
from meshsteer.steering import Timing, Told, build_schedule
from tests.quick_plans import DIAMOND, NARROW_RADIO, dictated_plan, local, outline

START = datetime(2026, 5, 17, tzinfo=UTC)
SLOW = Timing(lead_s=1, stage_s=2)
BY_A, BY_B, BY_G = ("ga gb av", "ab"), ("ga gb bv", "ab"), ("ga gb gv", "abv")


def revise(told, layout, at_s, nodes=DIAMOND, timing=SLOW, **extra):
    plan, now = dictated_plan(nodes, *layout), START + timedelta(seconds=at_s)
    schedule = build_schedule(told, plan, nodes, radio=NARROW_RADIO, gateways="g", now=now, timing=timing, **extra)
    return Told(plan, schedule, now)


def changing(before, after, nodes=DIAMOND):
    return revise(Told(dictated_plan(nodes, *before)), after, 0, nodes)


def timed(told):
    seconds = [(stage.takes_effect - START).total_seconds() for stage in told.schedule.stages]
    return dict(zip(seconds, outline(told.schedule), strict=True))


def commands(told, node, peer):
    return [beam for stage in told.schedule.stages for beam in stage.beams if (beam.node, beam.peer) == (node, peer)]


@pytest.mark.parametrize(
    ("at_s", "expected"),
    [
        (0.05, {1: "+gv", 3: "!v ?v", 5: "-av"}),
        (1.5, {1: "+gv", 2.5: "", 3: "!v ?v", 5: "-av"}),
        (3, {3: "!v ?v", 4: "?v", 5: "-av"}),
        (4.5, {3: "!v ?v", 5: "-av"}),
        (7, {8: ""}),
    ],
)
def test_stages_are_carried_on_until_they_are_over(at_s, expected):
    carried = timed(revise(changing(BY_A, BY_G), BY_G, at_s))
    assert carried == expected


def test_a_link_that_awaits_its_release_is_aimed_and_a_pending_one_gets_fresh_angles():
    told = revise(changing(BY_A, BY_B), BY_B, 0.5, [*DIAMOND[:3], *local(v=(1500, 0))])
    assert [(beam.action, beam.azimuth_deg) for beam in commands(told, "a", "v")] == [("reaim", 135), ("release", None)]
    assert [(beam.action, beam.azimuth_deg) for beam in commands(told, "b", "v")] == [("establish", 45)]


def test_a_pending_handover_is_not_turned_into_a_reaim():
    turned = [DIAMOND[0].model_copy(update={"heading_deg": 90.0}), *DIAMOND[1:]]
    told = revise(revise(Told(dictated_plan(DIAMOND, *BY_A)), BY_A, 0, turned), BY_A, 0.5, turned)
    assert [(beam.action, beam.from_antenna, beam.antenna) for beam in commands(told, "g", "a")] == [("handover", 1, 0)]
    assert [beam.action for beam in commands(revise(told, BY_A, 1, turned), "g", "a")] == ["reaim"]


def test_a_stream_of_revisions_does_not_starve_a_node_of_aims():
    antennas, told, errors_deg = SimulatedAntennas(2000), None, []
    eastward = {"velocity": Velocity(east_mps=17.45, north_mps=0)}  # A degree a second, seen from g.
    for at_s in (0.014 * tick for tick in range(150)):
        g, a = local(g=(0, 0), a=(17.45 * at_s, 1000))
        told = revise(told, ("ga", "a"), at_s, [g, a.model_copy(update=eastward)], Timing())
        antennas.move([g, a])
        antennas.receive(told.schedule, told.time)
        antennas.advance(told.time)
        if at_s > 0.4:
            errors_deg.append(abs(antennas.beams["g"]["a"].azimuth_deg - at_s))
            assert len(told.schedule.stages) == 1
    assert max(errors_deg) < 0.12


def test_a_release_waits_while_its_replacement_is_itself_replaced():
    nodes = [*DIAMOND, *local(c=(1500, 1200))]
    first = changing(("ga gb gc av", "abc"), ("ga gb gc bv", "abc"), nodes)
    second = revise(first, ("ga gb gc cv", "abc"), 1.5, nodes, failed=[Pair(a="b", b="v")])
    assert timed(second) == {2.5: "", 3: "+cv", 5: "-av -bv"}


def test_a_release_that_nobody_needs_keeps_its_time():
    told = revise(changing(BY_A, BY_B), ("gb ab bv", "b"), 1.5)
    assert timed(told) == {1: "+bv", 2.5: "", 3: "+ab -av", 5: "!a ?a", 7: "-ag"}


def test_what_can_no_longer_be_called_off_goes_ahead_and_is_undone():
    told = revise(changing(BY_A, BY_B), BY_A, 2.5)
    assert timed(told) == {1: "+bv", 3: "-av", 5: "+av", 7: "-bv"}


def test_what_is_called_off_is_undone_in_a_stage_that_is_over():
    told = revise(changing(BY_A, BY_G), BY_A, 0)
    assert timed(told) == {-2: "-gv +av !v", 1: ""}
    assert told.schedule.stages[0].expires == told.schedule.stages[1].expires
    assert timed(revise(told, BY_A, 0)) == {1: ""}


@pytest.mark.parametrize(
    ("stage_s", "expected"),
    [(10, {1: "+gv", 11: "!v ?v", 21: "-av"}), (0.5, {1: "+gv", 3: "!v ?v", 5: "-av"})],
)
def test_pending_stages_move_only_if_a_new_timing_makes_them_overlap(stage_s, expected):
    assert timed(revise(changing(BY_A, BY_G), BY_G, 0.5, timing=Timing(lead_s=1, stage_s=stage_s))) == expected


@pytest.mark.parametrize("knows_its_time", [True, False])
@pytest.mark.parametrize(("at_s", "first_s"), [(-0.5, 1), (-3600, -3599)])
def test_pending_stages_follow_a_clock_that_goes_far_back(at_s, first_s, knows_its_time):
    told = changing(BY_A, BY_G)
    told = told if knows_its_time else Told(told.plan, told.schedule)
    assert timed(revise(told, BY_G, at_s)) == {first_s: "+gv", first_s + 2: "!v ?v", first_s + 4: "-av"}


def test_stages_are_carried_on_from_a_schedule_that_did_not_aim_outgoing_links():
    told = changing(BY_A, BY_G)  # Release 0.1.0 stored these.
    first, *others = told.schedule.stages
    first = first.model_copy(update={"beams": [beam for beam in first.beams if {beam.node, beam.peer} != {"a", "v"}]})
    stored = Told(told.plan, told.schedule.model_copy(update={"stages": [first, *others]}), told.time)
    assert timed(revise(stored, BY_G, 0.05)) == timed(told)


def test_commands_lead_from_what_was_adopted():
    running = Running(
        nodes=[NodeSlot(id=node, slot=int(node in "ab")) for node in "gabv"],
        links=[RunningLink(a="g", b="a", a_antenna=0), RunningLink(a="g", b="b"), RunningLink(a="v", b="a")],
    )
    told = revise(running, BY_G, 0)
    assert timed(told) == {1: "+gv", 3: "!v ?v", 5: "-av"}
    found = {peer: [(b.action, b.from_antenna, b.antenna) for b in commands(told, "a", peer)] for peer in "gv"}
    assert found == {"g": [("reaim", None, 3)], "v": [("reaim", None, 1), ("release", None, 1)]}
    assert [(b.action, b.from_antenna, b.antenna) for b in commands(told, "g", "a")] == [("handover", 0, 1)]

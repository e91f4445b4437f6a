"""Retunes and changes of power, case by case."""

from datetime import UTC, datetime, timedelta

import pytest

from meshsteer.planning.constraints import NodeSlot
from meshsteer.planning.problem import Running, RunningLink
from meshsteer.steering import Timing, Told, build_schedule
from tests.quick_plans import NARROW_RADIO, dictated_plan, local, outline, tuned

START = datetime(2026, 5, 17, tzinfo=UTC)
SQUARE = local(g=(0, 0), a=(1000, 0), v=(1000, 1000), b=(0, 1000))
FAN = local(g=(0, 0), a=(1000, 300), b=(1000, -300), v=(1800, 0))  # g has a and b on one antenna.


def plan(links, nodes=SQUARE, backoffs_db=None, slot_one="ab", **channels):
    return tuned(dictated_plan(nodes, links, slot_one), channels, backoffs_db)


def revise(told, new, at_s=0, nodes=SQUARE):
    now, timing = START + timedelta(seconds=at_s), Timing(lead_s=1, stage_s=2)
    return Told(new, build_schedule(told, new, nodes, radio=NARROW_RADIO, gateways="g", now=now, timing=timing), now)


def commands(told, node, peer, *fields):
    """(seconds, action, *fields), from the node's own part."""
    return [
        ((stage.takes_effect - START).total_seconds(), beam.action, *(getattr(beam, field) for field in fields))
        for stage in told.schedule.for_node(node).stages
        for beam in stage.beams
        if beam.peer == peer
    ]


def test_a_retune_has_a_stage_and_names_those_behind_the_link():
    told = revise(Told(plan("ga gb av")), plan("ga gb av", ga=1))
    assert outline(told.schedule) == ["", "~ag ?a ?v"]
    assert commands(told, "a", "g", "from_channel", "channel") == [(1, "reaim", None, 0), (3, "retune", 0, 1)]


def test_a_ring_is_retuned_a_link_at_a_time():
    told = revise(Told(plan("ga gb av bv")), plan("ga gb av bv", ga=1, gb=1, av=1, bv=1))
    assert sorted(outline(told.schedule)) == ["", "~ag", "~av", "~bg", "~bv"]


def test_links_that_have_no_other_path_are_retuned_together():
    told = revise(Told(plan("ga gb av")), plan("ga gb av", ga=1, gb=2, av=1))
    assert outline(told.schedule) == ["", "~ag ~av ~bg ?a ?b ?v"]


def test_a_retune_waits_for_the_new_link_that_stands_in_for_it():
    assert outline(revise(Told(plan("ga gb av")), plan("ga gb av bv", ga=1)).schedule) == ["+bv", "~ag"]


def test_links_on_one_antenna_are_retuned_in_one_stage():
    told = revise(Told(plan("ga gb av bv", FAN)), plan("ga gb av bv", FAN, ga=1, gb=1), nodes=FAN)
    assert outline(told.schedule) == ["", "~ag ~bg ?a ?b ?v"]


@pytest.mark.parametrize(("channel", "expected"), [(0, ["+bg", "-ag"]), (1, ["", "-ag +bg ?a ?b ?v"])])
def test_a_new_link_on_another_channel_breaks_the_old_link_of_its_antenna(channel, expected):
    told = revise(Told(plan("ga av bv", FAN)), plan("gb av bv", FAN, gb=channel), nodes=FAN)
    assert outline(told.schedule) == expected


def test_it_does_so_only_once_another_path_is_up():
    nodes = [*FAN, *local(c=(300, 900))]
    before, after = plan("ga gc av bv", nodes, slot_one="abc"), plan("gb gc cv av bv", nodes, slot_one="abc", gb=1)
    assert outline(revise(Told(before), after, nodes=nodes).schedule) == ["+cv", "-ag +bg"]


@pytest.mark.parametrize(("channel", "retuned"), [(0, "~bg ?b"), (1, "~ag ?a")])
def test_a_handover_to_an_antenna_on_another_channel_retunes_one_link_at_once(channel, retuned):
    turned = [FAN[0].model_copy(update={"heading_deg": 45.0}), *FAN[1:3]]
    before, after = plan("ga gb", turned, gb=1), plan("ga gb", FAN[:3], ga=channel, gb=channel)
    assert outline(revise(Told(before), after, nodes=FAN[:3]).schedule) == [retuned]


def test_links_that_all_move_on_by_one_antenna_keep_their_channels_without_a_break():
    turned = [SQUARE[0].model_copy(update={"heading_deg": 90.0}), *SQUARE[1:]]
    told = revise(Told(plan("ga gb av", ga=1)), plan("ga gb av", turned, ga=1), nodes=turned)
    assert outline(told.schedule) == [""]
    assert commands(told, "g", "a", "antenna", "channel") == [(1, "handover", 0, 1)]


def test_a_pending_retune_is_carried_on_called_off_or_undone():
    before, after = plan("ga gb av"), plan("ga gb av", ga=1)
    told = revise(Told(before), after)
    assert commands(revise(told, after, 2.5), "a", "g", "from_channel", "channel") == [(3, "retune", 0, 1)]
    assert commands(revise(told, before, 1.5), "a", "g", "channel") == [(2.5, "reaim", 0)]
    assert commands(revise(told, before, 2.5), "a", "g", "channel") == [(3, "retune", 1), (7, "retune", 0)]


def test_a_change_of_power_alone_takes_effect_at_once():
    told = revise(Told(plan("ga gb av")), plan("ga gb av", backoffs_db={"ag": 6.0}))
    assert commands(told, "a", "g", "power_backoff_db") == [(1, "reaim", 6)]


def test_a_power_goes_up_at_once_and_down_with_the_release_however_often_the_plan_is_revised():
    after = plan("ga gb bv", backoffs_db={"ag": 9.0, "ga": 1.0})
    told = revise(Told(plan("ga gb av", backoffs_db={"ag": 5.0, "ga": 5.0})), after)
    for at_s, aims_s in (0.5, 1), (1.5, 2.5):
        told = revise(told, after, at_s)
        assert commands(told, "g", "a", "power_backoff_db") == [(aims_s, "reaim", 1)]
        assert commands(told, "a", "g", "power_backoff_db") == [(aims_s, "reaim", 5), (3, "reaim", 9)]
    later = revise(told, plan("ga gb bv", backoffs_db={"ag": 9.0, "ga": 1.0}, gb=1), 1.6)
    assert commands(later, "a", "g", "power_backoff_db")[-1] == (3, "reaim", 9)


def test_commands_lead_from_the_adopted_channels_and_powers():
    running = Running(
        nodes=[NodeSlot(id=node, slot=int(node in "ab")) for node in "gabv"],
        links=[RunningLink(a="g", b="a", channel=2, b_power_backoff_db=4.0), RunningLink(a="g", b="b", channel=1)],
    )
    told = revise(running, plan("ga gb", backoffs_db={"ag": 7.0}, ga=0, gb=1))
    assert outline(told.schedule) == ["", "~ag ?a"]
    assert commands(told, "a", "g", "channel", "power_backoff_db") == [(1, "reaim", 2, 4), (3, "retune", 0, 7)]

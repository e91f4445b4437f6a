"""One node's wrong clock may cost it some accuracy. It moves no other beam, loses no node and locks nobody out."""

import math
import time

import pytest

from tests.support.networks import (
    SETTINGS,
    START,
    aim_deg,
    at,
    from_now,
    links,
    node,
    pair,
    positions,
    reasons,
    seconds_of,
    square,
)
from tests.support.transports import Rest

YEARS_S = 3e8


@pytest.fixture
def recording(api, network):
    """A square on the report clock, which has reported each second up to 2."""
    api.put_network(network=network, **SETTINGS, clock="reports")
    for seconds in range(3):
        api.report(network=network, nodes=square(time=at(seconds)))
    return network


def error_deg(plan, passed_s):
    """Of a's command toward b, which crosses 300 m to the north at 20 m/s and was due north at `passed_s`."""
    east_m = 20 * (seconds_of(plan["schedule"]["stages"][0]["takes_effect"]) - passed_s)
    return abs(math.remainder(aim_deg(plan, "a", "b") - math.degrees(math.atan2(east_m, 300)), 360))


@pytest.mark.parametrize("wrong_s", [-5, -3600, 4, 3600])
def test_a_steady_offset_from_the_wall_clock_is_not_the_age_of_a_fix(api, network, wrong_s):
    passed_s, east = time.time() - START.timestamp(), {"east_mps": 20, "north_mps": 0}
    for _ in range(8):
        now_s = time.time() - START.timestamp()
        b = node("b", 20 * (now_s - passed_s), 300, time=at(now_s + wrong_s), velocity=east)
        plan = api.report(network=network, nodes=[node("a", 0, time=at(now_s)), b])
    assert plan["rejected"] == []
    assert error_deg(plan, passed_s) < 2


@pytest.mark.parametrize("wrong_s", [-5, -3600, 5, 3600])
@pytest.mark.parametrize("wrong", "abc")
@pytest.mark.parametrize("together", [True, False], ids=["together", "in turn"])
def test_the_report_clock_and_the_beams_ignore_a_steady_offset(api, network, wrong, wrong_s, together):
    api.put_network(network=network, **SETTINGS, clock="reports")
    for seconds in range(8):
        fleet = [node("a", 0), node("b", 20 * seconds, 300), node("c", 0, -1900)]
        fleet = [each | {"time": at(seconds + wrong_s * (each["id"] == wrong))} for each in fleet]
        for nodes in [fleet] if together else [[each] for each in fleet]:
            plan = api.report(network=network, nodes=nodes)
    assert (seconds_of(plan["time"]), plan["rejected"], plan["stale"], len(plan["nodes"])) == (7, [], [], 3)
    assert error_deg(plan, 0) < 0.5


@pytest.mark.parametrize("ahead_s", [20, 200, 3600, YEARS_S])
def test_one_fix_from_the_future_is_doubted_and_changes_nothing(api, recording, ahead_s):
    failed = min(links(api.get_plan(network=recording)))
    before = api.report(network=recording, nodes=[], links=[pair(failed, up=False)])
    for _ in range(4):  # A retry is no second opinion, and nor is the same node's link report.
        wrong = at(2 + ahead_s)
        plan = api.report(network=recording, nodes=[node("a", 5, time=wrong)], links=[pair("ad", up=True, time=wrong)])
        assert [(each["id"], each["reason"]) for each in plan["rejected"]] == [("a", "future")] * 2
        assert plan["plan_id"] == before["plan_id"]
    for seconds in range(3, 9):
        plan = api.report(network=recording, nodes=square(time=at(seconds)))
        assert (plan["rejected"], seconds_of(plan["time"])) == ([], seconds)
    assert "retry_at" not in plan["link_states"][0]


def test_wrong_dates_that_disagree_are_no_majority(api, recording):
    fixes = [each | {"time": at(YEARS_S * index or 3)} for index, each in enumerate(square())]
    plan = api.report(network=recording, nodes=fixes)
    assert (reasons(plan), plan["lost"]) == (dict.fromkeys("bcd", "future"), [])


def test_the_report_clock_leaps_once_most_nodes_have(api, recording):
    plans = [api.report(network=recording, nodes=[each]) for each in square(time=at(1e6))]
    assert [seconds_of(plan["time"]) for plan in plans] == [2, 2, 1e6, 1e6]


def test_time_passes_while_one_node_goes_on_alone(api, recording):
    for seconds in range(3, 40):
        plan = api.report(network=recording, nodes=[node("a", 0, time=at(seconds))])
        assert seconds_of(plan["time"]) == seconds
    assert plan["stale"] == ["b", "c", "d"]


@pytest.mark.parametrize("step_s", [-10, -3600, 3600])
def test_a_clock_that_is_set_for_good_is_believed_once_its_fixes_agree(api, recording, step_s):
    answers = []
    for seconds in range(3, 9):
        stepped = node("a", seconds, time=at(seconds + step_s))
        plan = api.report(network=recording, nodes=[stepped, *square(time=at(seconds))[1:]])
        answers.append(reasons(plan).get("a"))
    assert answers == ["late" if step_s < 0 else "future"] * 2 + [None] * 4
    assert (positions(plan)["a"]["x_m"], seconds_of(plan["time"])) == (8, 8)


def test_so_is_one_that_steps_back_from_the_wall_clock(api, network):
    api.report(network=network, nodes=square(time=from_now(0)))
    plans = [api.report(network=network, nodes=[node("a", 7, time=from_now(-3600))]) for _ in range(4)]
    assert [reasons(plan) for plan in plans] == [{"a": "late"}] * 2 + [{}] * 2


def test_a_burst_of_old_reports_is_no_clock_that_stepped_back(api, recording):
    flight = [[node("a", 20 * seconds, time=at(seconds)), *square(time=at(seconds))[1:]] for seconds in range(3, 12)]
    latest = [api.report(network=recording, nodes=nodes) for nodes in flight][-1]
    assert {api.report(network=recording, nodes=nodes)["plan_id"] for nodes in flight} == {latest["plan_id"]}


def test_a_radio_with_a_slow_clock_can_report_a_link_down(api, network):
    for _ in range(2):
        api.report(network=network, nodes=[node("a", 0, time=from_now(0)), node("b", 900, time=from_now(-3600))])
    api.report(network=network, nodes=[], links=[pair("ab", up=True, time=from_now(-2))])
    assert links(api.report(network=network, nodes=[], links=[pair("ba", up=False, time=from_now(-3600))])) == set()


@pytest.mark.parametrize("leap", ["2016-12-31T23:59:60Z", "2017-01-01T00:59:60.5+01:00"])
def test_a_leap_second_is_a_time(service, network, leap):
    with Rest(service) as rest:  # Protobuf's timestamps have none.
        rest.put_network(network=network, **SETTINGS, clock="reports")
        for stated in "2016-12-31T23:59:59Z", leap, "2017-01-01T00:00:00Z":
            assert rest.report(network=network, nodes=square(time=stated))["rejected"] == []


def test_silence_counts_from_the_change_of_settings_that_turns_it_on(api, network):
    api.put_network(network=network, **SETTINGS, clock="reports", silence={"enabled": False})
    api.report(network=network, nodes=square(time=at(0)))
    api.report(network=network, nodes=square(time=at(500))[:3])
    assert api.put_network(network=network, **SETTINGS, clock="reports")["summary"]["nodes"] == 4
    assert api.report(network=network, nodes=square(time=at(619))[:3])["lost"] == []
    assert api.report(network=network, nodes=square(time=at(620))[:3])["lost"] == ["d"]


def test_a_change_of_clock_keeps_failures_with_the_wait_that_is_left(api, recording):
    retry = {"first_after_s": 100}
    api.put_network(network=recording, **SETTINGS, clock="reports", retry=retry)
    failed = min(links(api.get_plan(network=recording)))
    api.report(network=recording, nodes=[], links=[pair(failed, up=False)])
    for clock in "wall", "reports":
        api.put_network(network=recording, **SETTINGS, clock=clock, retry=retry)
        plan = api.report(network=recording, nodes=square(time=from_now(0)))
        (state,) = plan["link_states"]
        assert (failed in links(plan), state["failures"], plan["stale"]) == (False, 1, [])
        assert 30 < seconds_of(state["retry_at"]) - seconds_of(plan["time"]) <= 100

"""Which reports are believed, and what follows from them."""

import pytest

from tests.support.networks import SETTINGS, at, from_now, links, node, pair, positions, reasons, square
from tests.support.services import wait_until


@pytest.fixture
def recording(api, network):
    """A square on the report clock, at time 0."""
    api.put_network(network=network, **SETTINGS, clock="reports")
    api.report(network=network, nodes=square(time=at(0)))
    return network


def fix(node_id, lat_deg, lon_deg):
    return {"id": node_id, "lat_deg": lat_deg, "lon_deg": lon_deg}


def state_of(plan, ends):
    return next(state for state in plan["link_states"] if state["a"] + state["b"] == ends)


def test_reports_are_set_aside_one_by_one(api, network):
    then = from_now(-10)
    api.report(network=network, nodes=[*square(time=then), node("e", 2000, time=then)])
    plan = api.report(
        network=network,
        nodes=[
            node("a", 1, time=then),
            node("b", 1001, time=from_now(-20)),
            node("c", 1001, time=from_now(600)),
            node("d", 900_000, time=from_now(0)),
            node("e", 2001, time=from_now(3)),
        ],
    )
    assert reasons(plan) == {"a": "repeat", "b": "late", "c": "future", "d": "jump"}
    assert [place["x_m"] for place in plan["positions"]] == [0, 1000, 1000, 0, 2001]
    assert api.get_plan(network=network)["rejected"] == []


def test_a_booting_gps_is_never_believed(api, network):
    first = api.report(network=network, nodes=[fix("a", 48, 2), fix("b", 48.01, 2), fix("c", 0, 0)])
    assert reasons(first) == {"c": "no_fix"}
    for _ in range(4):
        plan = api.report(network=network, nodes=[fix("a", 0, 0)])
        assert (reasons(plan), plan["plan_id"]) == ({"a": "no_fix"}, first["plan_id"])


def test_a_node_that_really_moved_is_believed_once_its_fixes_agree(api, network):
    first = api.report(network=network, nodes=[fix("a", 48, 2), fix("b", 48.01, 2)])
    plans = [api.report(network=network, nodes=[fix("a", lat_deg, 2)]) for lat_deg in (10, 50, 50.001, 50.002)]
    assert [reasons(plan) for plan in plans] == [{"a": "jump"}] * 3 + [{}]
    assert [plan["revision"] - first["revision"] for plan in plans] == [0, 0, 0, 1]
    assert plans[-1]["islands"] == [["a"], ["b"]]


def test_without_a_time_no_speed_is_inferred(api, network):
    api.report(network=network, nodes=square())
    plan = api.report(network=network, nodes=[node("a", 19_999), node("b", 21_001)])
    assert reasons(plan) == {"b": "jump"}
    assert "velocity" not in positions(plan)["a"]


def test_velocity_is_estimated_from_stated_times_unless_it_is_reported(api, recording):
    velocity = {"east_mps": 1, "north_mps": 2, "up_mps": 3}
    api.report(network=recording, nodes=square(time=at(4), z_m=0))
    moved = [node("a", 40, -20, z_m=20, time=at(8)), node("b", 1040, time=at(8), velocity=velocity)]
    places = positions(api.report(network=recording, nodes=moved))
    assert places["a"]["velocity"] == {"east_mps": 10, "north_mps": -5, "up_mps": 5}
    assert places["b"]["velocity"] == velocity


def test_an_omitted_height_attitude_or_antenna_keeps_its_last_value(api, network):
    kept = {"z_m": 50, "heading_deg": 90, "roll_deg": 5, "antennas": [{"mount_deg": 10, "scan_limit_deg": 60}]}
    first = api.report(network=network, nodes=[node("a", 0, **kept), node("b", 1000)])
    parked = api.report(network=network, nodes=[node("a", 0)])
    assert positions(parked)["a"] == node("a", 0, **kept)
    assert (parked["links"], parked["churn"]["handovers"]) == (first["links"], 0)
    assert parked["links"][0]["a"]["antenna"] == 0
    assert positions(api.report(network=network, nodes=[node("a", 0, heading_deg=0)]))["a"]["heading_deg"] == 0


def test_a_silent_node_goes_stale_then_lost_and_comes_back(api, recording):
    def silent_d(seconds):
        plan = api.report(network=recording, nodes=square(time=at(seconds))[:3])
        return plan["stale"], plan["lost"], "d" in positions(plan)

    assert silent_d(29) == ([], [], True)
    assert silent_d(30) == silent_d(119) == (["d"], [], True)
    assert silent_d(120) == ([], ["d"], False)
    assert api.get_node_plan(network=recording, node="d")["status"] == "lost"
    back = api.report(network=recording, nodes=[node("d", 0, 1000, time=at(121))])
    assert (back["lost"], back["islands"]) == ([], [["a", "b", "c", "d"]])


def test_timers_run_on_the_wall_clock_with_no_request(api, network):
    api.put_network(network=network, **SETTINGS, silence={"stale_after_s": 0.05, "lost_after_s": 0.3})
    api.report(network=network, nodes=square())
    wait_until(lambda: api.get_plan(network=network)["lost"] == ["a", "b", "c", "d"])
    api.put_network(network=network, **SETTINGS, silence={"enabled": False})
    assert api.get_plan(network=network)["islands"] == [["a", "b", "c", "d"]]


def test_fixed_sites_never_expire(api, recording):
    api.put_network(network=recording, **SETTINGS, clock="reports", silence={"enabled": False})
    plan = api.report(network=recording, nodes=square(time=at(50_000))[:3])
    assert (plan["stale"], plan["lost"], plan["time"]) == ([], [], "2020-01-01T13:53:20Z")


def test_one_wrong_date_does_not_expire_a_recording(api, recording):
    plan = api.report(network=recording, nodes=[node("a", 0, time="2099-01-01T00:00:00Z"), node("b", 999, time=at(1))])
    assert (reasons(plan), plan["lost"], plan["time"]) == ({"a": "future"}, [], "2020-01-01T00:00:01Z")
    assert reasons(api.report(network=recording, nodes=square(time=at(1e6)))) == {}


def test_a_retried_report_does_not_bring_a_removed_node_back(api, recording):
    api.remove_node(network=recording, node="d")
    assert "d" not in positions(api.report(network=recording, nodes=square(time=at(0))))
    assert "d" in positions(api.report(network=recording, nodes=square(time=at(1))))


def test_a_node_whose_link_is_up_has_lost_only_its_telemetry(api, recording):
    link = next(ends for ends in links(api.get_plan(network=recording)) if "d" in ends)
    for seconds in 100, 200, 300:
        plan = api.report(network=recording, nodes=square(time=at(seconds))[:3], links=[pair(link, up=True)])
    assert (plan["stale"], plan["lost"]) == (["d"], [])
    assert link in links(plan)


def test_link_reports_that_race_are_ordered_by_their_times(api, recording):
    link = min(links(api.get_plan(network=recording)))
    api.report(network=recording, nodes=[], links=[pair(link, up=True, time=at(20))])
    plan = api.report(network=recording, nodes=[], links=[pair(link[::-1], up=False, time=at(10)), pair("az", up=True)])
    assert plan["rejected"] == [
        {"id": link[1], "peer": link[0], "reason": "late"},
        {"id": "a", "peer": "z", "reason": "unknown_node"},
    ]
    assert plan["link_states"] == [pair(link, planned=True, up=True, failures=0)]
    assert api.get_network(network=recording)["summary"]["links_up"] == 1


def test_a_failed_link_is_routed_round(api, recording):
    link = min(links(api.get_plan(network=recording)))
    plan = api.report(network=recording, nodes=[], links=[pair(link, up=False)])
    assert link not in links(plan)
    assert plan["splits"] == []
    assert state_of(plan, link) == pair(link, planned=False, up=False, failures=1, retry_at="2020-01-01T00:00:05Z")


def test_a_failed_link_is_retried_with_back_off(api, network):
    def linked(seconds, *link_reports):
        return links(api.report(network=network, nodes=square(time=at(seconds))[:2], links=link_reports)) == {"ab"}

    api.put_network(network=network, **SETTINGS, clock="reports", retry={"longest_s": 15})
    assert linked(0)
    failed_s = 1
    for wait_s in 5, 10, 15, 15:
        assert not linked(failed_s, pair("ab", up=False))
        assert not linked(failed_s + wait_s - 0.1, pair("ba", up=False))
        assert linked(failed_s + wait_s)
        assert "up" not in state_of(api.get_plan(network=network), "ab")
        failed_s += wait_s + 1
    assert linked(failed_s + 15, pair("ab", up=True))
    assert state_of(api.get_plan(network=network), "ab")["failures"] == 0


def test_a_link_that_was_not_planned_has_not_failed(api, recording):
    unplanned = min({"ab", "ac", "ad", "bc", "bd", "cd"} - links(api.get_plan(network=recording)))
    plan = api.report(network=recording, nodes=[], links=[pair(unplanned, up=False)])
    assert state_of(plan, unplanned) == pair(unplanned, planned=False, up=False, failures=0)


def test_a_link_report_that_says_nothing_new_makes_no_plan(api, recording):
    link = min(links(api.get_plan(network=recording)))
    revisions = {api.report(network=recording, nodes=[], links=[pair(link, up=True)])["revision"] for _ in range(3)}
    assert len(revisions) == 1


def test_a_link_that_is_planned_again_is_not_yet_known_to_be_up(api, recording):
    link = min(links(api.get_plan(network=recording)))
    assert state_of(api.report(network=recording, nodes=[], links=[pair(link, up=True)]), link)["up"]
    api.put_constraints(network=recording, banned=[pair(link)])
    state = state_of(api.put_constraints(network=recording, pinned=[pair(link)]), link)
    assert (state["planned"], state.get("up")) == (True, None)

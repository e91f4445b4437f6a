"""What the planner is told, and what holds for any order of reports."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meshsteer.control import changes
from meshsteer.control.config import NetworkSettings
from meshsteer.control.documents import as_json
from meshsteer.control.drafting import Drafter
from meshsteer.control.reports import LinkReport, NodeReport
from meshsteer.control.state import Draft, NetworkState
from meshsteer.control.timers import run_timers
from meshsteer.metrics import Metrics
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.options import Options
from meshsteer.runtime.workers import lane_for
from tests.support.networks import SETTINGS, START, at, node, pair
from tests.support.planners import FaultyPlanner

WALL_S = START.timestamp() + 1000


def new_draft(**more):
    return Draft(NetworkState(settings=NetworkSettings(**SETTINGS, **more)), None, max_nodes=100)


def report(draft, *nodes, links=()):
    rejected = changes.report(
        draft, [NodeReport(**each) for each in nodes], [LinkReport(**each) for each in links], WALL_S
    )
    return [rejection.reason for rejection in rejected]


def problem_for(draft, before=None):
    planner = FaultyPlanner()
    draft.plan = Drafter(planner, Metrics(), lambda: WALL_S).revise("n", draft, before or draft.state)
    return planner.problems[0]


@pytest.mark.parametrize(
    ("times", "more", "horizon_s"),
    [
        ([at(0), at(12)], {}, 12),
        ([at(0), at(100)], {}, 60),
        ([None, None], {}, 0),
        ([at(0), None], {}, 0),
        ([at(0), at(12)], {"horizon_s": 0}, 0),
    ],
)
def test_the_horizon_follows_the_stated_interval(times, more, horizon_s):
    draft = new_draft(**more)
    for time in times:
        report(draft, node("a", 0, time=time), node("b", 500, time=time))
    assert problem_for(draft).horizon_s == horizon_s


def test_the_planner_looks_at_the_whole_network_only_when_its_rules_loosen_or_change():
    def told_after(change):
        before = draft.state.fork()
        change()
        problem = problem_for(draft, before)
        return problem.settings_changed or set(problem.due) == {"a", "b"}, [link.key for link in problem.failed]

    draft = new_draft()
    assert told_after(lambda: report(draft, node("a", 0), node("b", 500))) == (False, [])
    assert told_after(lambda: report(draft, links=[pair("ba", up=False)])) == (False, [("a", "b")])
    assert told_after(lambda: run_timers(draft.state, set(), WALL_S + 5, 0.0)) == (True, [])
    assert told_after(lambda: changes.constrain(draft, Constraints(gateways=["a"]), WALL_S)) == (False, [])
    assert told_after(lambda: changes.constrain(draft, Constraints(drained=["a"]), WALL_S)) == (True, [])


def test_velocity_is_in_the_nodes_own_frame_across_the_antimeridian():
    draft = new_draft()
    for seconds, lon_deg in (0, 179.999), (10, -179.999):
        assert report(draft, {"id": "a", "lat_deg": 60, "lon_deg": lon_deg, "time": at(seconds)}) == []
    velocity = draft.state.tracks["a"].node.velocity
    assert (velocity.east_mps, velocity.north_mps, velocity.up_mps) == pytest.approx((11.16, 0, 0), abs=0.01)


def test_a_believed_jump_gives_no_velocity_and_retries_do_not_confirm_it():
    draft = new_draft()
    answers = [
        report(draft, node("a", x_m, time=at(seconds)))
        for seconds, x_m in [(0, 0), (1, 9e4), (1, 9e4), (2, 9e4), (3, 9e4)]
    ]
    assert answers == [[], ["jump"], ["jump"], ["jump"], []]
    assert draft.state.tracks["a"].node.velocity is None


def test_a_network_really_at_zero_zero_is_believed():
    assert (
        report(new_draft(), {"id": "a", "lat_deg": 0, "lon_deg": 0}, {"id": "b", "lat_deg": 0, "lon_deg": 0.01}) == []
    )


def test_when_both_ends_report_one_instant_down_wins():
    for order in (True, False), (False, True):
        draft = new_draft()
        report(draft, node("a", 0), node("b", 500), links=[pair("ab", up=up, time=at(5)) for up in order])
        assert [link.up for link in draft.state.links.values()] == [False]


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 50)), min_size=1, max_size=12),
    st.sampled_from(["wall", "reports"]),
)
def test_any_order_of_delivery_leaves_each_node_at_its_latest_fix(fixes, clock):
    draft = new_draft(clock=clock)
    for name, seconds in fixes + fixes:
        report(draft, node(name, 10 * seconds, time=at(seconds)))
        run_timers(draft.state, set(), WALL_S, 0.0)
    latest = {name: 10 * seconds for name, seconds in sorted(fixes)}
    assert {name: track.node.x_m for name, track in draft.state.tracks.items()} == latest
    assert NetworkState.model_validate_json(as_json(draft.state)) == draft.state


def test_slow_plans_keep_out_of_the_small_lane():
    assert [lane_for(nodes, Options()) for nodes in (16, 64, 1024)] == ["small", "medium", "large"]
    assert (lane_for(16, Options(effort="best")), lane_for(16, Options(time_budget_ms=500))) == ("large", "medium")

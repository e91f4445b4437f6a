"""Plans that are not stored."""

import pytest

from tests.support.networks import SETTINGS, actions, at, grid, links, node, pair, square
from tests.support.transports import Grpc, RefusedError, Rest


def test_two_nodes_point_at_each_other(api):
    plan = api.plan(**SETTINGS, nodes=[node("uav-2", 1000), node("uav-1", 0)])
    (link,) = plan["links"]
    assert [(end["node"], end["antenna"], end["azimuth_deg"]) for end in (link["a"], link["b"])] == [
        ("uav-1", 1, pytest.approx(90)),
        ("uav-2", 3, pytest.approx(270)),
    ]
    assert link["a"]["tx_rate_mbps"] == pytest.approx(26.79, abs=0.01)
    assert plan["islands"] == [["uav-1", "uav-2"]]
    assert plan["mode"] == "full"
    assert "revision" not in plan


def test_no_nodes_is_a_plan(api):
    assert api.plan(**SETTINGS, nodes=[])["islands"] == []


def test_both_transports_give_the_same_plan(service):
    request = {**SETTINGS, "nodes": [*grid(3), node("far", 50_000)], "time": at(0)}
    with Rest(service) as rest, Grpc(service) as rpc:
        assert rest.plan(**request) == rpc.plan(**request)


def test_commands_come_with_a_time(api):
    assert "schedule" not in api.plan(**SETTINGS, nodes=square())
    first = api.plan(**SETTINGS, nodes=square(), time=at(0))
    assert actions(first) == {"establish"}
    assert first["schedule"]["stages"][0]["takes_effect"] == "2020-01-01T00:00:00.100000Z"
    second = api.plan(**SETTINGS, nodes=square(), time=at(1), previous={"nodes": square(), "plan": first})
    assert actions(second) == {"reaim"}


def test_a_stored_plan_serves_as_previous(api, network):
    stored = api.report(network=network, nodes=square(), links=[pair("ab", up=True), pair("az", up=True)])
    assert stored["rejected"]
    plan = api.plan(**SETTINGS, nodes=square(), previous={"nodes": stored["positions"], "plan": stored})
    assert links(plan) == links(stored)


def test_the_same_nodes_and_constraints_keep_their_links(api):
    request = {**SETTINGS, "nodes": grid(3), "constraints": {"drained": ["n1-1"]}}
    previous = {"nodes": grid(3), "plan": api.plan(**request), "constraints": request["constraints"]}
    assert api.plan(**request, previous=previous)["mode"] == "reaim"


def test_previous_must_describe_its_own_nodes(api):
    plan = api.plan(**SETTINGS, nodes=square())
    with pytest.raises(RefusedError, match=r"INVALID_ARGUMENT: previous: plan\.nodes and nodes"):
        api.plan(**SETTINGS, nodes=square(), previous={"nodes": square()[:3], "plan": plan})
    one_antenna = square(antennas=[{"mount_deg": 0}])
    with pytest.raises(RefusedError, match=r"INVALID_ARGUMENT: previous: .* has no antenna"):
        api.plan(**SETTINGS, nodes=square(), previous={"nodes": one_antenna, "plan": plan})
    with pytest.raises(RefusedError, match="INVALID_ARGUMENT: mixed coordinate kinds"):
        api.plan(
            **SETTINGS, nodes=[{"id": "a", "lat_deg": 1, "lon_deg": 1}], previous={"nodes": square(), "plan": plan}
        )


def test_a_ban_holds_until_it_expires(api):
    request = {**SETTINGS, "nodes": square()[:2], "constraints": {"banned": [pair("ba", expires=at(10))]}}
    assert links(api.plan(**request, time=at(9))) == set()
    assert links(api.plan(**request, time=at(10))) == {"ab"}

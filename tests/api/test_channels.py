"""Channels and powers, from the request to the antennas."""

import json

import pytest

from meshsteer.control.answers import NetworkPlan
from meshsteer.runtime.damage import decode_summary
from meshsteer.simulation.antennas import SimulatedAntennas
from tests.quick_plans import assert_on_plan
from tests.support.networks import SETTINGS, actions, at, grid, links, node, pair, square
from tests.support.transports import RefusedError

SLOTS = [{"id": name, "slot": int(name in "bd")} for name in "abcd"]
RING = [pair("ab"), pair("bc", channel=1), pair("cd"), pair("ad", channel=1)]


def radio(channels, **more):
    return {**SETTINGS["radio"], "channels": channels, **more}


def configure(api, network, channels):
    return api.put_network(network=network, **SETTINGS | {"radio": radio(channels)}, clock="reports")


def adopt(api, network, running=RING):
    configure(api, network, 2)
    return api.adopt(network=network, positions=square(time=at(0)), nodes=SLOTS, links=running)


def channels(plan):
    return {link["a"]["node"] + link["b"]["node"]: link["channel"] for link in plan["links"]}


def beams(plan):
    return [beam for stage in plan["schedule"]["stages"] for beam in stage["beams"]]


@pytest.mark.parametrize(
    ("running", "cause"),
    [
        ([pair("ab", channel=2)], "'a'-'b' is on channel 2, but radio.channels is 2"),
        ([pair("ab", a_antenna=1), pair("da", b_antenna=1, channel=1)], "antenna 1 of 'a' .* both channels 0 and 1"),
        ([pair("ab", a_power_backoff_db=-1)], "a_power_backoff_db"),
    ],
)
def test_an_impossible_adoption_is_refused_by_name(api, network, running, cause):
    with pytest.raises(RefusedError, match=f"INVALID_ARGUMENT: .*{cause}"):
        adopt(api, network, running)
    assert api.get_plan(network=network)["nodes"] == []


def test_a_radio_that_leaves_no_channel_is_refused_and_changes_nothing(api, network):
    configure(api, network, 2)
    api.put_constraints(network=network, disabled_channels=[0])
    before = api.get_network(network=network)
    for attempt in lambda: configure(api, network, 1), lambda: api.what_if(network=network, radio=radio(1)):
        with pytest.raises(RefusedError, match=r"INVALID_ARGUMENT: .*radio\.channels.*disabled_channels"):
            attempt()
    assert api.get_network(network=network) == before
    assert api.what_if(network=network, radio=radio(1), constraints={"gateways": ["a"]})["links"] == []


def test_a_previous_plan_may_have_any_channels(api):
    nodes = [node("a", 0), node("b", 1000, 300), node("c", 1000, -300)]
    request = {**SETTINGS, "nodes": nodes, "constraints": {"pinned": [pair("ab"), pair("ac")]}}
    first = api.plan(**request, time=at(0))
    for channel, link in enumerate(first["links"], start=6):
        link["channel"] = channel
    del first["schedule"]
    second = api.plan(**request, time=at(9), previous={"nodes": nodes, "plan": first})
    assert channels(second) == {"ab": 0, "ac": 0}
    assert {(beam["action"], beam["channel"]) for beam in beams(second)} == {("retune", 0)}


def test_an_adoption_keeps_its_channels_and_powers(api, network):
    plan = adopt(api, network, [pair("ab", a_power_backoff_db=3, b_power_backoff_db=5), *RING[1:]])
    assert (channels(plan), actions(plan)) == ({"ab": 0, "bc": 1, "cd": 0, "ad": 1}, {"reaim"})
    told = {beam["node"] + beam["peer"]: (beam["channel"], beam["power_backoff_db"]) for beam in beams(plan)}
    assert (told["ab"], told["ba"], told["cb"][0]) == ((0, pytest.approx(3)), (0, pytest.approx(5)), 1)
    exported = json.loads(api.export_plan(network=network, format="netjson")["text"])
    assert {link["source"] + link["target"]: link["properties"]["channel"] for link in exported["links"]} == channels(
        plan
    )


def test_a_frozen_ring_leaves_a_disabled_channel_and_nobody_is_cut_off(api, network):
    before = adopt(api, network)
    plan = api.edit_constraints(network=network, add={"disabled_channels": [1]}, frozen=True)
    assert channels(plan) == dict.fromkeys(links(before), 0)
    assert not any(stage["cut_off"] for stage in plan["schedule"]["stages"])
    own = [beam for beam in beams(api.get_node_plan(network=network, node="c")) if beam["action"] == "retune"]
    assert [(beam["peer"], beam["from_channel"], beam["channel"]) for beam in own] == [("b", 1, 0)]
    assert plan["churn"]["retunes"] == api.get_network(network=network)["summary"]["churn"]["retunes"] == 2


def test_antennas_follow_a_moving_network_through_its_channels(api, network):
    configure(api, network, 3)
    antennas, used = SimulatedAntennas(2000), set()
    for step in range(5):
        nodes = [each | {"heading_deg": 17.0 * step * index % 360} for index, each in enumerate(grid(3))]
        plan = NetworkPlan(**api.report(network=network, nodes=[each | {"time": at(9 * step)} for each in nodes]))
        antennas.move(plan.positions)
        antennas.obey(plan.schedule)
        assert_on_plan(antennas, plan)
        used |= {link.channel for link in plan.links}
    assert len(used) > 1


def test_a_summary_stored_before_margins_and_retunes_still_loads(api, network):
    stored = api.get_network(network=network)["summary"]
    del stored["thin_margins"], stored["churn"]["retunes"]
    summary = decode_summary(json.dumps(stored).encode(), network)
    assert (summary.thin_margins, summary.churn.retunes) == (0, 0)


def test_a_bridge_that_lacks_the_margin_is_counted(api, network):
    api.put_network(network=network, radio=radio(1, fade_margin_db=30))
    plan = api.report(network=network, nodes=square()[:2])
    assert plan["risks"]["thin_margins"] == [pair("ab")]
    assert api.get_network(network=network)["summary"]["thin_margins"] == 1

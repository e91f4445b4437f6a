"""What an operator can demand of a stored network."""

import pytest

from tests.support.networks import SETTINGS, actions, at, from_now, links, node, pair, slots, square
from tests.support.services import wait_until
from tests.support.transports import RefusedError, Rest

STAR = {
    "nodes": [{"id": name, "slot": int(name == "a")} for name in "abcd"],
    "links": [pair("ab"), pair("ca"), pair("ad")],
}


@pytest.fixture
def plan(api, network):
    return api.report(network=network, nodes=square())


def test_adopting_a_running_network_changes_none_of_it(api, network):
    plan = api.adopt(network=network, positions=square(), **STAR)
    assert (links(plan), slots(plan)) == ({"ab", "ac", "ad"}, {"a": 1, "b": 0, "c": 0, "d": 0})
    assert (plan["revision"], plan["method"], actions(plan)) == (1, "adopted", {"reaim"})
    assert links(api.report(network=network, nodes=square())) == links(plan)


def test_an_adopted_link_that_breaks_a_rule_is_dropped_and_flagged(api, network):
    plan = api.adopt(network=network, positions=square(), nodes=STAR["nodes"], links=[*STAR["links"], pair("bc")])
    assert plan["dropped"] == [pair("bc", asked_by="adoption", reason="same_slot")]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"positions": square()[:3]}, "'d' has no believed position"),
        ({"positions": [*square(), node("e", 5)]}, "'e' needs a slot"),
        ({"links": [pair("az")]}, "'a'-'z' does not join two of the nodes"),
        ({"links": [pair("ab"), pair("ba")]}, "listed twice"),
        ({"links": [pair("ab", b_antenna=4)]}, "'b' has no antenna 4"),
    ],
)
def test_an_adoption_that_makes_no_sense_changes_nothing(api, network, fields, cause):
    with pytest.raises(RefusedError, match=f"INVALID_ARGUMENT: .*{cause}"):
        api.adopt(network=network, **{"positions": square(), **STAR, **fields})
    assert api.get_plan(network=network)["revision"] == 0


def test_a_ban_holds_whichever_way_round_it_is_named(api, network, plan):
    link = min(links(plan))
    assert link not in links(api.put_constraints(network=network, banned=[pair(link[::-1])]))
    assert api.get_network(network=network)["constraints"]["banned"] == [pair(link[::-1])]


def test_a_ban_lifts_by_itself(api, network):
    api.report(network=network, nodes=square()[:2])
    api.put_constraints(network=network, banned=[pair("ab", expires=from_now(0.5))])
    wait_until(lambda: api.get_network(network=network)["constraints"]["banned"] == [])
    assert links(api.get_plan(network=network)) == {"ab"}


def test_a_ban_expires_on_the_networks_clock_and_names_the_split(api, network):
    api.put_network(network=network, **SETTINGS, clock="reports")
    api.put_constraints(network=network, banned=[pair("ab", expires=at(10))], gateways=["a", "z"])
    split = api.report(network=network, nodes=square(time=at(9))[:2])
    assert split["splits"] == [{"parts": [["a"], ["b"]], "causes": ["banned"]}]
    summary = api.get_network(network=network)["summary"]
    assert [summary[name] for name in ("islands", "parts", "lost_gateways", "nodes_without_gateway")] == [1, 2, 1, 1]
    assert links(api.report(network=network, nodes=square(time=at(10))[:2])) == {"ab"}


def test_pins_locks_drains_and_disabled_antennas_reach_the_plan(api, network, plan):
    plan = api.put_constraints(
        network=network,
        pinned=[pair("ca")],
        locked_slots=[{"id": "a", "slot": 1 - slots(plan)["a"]}],
        drained=["d"],
        disabled_antennas=[{"node": "b", "antenna": 0}],
        gateways=["c"],
    )
    assert "ac" in links(plan)
    assert slots(plan)["a"] == api.get_network(network=network)["constraints"]["locked_slots"][0]["slot"]
    assert sum("d" in link for link in links(plan)) == 1
    assert ("b", 0) not in {(link[end]["node"], link[end]["antenna"]) for link in plan["links"] for end in "ab"}
    assert plan["gateways"] == plan["schedule"]["roots"] == ["c"]


def test_a_pin_that_drifts_out_of_range_is_flagged(api, network, plan):
    api.put_constraints(network=network, pinned=[pair("ab")])
    drifted = api.report(network=network, nodes=[node("b", 2500, 500)])
    assert drifted["dropped"] == [pair("ab", asked_by="pin", reason="out_of_range")]


def test_a_contradiction_is_refused_by_name(api, network, plan):
    plan = api.put_constraints(network=network, pinned=[pair("ab"), pair("bc")])
    with pytest.raises(RefusedError, match=r"INVALID_ARGUMENT: constraints: .*odd ring"):
        api.edit_constraints(network=network, add={"pinned": [pair("ca")]})
    assert api.get_plan(network=network) == plan


def test_an_edit_leaves_the_other_constraints(api, network, plan):
    api.put_constraints(
        network=network, pinned=[pair("ab"), pair("cd")], locked_slots=[{"id": "a", "slot": 0}], drained=["d"]
    )
    edit = {"remove": {"pinned": [pair("ba")]}, "add": {"locked_slots": [{"id": "a", "slot": 1}], "gateways": ["a"]}}
    edited = api.edit_constraints(network=network, **edit, traffic="gateways")
    constraints = api.get_network(network=network)["constraints"]
    assert (constraints["pinned"], constraints["locked_slots"]) == ([pair("cd")], [{"id": "a", "slot": 1}])
    assert (constraints["drained"], constraints["traffic"], constraints["frozen"]) == (["d"], "gateways", False)
    assert api.edit_constraints(network=network, **edit) == edited


def test_a_frozen_network_only_reaims(api, network, plan):
    api.edit_constraints(network=network, frozen=True)
    joined = api.report(network=network, nodes=[node("e", 2000)])
    assert (links(joined), joined["splits"][0]["causes"]) == (links(plan), ["frozen"])
    with pytest.raises(RefusedError, match="INVALID_ARGUMENT: the network is frozen"):
        api.replan(network=network)
    assert api.edit_constraints(network=network, frozen=False)["splits"] == []


def test_a_full_plan_can_be_forced(api, network, plan):
    assert api.report(network=network, nodes=square())["mode"] == "reaim"
    forced = api.replan(network=network)
    assert (forced["mode"], forced["revision"]) == ("full", 3)


def test_what_if_changes_nothing(api, network, plan):
    before, link = api.get_network(network=network), min(links(plan))
    assert link not in links(api.what_if(network=network, failed=[pair(link)]))
    assert link not in links(api.what_if(network=network, constraints={"banned": [pair(link)]}))
    assert api.what_if(network=network, radio={"max_range_m": 10})["links"] == []
    assert api.what_if(network=network, options={"method": "greedy"}, full=True)["method"] == "greedy"
    supposed = api.what_if(network=network, without=["a"], nodes=[node("b", 90_000), node("e", 91_000)])
    assert (supposed["islands"], "establish" in actions(supposed)) == ([["b", "e"], ["c", "d"]], True)
    assert (api.get_plan(network=network), api.get_network(network=network)) == (plan, before)


def test_constraints_that_name_no_known_node_are_listed(api, network, plan):
    plan = api.put_constraints(network=network, pinned=[pair("ab"), pair("aB")], gateways=["z"])
    assert plan["unmet"] == [
        {"constraint": "pinned", "nodes": ["B", "a"], "reason": "unknown_node"},
        {"constraint": "gateways", "nodes": ["z"], "reason": "unknown_node"},
    ]
    assert len(api.report(network=network, nodes=[node("z", 2000)])["unmet"]) == 1


def test_an_antenna_that_is_gone_flags_only_its_own_entry(api, network, plan):
    api.put_constraints(network=network, disabled_antennas=[{"node": "a", "antenna": 3}], pinned=[pair("ab")])
    api.report(network=network, nodes=[node("a", 0, antennas=[{"mount_deg": 90}])])
    plan = api.edit_constraints(network=network, add={"gateways": ["a"]})
    assert plan["unmet"] == [{"constraint": "disabled_antennas", "nodes": ["a"], "reason": "no_such_antenna"}]
    assert "ab" in links(plan)
    with pytest.raises(RefusedError, match="no antenna 2"):
        api.edit_constraints(network=network, add={"disabled_antennas": [{"node": "a", "antenna": 2}]})


@pytest.mark.parametrize("expires", [3600, 1.9e9, "3600"])
def test_a_ban_cannot_expire_at_a_number(service, network, expires):
    with Rest(service) as rest, pytest.raises(RefusedError, match=r"banned\[0\].expires: should be an RFC 3339 time"):
        rest.put_constraints(network=network, banned=[pair("ab", expires=expires)])


def test_a_plan_for_gateways_states_what_they_can_exchange(api, network, plan):
    assert "estimated_traffic_mbps" not in plan
    plan = api.put_constraints(network=network, gateways=["a"], traffic="gateways")
    at_gateway = [link[end]["tx_rate_mbps"] for link in plan["links"] if link["a"]["node"] == "a" for end in "ab"]
    assert 0.5 * sum(at_gateway) < plan["estimated_traffic_mbps"] <= sum(at_gateway) + 0.01

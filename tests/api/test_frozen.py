"""A frozen network keeps its links through everything, and says what it cannot do meanwhile."""

import pytest

from tests.support.networks import SETTINGS, at, links, node, pair, slots, square
from tests.support.services import wait_until


@pytest.fixture
def frozen(api, network):
    """A path, which no planner would choose for a square."""
    api.put_network(network=network, **SETTINGS, clock="reports")
    api.put_constraints(network=network, frozen=True, pinned=[pair("ab")])
    nodes = [{"id": name, "slot": int(name in "ac")} for name in "abcd"]
    return api.adopt(network=network, positions=square(time=at(0)), nodes=nodes, links=[*map(pair, ["ab", "bc", "cd"])])


@pytest.mark.parametrize("together", [True, False], ids=["together", "in turn"])
def test_its_links_return_with_its_feed(api, network, frozen, together):
    api.put_network(network=network, **SETTINGS, silence={"lost_after_s": 0.05})
    wait_until(lambda: api.get_plan(network=network)["lost"] == ["a", "b", "c", "d"])
    api.put_network(network=network, **SETTINGS)
    for nodes in [square()] if together else [[each] for each in square()]:
        plan = api.report(network=network, nodes=nodes)
    assert (links(plan), slots(plan), plan["method"]) == (links(frozen), slots(frozen), "adopted")


@pytest.mark.parametrize("link", ["ab", "bc"], ids=["pinned", "not pinned"])
def test_a_link_that_goes_down_and_up_returns(api, network, frozen, link):
    api.report(network=network, nodes=[], links=[pair(link, up=False)])
    down = api.report(network=network, nodes=square(time=at(1)))
    assert [(each["a"] + each["b"], each["reason"]) for each in down["dropped"]] == [(link, "failed")]
    assert links(api.report(network=network, nodes=[], links=[pair(link, up=True)])) == links(frozen)


def test_a_link_returns_with_its_range_with_or_without_a_stored_network(api, network, frozen):
    previous = {"nodes": frozen["positions"], "plan": frozen, "constraints": {"frozen": True}}
    for x_m, kept in (-1500, {"ab", "bc"}), (-1600, {"ab", "bc"}), (0, links(frozen)):
        nodes = [*square()[:3], node("d", x_m, 1000)]
        unstored = api.plan(**SETTINGS, nodes=nodes, constraints={"frozen": True}, previous=previous)
        assert links(api.report(network=network, nodes=nodes)) == links(unstored) == kept
        previous |= {"nodes": nodes, "plan": unstored}


def test_what_the_freeze_stops_is_named_until_it_is_done(api, network, frozen):
    asked = {"drained": ["c", "d"], "locked_slots": [{"id": "a", "slot": 0}], "pinned": [pair("da")]}
    plan = api.edit_constraints(network=network, add=asked)
    assert (links(plan), slots(plan)) == (links(frozen), slots(frozen))
    assert [(each["constraint"], each["nodes"], each["reason"]) for each in plan["unmet"]] == [
        ("pinned", ["a", "d"], "frozen"),
        ("locked_slots", ["a"], "frozen"),
        ("drained", ["c"], "frozen"),
    ]
    assert api.edit_constraints(network=network, frozen=False)["unmet"] == []

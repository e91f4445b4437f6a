"""Commands lead from what the antennas have been told."""

import pytest

from tests.support.networks import SETTINGS, actions, at, links, node, pair, slots, square
from tests.support.transports import RefusedError


def changes(plan):
    """Each stage that does more than aim, by its time."""
    stages = {
        stage["takes_effect"]: (
            {(b["node"], b["action"], b["peer"]) for b in stage["beams"] if b["action"] in ("establish", "release")},
            {(change["id"], change["slot"]) for change in stage["slots"]},
            stage["cut_off"],
        )
        for stage in plan["schedule"]["stages"]
    }
    return {time: stage for time, stage in stages.items() if stage[0] or stage[1]}


def banning_a_link_in_use(api, network):
    """Three nodes have room for two links, so the ban needs a new link, a flip and a release."""
    api.put_network(network=network, **SETTINGS, clock="reports", timing={"stage_s": 2})
    api.put_constraints(network=network, gateways=["a"])
    api.report(network=network, nodes=square(time=at(0))[:3])
    settled = api.report(network=network, nodes=square(time=at(9))[:3])
    return api.edit_constraints(network=network, add={"banned": [pair(min(links(settled)))]})


def test_a_small_move_carries_pending_stages_on_at_their_times_with_their_cut_off(api, network):
    banned = banning_a_link_in_use(api, network)
    assert len(changes(banned)) == 3
    assert any(cut_off for *_, cut_off in changes(banned).values())
    moved = api.report(network=network, nodes=[node("c", 1000.5, 1000, time=at(9.05))])
    assert moved["revision"] == banned["revision"] + 1
    assert changes(moved) == changes(banned)
    assert actions(api.report(network=network, nodes=square(time=at(16))[:3])) == {"reaim"}


def test_a_change_of_clock_does_not_leave_pending_stages_years_ahead(api, network):
    api.put_network(network=network, **SETTINGS, timing={"lead_s": 500})
    pending = api.report(network=network, nodes=square()[:2])
    api.put_network(network=network, **SETTINGS, timing={"lead_s": 500}, clock="reports")
    carried = changes(api.get_plan(network=network))
    (linking,) = changes(pending).values()
    assert carried == {"1970-01-01T00:08:20Z": linking}
    assert changes(api.report(network=network, nodes=square(time=at(0))[:2])) == {}


def test_two_nodes_adopted_in_one_slot_are_told_to_flip_and_link(api, network):
    both = [{"id": name, "slot": 0} for name in "ab"]
    plan = api.adopt(network=network, positions=square()[:2], nodes=both, links=[])
    ((beams, flips, _),) = changes(plan).values()
    assert beams == {("a", "establish", "b"), ("b", "establish", "a")}
    assert flips == {entry for entry in slots(plan).items() if entry[1] == 1} != set()


def test_an_adopted_link_is_released_if_it_is_dropped_and_handed_over_if_its_antenna_cannot_serve(api, network):
    nodes = [{"id": name, "slot": int(name == "a")} for name in "abc"]
    running = [pair("ab", a_antenna=3), pair("ac"), pair("bc")]
    plan = api.adopt(network=network, positions=square()[:3], nodes=nodes, links=running)
    assert [beams for beams, *_ in changes(plan).values()] == [{("b", "release", "c"), ("c", "release", "b")}]
    handovers = [beam for beam in plan["schedule"]["stages"][0]["beams"] if beam["action"] == "handover"]
    assert [(beam["node"], beam["from_antenna"], beam["antenna"]) for beam in handovers] == [("a", 3, 1)]


def test_a_plan_that_is_not_stored_carries_on_the_stages_of_its_previous_plan(api):
    request = {**SETTINGS, "nodes": square(), "timing": {"stage_s": 2}}
    first = api.plan(**request, time=at(0))
    second = api.plan(**request, time=at(0.05), previous={"nodes": square(), "plan": first})
    assert changes(second) == changes(first) != {}
    first["schedule"]["stages"] *= 2
    with pytest.raises(RefusedError, match=r"INVALID_ARGUMENT: .*in order of time"):
        api.plan(**request, time=at(1), previous={"nodes": square(), "plan": first})

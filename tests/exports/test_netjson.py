import json

import pytest
from netdiff import NetJsonParser, diff

from meshsteer.exports.netjson import WEAK_LINK_COST, to_netjson
from meshsteer.radio.settings import Radio
from meshsteer.simulation.fleets import Swarm
from tests.quick_plans import greedy_plan, local, two_channels


def parsed(nodes, **extra):
    return NetJsonParser(json.dumps(to_netjson(nodes, greedy_plan(nodes, **extra)), allow_nan=False))


def test_openwisp_reads_the_planned_graph():
    nodes = Swarm(12, 2000).nodes()
    graph = parsed(nodes).graph
    assert {tuple(sorted(edge)) for edge in graph.edges} == {link.key for link in greedy_plan(nodes).links}
    assert graph.nodes["uav-01"]["location"] == {"lat": nodes[0].lat_deg, "lng": nodes[0].lon_deg}


def test_openwisp_sees_what_changed():
    before, after = parsed(local(a=(0, 0), b=(1000, 0))), parsed(local(a=(0, 0), b=(1000, 0), c=(2500, 0)))
    assert [{link["source"], link["target"]} for link in diff(before, after)["added"]["links"]] == [{"b", "c"}]


def test_a_link_states_its_channel_powers_and_margin():
    graph = NetJsonParser(json.dumps(to_netjson(*two_channels()))).graph
    found = [[graph["b"][peer][name] for name in ("channel", "b_power_backoff_db", "thin_margin")] for peer in "ac"]
    assert found == [[0, 0, False], [1, 6.5, True]]


def test_cost_is_milliseconds_a_megabit_and_finite_for_a_weak_link():
    nodes = local(a=(0, 0), b=(1000, 0))
    assert parsed(nodes).graph["a"]["b"]["weight"] == pytest.approx(1000 / 26.79, rel=1e-3)
    weak = parsed(nodes, radio=Radio(max_range_m=2000, min_sinr_db=50)).graph["a"]["b"]
    assert (weak["weight"], weak["weak"]) == (WEAK_LINK_COST, True)

"""Stored networks, from creation to deletion."""

import json

import pytest

from tests.support.networks import SETTINGS, actions, links, node, positions, square
from tests.support.services import running_service
from tests.support.transports import RefusedError


def test_a_new_network_has_an_empty_plan(api, network):
    plan = api.get_plan(network=network)
    assert (plan["revision"], plan["nodes"], plan["links"]) == (0, [], [])
    described = api.get_network(network=network)
    assert (described["id"], described["clock"], described["radio"]["beamwidth_deg"]) == (network, "wall", 60)


def test_reports_give_a_stored_plan(api, network):
    plan = api.report(network=network, nodes=square())
    assert (plan["revision"], plan["mode"], plan["rejected"]) == (1, "full", [])
    assert plan["islands"] == [["a", "b", "c", "d"]]
    assert actions(plan) == {"establish"}
    assert api.get_plan(network=network) == plan


def test_some_nodes_may_report_without_the_others(api, network):
    first = api.report(network=network, nodes=square())
    second = api.report(network=network, nodes=[node("a", 5, 0)])
    assert {name: place["x_m"] for name, place in positions(second).items()} == {"a": 5, "b": 1000, "c": 1000, "d": 0}
    assert (second["revision"], second["previous_plan_id"]) == (2, first["plan_id"])
    assert api.get_plan(network=network, revision=1) == first
    with pytest.raises(RefusedError, match="NOT_FOUND: revision 3"):
        api.get_plan(network=network, revision=3)


def test_putting_the_same_settings_changes_nothing(api, network):
    plan = api.report(network=network, nodes=square())
    assert api.put_network(network=network, **SETTINGS)["summary"]["nodes"] == 4
    assert api.get_plan(network=network) == plan


def test_new_settings_give_a_new_plan(api, network):
    api.report(network=network, nodes=square())
    api.put_network(network=network, **SETTINGS | {"radio": {"max_range_m": 500}})
    plan = api.get_plan(network=network)
    assert (len(plan["islands"]), actions(plan)) == (4, {"release"})


@pytest.mark.parametrize("name", ["e", "a/b ?#%2F", "été-🚁", "<script>\"'"])
def test_a_node_of_any_name_joins_and_leaves(api, network, name):
    joined = api.report(network=network, nodes=[*square(), node(name, 2000)])
    part = api.get_node_plan(network=network, node=name)
    assert part["links"] == [link for link in joined["links"] if name in (link["a"]["node"], link["b"]["node"])]
    beams = [beam for stage in part["schedule"]["stages"] for beam in stage["beams"]]
    assert [beam["node"] for beam in beams] == [name] * len(part["links"]) != []
    assert api.remove_node(network=network, node=name)["islands"] == [["a", "b", "c", "d"]]
    for operation in api.remove_node, api.get_node_plan:
        with pytest.raises(RefusedError, match="NOT_FOUND: the network has no node"):
            operation(network=network, node=name)


def test_an_emptied_network_may_change_its_kind_of_position(api, network):
    geodetic = [{"id": "a", "lat_deg": 60, "lon_deg": 10}, {"id": "b", "lat_deg": 60.01, "lon_deg": 10.02}]
    api.report(network=network, nodes=[node("a", 0)])
    with pytest.raises(RefusedError, match="INVALID_ARGUMENT: nodes: mixed coordinate kinds"):
        api.report(network=network, nodes=geodetic)
    api.remove_node(network=network, node="a")
    assert api.report(network=network, nodes=geodetic)["links"][0]["distance_m"] == pytest.approx(1576.8, abs=0.1)


def test_a_deleted_network_is_not_found(api, network):
    assert api.delete_network(network=network) == {}
    for operation in api.get_network, api.get_plan, api.delete_network, api.replan, api.what_if:
        with pytest.raises(RefusedError, match="NOT_FOUND: there is no network"):
            operation(network=network)
    with pytest.raises(RefusedError, match="NOT_FOUND"):
        api.report(network=network, nodes=square())


def test_networks_are_listed_in_pages(tmp_path, transport):
    with running_service(tmp_path) as service, transport(service) as api:
        for name in "cBad":
            api.put_network(network=name, **SETTINGS)
        first = api.list_networks(page_size=2)
        last = api.list_networks(page_size=2, page_token=first["next_page_token"])
    assert [[summary["id"] for summary in page["networks"]] for page in (first, last)] == [["B", "a"], ["c", "d"]]
    assert "next_page_token" not in last


def test_a_plan_exports(api, network):
    nodes = [{"id": "a", "lat_deg": 60, "lon_deg": 10}, {"id": "b", "lat_deg": 60.01, "lon_deg": 10}]
    assert links(api.report(network=network, nodes=nodes)) == {"ab"}
    graph = json.loads(api.export_plan(network=network, format="netjson")["text"])
    assert (graph["label"], graph["links"][0]["target"]) == (network, "b")
    geojson = api.export_plan(network=network, format="geojson")
    assert geojson["media_type"] == "application/geo+json"
    assert json.loads(geojson["text"])["features"][-1]["geometry"]["coordinates"] == [[10, 60, 0], [10, 60.01, 0]]


def test_local_positions_have_no_geojson(api, network):
    api.report(network=network, nodes=square())
    with pytest.raises(RefusedError, match="INVALID_ARGUMENT: format: GeoJSON needs WGS84"):
        api.export_plan(network=network, format="geojson")

import threading

import pytest

from meshsteer.client import Client
from meshsteer.control import requests
from meshsteer.control.config import NetworkSettings
from meshsteer.control.reports import LinkReport, NodeReport
from meshsteer.errors import InvalidError, NotFoundError, UnavailableError
from meshsteer.planning.constraints import Constraints, Pair
from tests.support.networks import SETTINGS, node, pair, square
from tests.support.postgres import free_port
from tests.support.services import running_service
from tests.support.transports import Rest

SQUARE = [NodeReport(**fields) for fields in square()]


@pytest.fixture(scope="module")
def client(service):
    with Client(service.url) as connected:
        yield connected


def test_every_operation(client):
    assert client.put_network("client", NetworkSettings(**SETTINGS)).radio.max_range_m == 2000
    running = {"nodes": [{"id": name, "slot": index % 2} for index, name in enumerate("abcd")], "links": [pair("ab")]}
    adopted = client.adopt(requests.AdoptRequest(network="client", positions=SQUARE, **running))
    assert client.report("client", links=[LinkReport(a="a", b="b", up=True)]).link_states[0].up
    assert client.get_plan("client", revision=1) == adopted
    assert client.put_constraints("client", Constraints(gateways=["a"])).gateways == ["a"]
    assert client.edit_constraints(
        requests.EditConstraintsRequest(network="client", add={"gateways": ["b"]})
    ).gateways == ["a", "b"]
    assert client.what_if(requests.WhatIfRequest(network="client", without=["a", "b"])).islands == [["c", "d"]]
    plan = client.replan("client")
    previous = requests.PreviousPlan(nodes=SQUARE, plan=plan)
    assert client.plan(requests.PlanRequest(**SETTINGS, nodes=SQUARE, previous=previous)).links == plan.links
    assert client.get_node_plan("client", "a").slot == plan.nodes[0].slot
    assert client.export("client", "netjson")["type"] == "NetworkGraph"
    assert client.get_network("client").summary in client.list_networks(page_size=1)
    client.delete_network("client")
    with pytest.raises(NotFoundError, match="no network 'client'"):
        client.get_plan("client")


def test_a_refusal_is_raised_with_its_cause(client, network):
    with pytest.raises(InvalidError, match="cannot link to itself"):
        client.put_constraints(network, Constraints(pinned=[Pair(a="a", b="a")]))


@pytest.mark.parametrize("name", ["..", "a/../b", "line\u2028end", "100%"])
def test_awkward_ids_survive_paths_and_events(client, network, name):
    client.report(network, [NodeReport(**node(name, 0))])
    assert next(client.watch(network, node=name)).node_plan == client.get_node_plan(network, name)
    assert client.remove_node(network, name).nodes == []


def test_a_dead_address_is_passed_over_or_reported(service, network):
    dead = f"http://127.0.0.1:{free_port()}"
    with Client([dead, service.url]) as client:
        assert client.get_plan(network).revision == 0
    with Client(dead, retry_s=0.05) as client, pytest.raises(UnavailableError, match="cannot reach"):
        client.get_plan(network)


def test_a_watch_resumes_across_a_restart(tmp_path):
    port, seen = free_port(), []

    def report(service):
        with Rest(service) as rest:
            rest.put_network(network="n", **SETTINGS)
            rest.report(network="n", nodes=square())

    with Client(f"http://127.0.0.1:{port}") as client:
        events = client.watch("n")
        with running_service(tmp_path, http_port=port) as service:
            report(service)
            seen.append(next(events))
        watcher = threading.Thread(target=lambda: seen.extend(next(events) for _ in range(2)), daemon=True)
        watcher.start()
        with running_service(tmp_path) as unseen:
            report(unseen)
            report(unseen)
        with running_service(tmp_path, http_port=port):
            watcher.join(30)
            client.delete_network("n")
            with pytest.raises(NotFoundError):
                next(events)
    assert [(event.snapshot, event.plan.revision) for event in seen] == [(True, 1), (False, 2), (False, 3)]

"""Watches, and the two-way stream."""

import queue
from contextlib import ExitStack

import pytest

from meshsteer.api.operations import REPORT
from tests.support.networks import SETTINGS, node, square
from tests.support.services import wait_until
from tests.support.transports import Grpc, RefusedError, Rest, grpc_refusals, grpc_request, metric


def after(plan):
    return {"after_revision": plan["revision"], "after_plan_id": plan["plan_id"]}


def test_a_watch_starts_with_a_snapshot_and_ends_with_the_network(api, network):
    first = api.report(network=network, nodes=square(heading_deg=10))
    with api.watch(network=network) as events:
        assert next(events) == {"snapshot": True, "plan": first}
        second = api.report(network=network, nodes=[node("a", 1)])
        assert next(events) == {"snapshot": False, "plan": second}
        assert second["positions"][0] == node("a", 1, heading_deg=10)
        api.delete_network(network=network)
        with pytest.raises(RefusedError, match=r"NOT_FOUND: network .* was deleted"):
            next(events)


def test_a_watch_of_no_network_is_refused(api):
    with pytest.raises(RefusedError, match="NOT_FOUND"), api.watch(network="missing") as events:
        next(events)


def test_a_node_watches_only_its_own_part(api, network):
    with api.watch(network=network, node="a") as events:
        assert next(events)["node_plan"]["status"] == "absent"
        api.report(network=network, nodes=square())
        assert next(events) == {"snapshot": False, "node_plan": api.get_node_plan(network=network, node="a")}


def test_revisions_reused_after_a_wipe_give_a_snapshot(api, network):
    held = [api.report(network=network, nodes=square()) for _ in range(10)][-1]
    api.delete_network(network=network)
    api.put_network(network=network, **SETTINGS)
    for revision in range(1, 16):
        latest = api.report(network=network, nodes=square())
        if revision in (10, 11, 15):
            for resume in after(held), {"after_revision": 10}:
                with api.watch(network=network, **resume) as events:
                    assert next(events) == {"snapshot": True, "plan": latest}


def test_a_browser_resumes_from_the_last_event_id(service, network):
    with Rest(service) as rest:
        first, second = (rest.report(network=network, nodes=square()) for _ in range(2))
        headers = {"last-event-id": f"1-{first['plan_id']}"}
        with rest.connection.stream("GET", f"/v1/networks/{network}/watch", headers=headers) as response:
            lines = response.iter_lines()
            assert response.headers["content-type"] == "text/event-stream"
            assert next(lines) == f"id: 2-{second['plan_id']}"
            assert next(lines).startswith('data: {"snapshot":false')


def test_open_watches_do_not_use_up_the_workers(service, api, network):
    with ExitStack() as stack:
        watches = [stack.enter_context(api.watch(network=network)) for _ in range(200)]
        assert {next(events)["plan"]["revision"] for events in watches} == {0}
        assert metric(service, "streams") >= 200
        plan = api.report(network=network, nodes=square())
        assert all(next(events)["plan"] == plan for events in watches)
    wait_until(lambda: metric(service, "streams") < 10)


def test_a_stream_answers_each_report_in_order(service, network):
    reports = [grpc_request(REPORT, {"network": network, "nodes": [node("a", 0), node(f"n{x}", x)]}) for x in range(3)]
    reports += [grpc_request(REPORT, {"network": network, "nodes": [node("a", x)]}) for x in range(1, 100)]
    with Grpc(service) as rpc:
        plans = list(rpc.stub.StreamReports(iter(reports), **rpc.options))
    assert len(plans) == len(reports)
    assert [plan.revision for plan in plans] == sorted(plan.revision for plan in plans)
    assert all(plan.positions[0].x_m >= report.nodes[0].x_m for plan, report in zip(plans, reports, strict=True))
    assert plans[-1].positions[0].x_m == 99


def test_a_client_that_leaves_mid_answer_is_no_error(service, network, caplog):
    request = grpc_request(REPORT, {"network": network, "nodes": [node(f"{x:0128}", 3000 * x) for x in range(30)]})
    with Grpc(service) as rpc:
        plans = rpc.stub.StreamReports(iter([request] * 2000), **rpc.options)
        next(plans)
        wait_until(lambda: metric(service, "queue_depth") == 0)
        plans.cancel()
        wait_until(lambda: metric(service, "streams") == 0)
    assert caplog.messages == []


def test_a_bad_message_ends_a_stream_after_the_earlier_answers(service, network):
    outbox = queue.Queue()
    with Grpc(service) as rpc:
        plans = rpc.stub.StreamReports(iter(outbox.get, None), **rpc.options)
        for nodes in square(), [{"id": "a", "x_m": 1}]:
            outbox.put(grpc_request(REPORT, {"network": network, "nodes": nodes}))
        assert next(plans).revision == 1
        with pytest.raises(RefusedError, match=r"INVALID_ARGUMENT: nodes\[0\]: needs both"), grpc_refusals():
            next(plans)
        outbox.put(None)

"""Plans that are not stored give way to those that are, and end when their caller leaves."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from meshsteer.api.operations import PLAN, WHAT_IF
from meshsteer.runtime import priority
from meshsteer.runtime.priority import Abandoned, Priority
from tests.support.networks import SETTINGS, grid, node, square
from tests.support.services import running_service, wait_until
from tests.support.transports import Grpc, RefusedError, Rest, grpc_request, metric


@contextmanager
def asking(service, transport, operation, nodes, options=SETTINGS["options"]):
    """A caller that leaves at the end of the block. A what-if is of the network `n`."""
    fields = {"radio": SETTINGS["radio"], "options": options, "nodes": nodes}
    if transport is Rest:
        with closing(HTTPConnection(urlsplit(service.url).netloc)) as connection:
            path = operation.path.format(network="n")
            connection.request("POST", path, json.dumps(fields), {"content-type": "application/json"})
            yield
    else:
        with Grpc(service) as rpc:
            request = grpc_request(operation, fields | dict.fromkeys(operation.path_fields, "n"))
            call = getattr(rpc.stub, operation.rpc).future(request)
            yield
            call.cancel()


def wait_for_depth(service, depth):
    wait_until(lambda: metric(service, "queue_depth") == depth)


@pytest.mark.parametrize("operation", [PLAN, WHAT_IF], ids=lambda operation: operation.name)
def test_a_plan_ends_when_its_caller_leaves(tmp_path, transport, planner, operation, caplog):
    with running_service(tmp_path, load=planner.load, workers=1) as service, transport(service) as api:
        api.put_network(network="n", **SETTINGS)
        with asking(service, transport, operation, [node("endless", 0)]):
            assert planner.holding.wait(30)
            with asking(service, transport, operation, [node("queued", 0)]):
                wait_for_depth(service, 2)
            wait_for_depth(service, 1)
        wait_for_depth(service, 0)
        api.plan(**SETTINGS, nodes=[node("next", 0)])
        assert [each.id for problem in planner.problems for each in problem.nodes] == ["endless", "next"]
        assert metric(service, "requests_total", operation=operation.name, code="cancelled") == 2
        assert (metric(service, "plan_failures_total"), caplog.messages) == (0, [])


def test_a_plan_ends_at_its_grpc_deadline(tmp_path, planner):
    with running_service(tmp_path, load=planner.load, workers=1) as service, Grpc(service) as rpc:
        call = rpc.stub.Plan.future(grpc_request(PLAN, SETTINGS | {"nodes": [node("endless", 0)]}), timeout=1)
        assert call.code().name == "DEADLINE_EXCEEDED"
        assert len(rpc.plan(**SETTINGS, nodes=square())["nodes"]) == 4


def test_a_real_search_ends_when_its_caller_leaves(service, transport):
    planned = metric(service, "plans_total"), metric(service, "fallbacks_total")
    with asking(service, transport, PLAN, grid(6), {"time_budget_ms": 60_000}):
        wait_for_depth(service, 1)
        busy_s = time.process_time() + 1  # By then it is past the model, and searching.
        wait_until(lambda: time.process_time() > busy_s)
    wait_for_depth(service, 0)
    assert (metric(service, "plans_total"), metric(service, "fallbacks_total")) == planned


def test_an_abandoned_plan_keeps_its_place_until_its_thread_is_free(tmp_path, transport, planner):
    with running_service(tmp_path, load=planner.load, max_queue=32) as service, transport(service) as api:
        with asking(service, transport, PLAN, [node("slow", 0)]):
            assert planner.holding.wait(30)
        wait_until(lambda: metric(service, "requests_total", code="cancelled"))
        with pytest.raises(RefusedError, match="RESOURCE_EXHAUSTED"):
            api.plan(**SETTINGS, nodes=square())
        planner.release.set()
        wait_for_depth(service, 0)
        assert len(api.plan(**SETTINGS, nodes=square())["nodes"]) == 4


@pytest.mark.parametrize("ending", ["stored", "left"])
def test_an_unstored_plan_pauses_while_a_stored_one_waits(monkeypatch, ending):
    monkeypatch.setattr(priority, "SHARE_OF_A_CORE", 1e-4)  # So 10 ms of work earn a pause of 100 s.
    order, left, worked = Priority(), threading.Event(), threading.Event()

    def plan():
        with order.unstored(left) as checkpoint:
            until_s = time.thread_time() + 0.01
            while time.thread_time() < until_s:
                pass
            worked.set()
            checkpoint()

    with ThreadPoolExecutor() as threads:
        with order.stored():
            running = threads.submit(plan)
            assert worked.wait(30)
            with pytest.raises(TimeoutError):
                running.result(0.1)
            if ending == "left":
                order.abandon(left)
                assert isinstance(running.exception(30), Abandoned)
        assert ending == "left" or running.result(30) is None


def test_a_service_that_is_always_busy_still_makes_unstored_plans(tmp_path, planner):
    with (
        running_service(tmp_path, load=planner.load, workers=1) as service,
        Rest(service) as rest,
        ThreadPoolExecutor() as threads,
    ):
        rest.put_network(network="n", **SETTINGS)
        threads.submit(rest.report, network="n", nodes=[node("slow", 0)])
        assert planner.holding.wait(30)
        try:
            assert len(rest.plan(**SETTINGS, nodes=square())["nodes"]) == 4
            assert rest.get_plan(network="n")["revision"] == 0
        finally:
            planner.release.set()

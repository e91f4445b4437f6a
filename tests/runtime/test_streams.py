"""A stream of reports applies nothing after a refusal, whatever its cause."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import grpc
import pytest

from meshsteer.api.operations import REPORT
from meshsteer.v1.meshsteer_pb2 import NetworkPlan
from tests.support.networks import SETTINGS, node, slots
from tests.support.planners import FaultyPlanner
from tests.support.services import running_service, wait_until
from tests.support.transports import Grpc, Rest, metric
from tests.support.transports import grpc_request as request

ADMIN, REPORTER = "a" * 32, "r" * 32


def message(network, *nodes):
    return request(REPORT, {"network": network, "nodes": list(nodes)}).SerializeToString()


def streamed(service, messages, token=None):
    """The answers, and the status that ended the stream."""
    answers = []
    with Grpc(service, token) as rpc:
        method = rpc.connection.stream_stream("/meshsteer.v1.Controller/StreamReports", None, NetworkPlan.FromString)
        try:
            for answer in method(iter(messages), **rpc.options):
                answers.append(answer)
        except grpc.RpcError as error:
            return answers, error.code().name
    return answers, "OK"


def nodes_of(rest, network):
    """Once all that was queued has been applied."""
    return list(slots(rest.report(network=network, nodes=[])))


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    (folder / "tokens").write_text(f"{ADMIN}\n{REPORTER} report one two missing full\n")
    settings = {"token_file": folder / "tokens", "max_nodes": 4, "max_body_bytes": 8000}
    with running_service(folder, load=FaultyPlanner().load, **settings) as service, Rest(service, ADMIN) as rest:
        for network in "private", "full":
            rest.put_network(network=network, **SETTINGS)
        rest.report(network="full", nodes=[node(name, 100 * x) for x, name in enumerate("wxyz")])
        with closing(sqlite3.connect(folder / "meshsteer.db")) as database, database:
            fail = "BEGIN SELECT abs(-9223372036854775807 - 1); END"  # An overflow, which fails the write.
            database.execute(f"CREATE TRIGGER fail BEFORE UPDATE ON networks WHEN NEW.id = 'full' {fail}")
        yield service


@pytest.mark.parametrize("last", ["one", "two"])
@pytest.mark.parametrize(
    ("bad", "status"),
    [
        pytest.param(b"\xff\xff", "INVALID_ARGUMENT", id="undecodable"),
        pytest.param(bytes(3000), "INVALID_ARGUMENT", id="too large"),
        pytest.param(message("one", {"id": "b", "x_m": 1}), "INVALID_ARGUMENT", id="invalid"),
        pytest.param(message("private", node("b", 1)), "PERMISSION_DENIED", id="forbidden"),
        pytest.param(message("missing", node("b", 1)), "NOT_FOUND", id="unknown network"),
        pytest.param(message("one", {"id": "b", "lat_deg": 1, "lon_deg": 1}), "INVALID_ARGUMENT", id="by the state"),
        pytest.param(message("full", node("b", 1)), "INVALID_ARGUMENT", id="by another state"),
        pytest.param(message("two", node("poison", 1)), "UNAVAILABLE", id="planner"),
        pytest.param(message("full", node("w", 1)), "UNAVAILABLE", id="database"),
    ],
)
def test_nothing_after_a_refusal_is_applied(guarded, bad, status, last):
    with Rest(guarded, ADMIN) as rest:
        for network in "one", "two":
            rest.put_network(network=network, **SETTINGS)
        try:
            later = [message(last, node("c", 500))] * 3
            answers, ending = streamed(guarded, [message("one", node("a", 0)), bad, *later], REPORTER)
            assert ([[each.id for each in plan.nodes] for plan in answers], ending) == ([["a"]], status)
            assert (nodes_of(rest, "one"), nodes_of(rest, "two")) == (["a"], [])
        finally:
            for network in "one", "two":
                rest.delete_network(network=network)


def test_nothing_after_an_overload_is_applied(tmp_path, planner):
    with (
        running_service(tmp_path, load=planner.load, max_queue=8, workers=2) as service,
        Rest(service) as rest,
        ThreadPoolExecutor() as threads,
    ):
        for network in "one", "two":
            rest.put_network(network=network, **SETTINGS)
        messages = [message("one", node(name, 100 * x)) for x, name in enumerate(["slow", "a", "refused"])]
        stream = threads.submit(streamed, service, [*messages, message("two", node("c", 0))])
        wait_until(lambda: metric(service, "requests_total", code="overloaded"))
        planner.release.set()
        answers, ending = stream.result()
        assert (len(answers), ending) == (2, "RESOURCE_EXHAUSTED")
        assert (nodes_of(rest, "one"), nodes_of(rest, "two")) == (["a", "slow"], [])


def test_messages_that_wait_together_share_a_plan_and_fail_no_other_client(tmp_path, planner):
    with (
        running_service(tmp_path, load=planner.load, workers=2) as service,
        Rest(service) as rest,
        ThreadPoolExecutor() as threads,
    ):
        for network in "one", "two":
            rest.put_network(network=network, **SETTINGS)
        threads.submit(rest.report, network="one", nodes=[node("slow", -100)])
        assert planner.holding.wait(30)
        good = [message(network, node(name, 100 * x)) for network in ("one", "two") for x, name in enumerate("abc")]
        bad = [message("one", {"id": "x", "lat_deg": 1, "lon_deg": 1}), message("one", node("y", 900))]
        streams = []
        for messages, depth in (bad, 3), (good, 9):
            streams.append(threads.submit(streamed, service, messages))
            wait_until(lambda depth=depth: metric(service, "queue_depth") == depth)
        planner.release.set()
        assert streams[0].result() == ([], "INVALID_ARGUMENT")
        assert [(plan.network, plan.revision) for plan in streams[1].result()[0]] == [("one", 2)] * 3 + [("two", 1)] * 3
        assert (nodes_of(rest, "one"), metric(service, "queue_depth")) == ([*"abc", "slow"], 0)

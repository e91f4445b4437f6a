"""Starting, health, metrics and logs."""

import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from meshsteer.errors import StartError
from meshsteer.metrics import NETWORK_GAUGES
from meshsteer.runtime.engine import load_engine
from meshsteer.v1.meshsteer_pb2 import ListNetworksRequest
from tests.support.networks import SETTINGS, from_now, links, node, square
from tests.support.services import running_service, wait_until
from tests.support.transports import Grpc, Rest, metric


def is_serving(rpc):
    request = health_pb2.HealthCheckRequest(service="meshsteer.v1.Controller")
    return health_pb2_grpc.HealthStub(rpc.connection).Check(request).status == health_pb2.HealthCheckResponse.SERVING


def test_it_is_alive_at_once_and_ready_when_warm(tmp_path):
    warm = threading.Event()

    def load(*arguments):
        assert warm.wait(30)
        return load_engine(*arguments)

    with (
        running_service(tmp_path, load=load, wait=False, device="cpu") as service,
        Rest(service) as rest,
        Grpc(service) as rpc,
    ):
        assert rest.connection.get("/healthz").status_code == 200
        assert rest.connection.get("/readyz").json() == {"ready": False, "detail": "warming up"}
        assert not is_serving(rpc)
        with ThreadPoolExecutor() as threads:
            early = threads.submit(rest.plan, **SETTINGS, nodes=square()[:2])
            wait_until(lambda: metric(service, "queue_depth") == 1)
            warm.set()
            assert links(early.result()) == {"ab"}
        ready = rest.connection.get("/readyz").json()
        assert (ready["ready"], ready["device"], is_serving(rpc)) == (True, "cpu", True)
        assert metric(service, "info", backend=ready["backend"], device="cpu") == metric(service, "ready") == 1


def test_without_its_model_it_serves_and_says_so(tmp_path):
    with running_service(tmp_path, model_dir=tmp_path / "missing") as service, Rest(service) as rest:
        assert rest.connection.get("/readyz").json()["backend"] == "none"
        assert rest.plan(radio=SETTINGS["radio"], nodes=square())["method"] == "search"
        assert metric(service, "fallbacks_total") == 1


def test_grpc_describes_itself(service):
    with Grpc(service) as rpc:
        described = ProtoReflectionDescriptorDatabase(rpc.connection)
        assert {"meshsteer.v1.Controller", "grpc.health.v1.Health"} <= set(described.get_services())
        assert described.FindFileContainingSymbol("meshsteer.v1.NetworkPlan").package == "meshsteer.v1"


@pytest.mark.parametrize("taken", ["http_port", "grpc_port", "data_dir"])
def test_what_another_service_holds_is_not_shared(service, tmp_path, taken):
    held = {
        "http_port": urlsplit(service.url).port,
        "grpc_port": int(service.grpc_target.rpartition(":")[2]),
        "data_dir": service.settings.data_dir,
    }
    with (
        pytest.raises(StartError, match=str(held[taken])),
        running_service(**{"data_dir": tmp_path, taken: held[taken]}),
    ):
        pass


def test_metrics_count_what_happened(tmp_path, transport):
    with running_service(tmp_path, max_network_series=1) as service, transport(service) as api:
        for network in "a", "b":
            api.put_network(network=network, **SETTINGS)
        plan = api.report(network="a", nodes=[*square(), node("far", 9000), node("early", 5, time=from_now(60))])
        assert (
            metric(service, "requests_total", transport=transport.__name__.lower(), operation="report", code="ok") == 1
        )
        assert (
            metric(service, "plans_total", mode="full") == metric(service, "stage_seconds_count", stage="commit") == 3
        )
        assert [metric(service, "reports_total", outcome=outcome) for outcome in ("believed", "future")] == [5, 1]
        added = [metric(service, name, kind="links_added") for name in ("churn_total", "network_churn_total")]
        assert added == [plan["churn"]["links_added"]] * 2
        figures = {name: metric(service, f"network_{name}", network="a") for name in NETWORK_GAUGES}
        assert None not in figures.values()
        assert (figures["islands"], figures["nodes"], figures["links"]) == (2, 5, len(plan["links"]))
        assert metric(service, "network_nodes", network="b") is None


def test_a_deleted_network_leaves_no_series(service, api, network):
    api.report(network=network, nodes=[node("a", 0), node("b", 9000)])
    assert metric(service, "network_parts", network=network) == 2
    api.delete_network(network=network)
    with Rest(service) as rest:
        assert network not in rest.connection.get("/metrics").text


def test_request_ids_are_taken_only_if_harmless(service):
    with Rest(service) as rest, Grpc(service) as rpc:
        for offered, taken in ("trace-1", True), ('a b="c"', False):
            echoed = rest.connection.get("/healthz", headers={"x-request-id": offered}).headers["x-request-id"]
            _, call = rpc.stub.ListNetworks.with_call(ListNetworksRequest(), metadata=[("x-request-id", offered)])
            assert (echoed == offered) == (dict(call.trailing_metadata())["x-request-id"] == offered) == taken

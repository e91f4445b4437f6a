"""Malformed requests and stated limits."""

import math
import re

import grpc
import pytest

from meshsteer.api.operations import REPORT
from tests.support.networks import SETTINGS, at, grid, node, pair, square
from tests.support.services import running_service, wait_until
from tests.support.transports import Grpc, RefusedError, Rest, grpc_refusals, grpc_request, metric

JSON = {"content-type": "application/json"}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    limits = {"max_nodes": 4, "max_networks": 1, "max_streams": 1, "max_body_bytes": 50_000}
    with running_service(tmp_path_factory.mktemp("small"), **limits) as service:
        yield service


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (node("e", math.nan), "nodes[1].x_m: Input should be a finite number"),
        (node("e", 0, heading_deg=math.inf), "nodes[1].heading_deg"),
        (node("e", 1.1e7), "nodes[1].x_m"),
        (node("e", 0, z_m=1.1e6), "nodes[1].z_m"),
        ({"id": "e", "x_m": 0}, "nodes[1]: needs both"),
        ({"x_m": 0, "y_m": 0}, "nodes[1].id: Field required"),
        (node("", 0), "nodes[1].id"),
        (node("a\0", 0), "nodes[1].id"),
        (node("e", 0, lat_deg=1), "nodes[1]: mixes local coordinates"),
        ({"id": "e", "lat_deg": 1, "lon_deg": 1}, "nodes: mixed coordinate kinds"),
        (node("a", 7), "nodes: node 'a' is listed twice"),
        (node("e", 0, time="9999-12-31T23:59:59Z"), "nodes[1].time: a time should lie in the years"),
    ],
)
def test_a_malformed_report_names_its_field_and_changes_nothing(api, network, bad, cause):
    with pytest.raises(RefusedError, match=re.escape(f"INVALID_ARGUMENT: {cause}")):
        api.report(network=network, nodes=[node("a", 5), bad])
    assert api.get_plan(network=network)["revision"] == 0


@pytest.mark.parametrize(
    ("operation", "fields", "cause"),
    [
        ("put_network", {}, "radio: Field required"),
        ("put_network", {"radio": {}}, "radio.max_range_m: Field required"),
        ("put_network", {**SETTINGS, "clock": "moon"}, "clock: Input should be 'wall' or 'reports'"),
        ("put_network", {**SETTINGS, "options": {"time_budget_ms": 1e6}}, "options.time_budget_ms"),
        ("put_network", {**SETTINGS, "network": "a b"}, "network: String should match"),
        ("put_constraints", {"banned": [pair("ab", expires="0001-01-01T00:00:00Z")]}, "banned[0].expires: a time"),
        ("report", {"nodes": [], "links": [pair("aa", up=True)]}, "links[0]: a and b are the same"),
        ("report", {"nodes": [], "links": [pair("ab")]}, "links[0].up: Field required"),
        ("get_plan", {"revision": -1}, "revision"),
        ("export_plan", {"format": "kml"}, "format"),
    ],
)
def test_other_malformed_requests_name_their_field(api, network, operation, fields, cause):
    with pytest.raises(RefusedError, match=re.escape(f"INVALID_ARGUMENT: {cause}")):
        getattr(api, operation)(**{"network": network} | fields)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"nodes": [{"id": "a", "x_m": 0, "y_m": 0, "speed": 1}]}', "nodes[0].speed: unknown field"),
        (b'{"nodes": [{"id": "a", "x_m": "nan", "y_m": 0}]}', "nodes[0].x_m"),
        (b'{"nodes": [{"id": "a", "x_m": true, "y_m": 0}]}', "nodes[0].x_m"),
        (b'{"nodes": [{"id": "a", "x_m": 1e999, "y_m": 0}]}', "nodes[0].x_m"),
        (b'{"nodes": [{"id": "a", "x_m": 0, "y_m": 0, "time": 1700000000}]}', "nodes[0].time: should be an RFC 3339"),
        (b'{"nodes": [{"id": "a", "x_m": 0, "y_m": 0, "time": "2020-01-01T00:00:00"}]}', "timezone"),
        (b'{"nodes": [{"id": "\\ud800", "x_m": 0, "y_m": 0}]}', "not JSON"),
        (b'{"nodes": [], "network": "other"}', "network: this belongs in the path"),
        (b"{}", "nodes: Field required"),
        (b"[]", "must be a JSON object"),
        (b"", "not JSON"),
        (b"\xff", "not JSON"),
        pytest.param(b"[" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_rest_refuses_bad_json(service, network, body, cause):
    with Rest(service) as rest:
        response = rest.connection.post(f"/v1/networks/{network}/positions", content=body, headers=JSON)
    assert (response.status_code, response.json()["code"]) == (422, "invalid")
    assert cause in response.json()["detail"]
    assert response.json()["request_id"] == response.headers["x-request-id"]


def test_rest_refuses_forms_and_unknown_routes(service):
    with Rest(service) as rest:
        assert "content-type" in rest.connection.post("/v1/plan", data={"a": "b"}).json()["detail"]
        assert rest.connection.get("/v1/networks", params={"size": 1}).json()["detail"] == "size: unknown field"
        assert rest.connection.get("/v2/plan").json()["code"] == "not_found"
        assert rest.connection.get("/v1/plan").status_code == 405


def test_grpc_refuses_what_only_protobuf_can_say(service, network):
    request = grpc_request(REPORT, {"network": network, "nodes": square(time=at(0))})
    known = request.SerializeToString()
    request.nodes[2].time.seconds = 2**60
    cases = {
        known + b"\xf8\x07\x01": "request: unknown field number 127",
        request.SerializeToString(): "nodes[2].time: not a valid timestamp",
        b"\xff\xff": "the message is not a ReportRequest",
    }
    with Grpc(service) as rpc:
        for data, cause in cases.items():
            with pytest.raises(RefusedError, match=re.escape(f"INVALID_ARGUMENT: {cause}")), grpc_refusals():
                rpc.connection.unary_unary("/meshsteer.v1.Controller/Report")(data)


def test_limits_are_refused_by_name(small, transport):
    with transport(small) as api:
        api.put_network(network="only", **SETTINGS)
        api.report(network="only", nodes=square())
        with pytest.raises(RefusedError, match=r"RESOURCE_EXHAUSTED: .* limit of 1 networks"):
            api.put_network(network="another", **SETTINGS)
        with pytest.raises(RefusedError, match="INVALID_ARGUMENT: nodes: a network holds at most 4"):
            api.report(network="only", nodes=[node("e", 5)])
        with pytest.raises(RefusedError, match="INVALID_ARGUMENT: nodes: a network holds at most 4"):
            api.plan(**SETTINGS, nodes=grid(3))
        with pytest.raises(RefusedError, match=r"INVALID_ARGUMENT: the body is over the limit of (50000|12500) bytes"):
            api.plan(**SETTINGS, nodes=grid(38))
        with pytest.raises(RefusedError, match=r"INVALID_ARGUMENT: .* limit of 4096 objects"):
            api.plan(**SETTINGS, nodes=[{}] * 5000)
        with pytest.raises(RefusedError, match="INVALID_ARGUMENT: drained: at most 32"):
            api.put_constraints(network="only", drained=["a"] * 33)


def test_streams_are_limited(small, transport):
    with transport(small) as api, Rest(small) as rest:
        rest.put_network(network="only", **SETTINGS)
        wait_until(lambda: metric(small, "streams") == 0)
        with rest.watch(network="only"), pytest.raises(RefusedError, match=r"RESOURCE_EXHAUSTED: .* 1 streams"):  # noqa: SIM117
            with api.watch(network="only") as events:
                next(events)


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(small):
    with Rest(small) as rest:
        assert rest.connection.post("/v1/plan", content=iter([b" " * 10_000] * 6), headers=JSON).status_code == 413


def test_a_far_oversized_message_is_refused_unread(small):
    with Grpc(small) as rpc, pytest.raises(grpc.RpcError, match="larger than max"):
        rpc.connection.unary_unary("/meshsteer.v1.Controller/Plan")(bytes(200_000))


def test_lost_nodes_make_room_for_new_ones(small):
    with Rest(small) as rest:
        rest.put_network(network="only", **SETTINGS, clock="reports")
        rest.report(network="only", nodes=square(time=at(0)))
        for seconds in range(1, 500, 20):
            rest.report(network="only", nodes=[node("a", 0, time=at(seconds))])
        assert rest.report(network="only", nodes=[node("e", 5)])["lost"] == ["c", "d"]
        rest.delete_network(network="only")

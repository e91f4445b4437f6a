"""Where the service listens, and how many connections it can hold."""

import http.client
import socket
import sys
from contextlib import ExitStack, closing, contextmanager

import grpc
import httpx
import pytest

from meshsteer.v1.meshsteer_pb2 import WatchRequest
from meshsteer.v1.meshsteer_pb2_grpc import ControllerStub
from tests.support import services
from tests.support.networks import SETTINGS, square
from tests.support.postgres import free_port
from tests.support.services import running_service, served, wait_until
from tests.support.transports import Rest

V4, V6 = "127.0.0.1", "::1"
OPEN_FILES, FITTING = 128, 48


def answers(host, port):
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
        return probe.connect_ex((host, int(port))) == 0


@pytest.mark.parametrize("fixed_port", [False, True])
@pytest.mark.parametrize(
    ("host", "expected"), [("0.0.0.0", {V4}), ("::", {V4, V6}), (V4, {V4}), (V6, {V6}), ("localhost", {V4})]
)
def test_both_ports_listen_where_they_were_told(tmp_path, host, expected, fixed_port):
    try:
        socket.create_server((V6, 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("needs IPv6 on loopback")
    with running_service(tmp_path, host=host, grpc_port=free_port() if fixed_port else 0) as service:
        for target in service.url, service.grpc_target:
            assert {address for address in (V4, V6) if answers(address, target.rpartition(":")[2])} == expected, target


@contextmanager
def limited(folder, hard_limit):
    """A service with one network, started with a low limit on open files."""
    wrapper = folder / "limited"
    wrapper.write_text(
        f"#!/bin/sh\nulimit -Sn {OPEN_FILES} && ulimit -Hn {hard_limit} &&\n"
        f"exec '{sys.executable}' '{services.MESHSTEER}' \"$@\"\n"
    )
    wrapper.chmod(0o700)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(services, "MESHSTEER", wrapper)
        with served(folder / "data") as server, Rest(server) as rest:
            rest.put_network(network="n", **SETTINGS)
            yield server


def statuses_of_held_watches(server, count):
    with ExitStack() as held:
        responses = []
        for _ in range(count):
            connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=30)
            # A copy of the socket keeps our end open, whatever the answer.
            held.enter_context(closing(connection)).request("GET", "/v1/networks/n/watch")
            held.enter_context(connection.sock.dup())
            responses.append(connection.getresponse())
        assert_serves(server)
        return [response.status for response in responses]


def assert_serves(server):
    assert httpx.get(f"{server.url}/readyz", timeout=30).status_code == 200
    with Rest(server) as rest:
        assert rest.report(network="n", nodes=square())["links"]


def test_the_soft_limit_on_open_files_is_raised(tmp_path):
    with limited(tmp_path, 4 * OPEN_FILES) as server:
        assert set(statuses_of_held_watches(server, OPEN_FILES)) == {200}


def test_rest_watches_are_refused_below_the_hard_limit(tmp_path):
    with limited(tmp_path, OPEN_FILES) as server:
        assert statuses_of_held_watches(server, FITTING + OPEN_FILES) == [200] * FITTING + [429] * OPEN_FILES
        assert server.logged("the limit on open files lowers max_streams")[0]["max_streams"] == FITTING


def test_grpc_watches_are_refused_below_the_hard_limit_and_hung_up_on(tmp_path):
    with limited(tmp_path, OPEN_FILES) as server, ExitStack() as held:

        def watch():
            channel = grpc.insecure_channel(server.grpc_target, [("grpc.use_local_subchannel_pool", 1)])
            return channel, ControllerStub(held.enter_context(channel)).Watch(WatchRequest(network="n"))

        watches = [watch()[1] for _ in range(FITTING)]
        assert all(next(events).snapshot for events in watches)
        channel, refused = watch()
        with pytest.raises(grpc.RpcError, match="RESOURCE_EXHAUSTED"):
            next(refused)
        states = []
        channel.subscribe(states.append)
        wait_until(lambda: grpc.ChannelConnectivity.IDLE in states)
        channel.unsubscribe(states.append)
        assert_serves(server)
        assert all(next(events).plan.links for events in watches)

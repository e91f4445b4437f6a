"""Many moving networks, each reporting once a second to `meshsteer serve` on loopback. Prints a line of JSON.

    python -m benchmarks.fleet --transport rest
    python -m benchmarks.fleet --transport grpc --large-nodes 1024

A report's time runs from when it was due, so a service that falls behind cannot hide it. Requests are encoded
beforehand and answers are not decoded, to leave the cores to the service.
"""

import json
import queue
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial, wraps
from http.client import HTTPConnection
from typing import Any, Literal
from urllib.parse import urlsplit

import grpc
import numpy as np
import typer

from benchmarks.soak import scratch
from meshsteer.api.protos import to_proto
from meshsteer.client import Client
from meshsteer.control.config import NetworkSettings
from meshsteer.control.reports import NodeReport
from meshsteer.control.requests import ReportRequest
from meshsteer.simulation.fleets import Swarm
from meshsteer.v1 import meshsteer_pb2
from tests.support.services import Served, served
from tests.support.transports import metric

RANGE_M = 2000.0
Send = Callable[[ReportRequest], Callable[[], object]]


@contextmanager
def over_rest(server: Served) -> Iterator[Send]:
    def post(path: str, body: bytes) -> None:
        connection.request("POST", path, body, {"content-type": "application/json"})
        response = connection.getresponse()
        answer = response.read()
        assert response.status == 200, answer

    def prepare(request: ReportRequest) -> Callable[[], object]:
        body = request.model_dump_json(exclude={"network"}, exclude_none=True).encode()
        return partial(post, f"/v1/networks/{request.network}/positions", body)

    with closing(HTTPConnection(urlsplit(server.url).netloc, timeout=120)) as connection:
        yield prepare


@contextmanager
def over_grpc(server: Served) -> Iterator[Send]:
    def exchange(message: bytes) -> None:
        outbox.put(message)
        next(answers)

    outbox: queue.Queue[bytes | None] = queue.Queue()
    with grpc.insecure_channel(server.grpc_target) as channel:
        answers = channel.stream_stream("/meshsteer.v1.Controller/StreamReports")(iter(outbox.get, None))
        yield lambda request: partial(exchange, to_proto(request, meshsteer_pb2.ReportRequest).SerializeToString())
        outbox.put(None)


def flight(network: str, nodes: int, seconds: int, seed: int) -> Iterator[ReportRequest]:
    swarm, start = Swarm(nodes, RANGE_M, seed), datetime.now(UTC) - timedelta(seconds=seconds)
    for second in range(seconds):
        swarm.advance(1.0)
        stated = start + timedelta(seconds=second)
        yield ReportRequest(network=network, nodes=[NodeReport(**vars(node), time=stated) for node in swarm.nodes()])


def fly(sends: list[Callable[[], object]], first_due_s: float) -> list[float]:
    """Milliseconds for each report."""
    times_ms = []
    for second, send in enumerate(sends):
        time.sleep(max(0.0, first_due_s + second - time.monotonic()))
        send()
        times_ms.append(1000 * (time.monotonic() - first_due_s - second))
    return times_ms


def replan_until(url: str, network: str, end_s: float) -> int:
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=120)) as connection:
        plans = 0
        while time.monotonic() < end_s:
            connection.request("POST", f"/v1/networks/{network}/replan")
            assert "revision" in (answer := connection.getresponse().read().decode()), answer
            plans += 1
    return plans


def run(
    transport: Literal["rest", "grpc"] = "rest",
    networks: int = 100,
    nodes: int = 16,
    seconds: int = 60,
    large_nodes: int = 0,
    options: str = "{}",
    database_url: str | None = None,
) -> dict[str, Any]:
    """With `large_nodes`, one more network of that size is planned afresh without pause."""
    settings = NetworkSettings.model_validate(
        {
            "radio": {"max_range_m": RANGE_M},
            "options": json.loads(options),
            "silence": {"stale_after_s": 3600, "lost_after_s": 3600},
        }
    )
    with scratch(database_url) as place, ExitStack() as stack:
        with served(**place):
            pass  # A first start may compile, and the next is the warm one.
        started_s = time.monotonic()
        server = stack.enter_context(served(**place))
        ready_s = time.monotonic() - started_s
        client, fleets = stack.enter_context(Client(server.url)), []
        for seed in range(networks):
            client.put_network(f"fleet-{seed}", settings)
            prepare = stack.enter_context((over_rest if transport == "rest" else over_grpc)(server))
            first, *later = map(prepare, flight(f"fleet-{seed}", nodes, seconds + 1, seed))
            first()
            fleets.append(later)
        threads = stack.enter_context(ThreadPoolExecutor(networks + 1))
        if large_nodes:
            client.put_network("large", settings)
            client.report("large", next(flight("large", large_nodes, 1, 0)).nodes)
        cpu_s, start_s = metric(server, "process_cpu_seconds_total"), time.monotonic() + 0.5
        large = threads.submit(replan_until, server.url, "large", start_s + seconds if large_nodes else 0)
        times_ms = np.ravel(list(threads.map(fly, fleets, start_s + np.arange(networks) / networks)))
        figures = {
            "reports": len(times_ms),
            "p50_ms": np.percentile(times_ms, 50),
            "p99_ms": np.percentile(times_ms, 99),
            "large_plans": large.result(),
            "cpu_ms_per_report": 1000 * (metric(server, "process_cpu_seconds_total") - cpu_s) / len(times_ms),
            "memory_mb": metric(server, "process_resident_memory_bytes") / 1e6,
            "warm_start_s": ready_s,
        }
    return {"transport": transport} | {name: round(value, 2) for name, value in figures.items()}


if __name__ == "__main__":
    app = typer.Typer(add_completion=False)
    app.command(help=__doc__)(wraps(run)(lambda **flags: print(json.dumps(run(**flags)))))
    app()

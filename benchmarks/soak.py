"""Long runs of the guarantees, against `meshsteer serve` on loopback. Each prints a line of JSON, or fails.

python -m benchmarks.soak kills --count 200
python -m benchmarks.soak history --updates 100000
python -m benchmarks.soak failover --database-url postgresql://user@127.0.0.1/scratch
"""

import json
import random
import secrets
import signal
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psycopg
import typer

from meshsteer.client import Client
from meshsteer.control.answers import NetworkPlan
from meshsteer.control.config import NetworkSettings
from meshsteer.control.reports import NodeReport
from meshsteer.errors import UnavailableError
from meshsteer.simulation.fleets import Swarm
from tests.support.networks import SETTINGS
from tests.support.services import served, wait_until
from tests.support.transports import metric

app = typer.Typer(help=__doc__, add_completion=False, result_callback=lambda result: print(json.dumps(result)))
NETWORKS, NODES = 4, 8


@contextmanager
def scratch(database_url: str | None) -> Iterator[dict[str, Any]]:
    """Settings for a service whose folder is thrown away."""
    with TemporaryDirectory() as folder:
        yield {"data_dir": Path(folder, "data")} | ({"database_url": database_url} if database_url else {})


def new_networks(url: str, count: int) -> dict[str, Iterator[list[NodeReport]]]:
    """Each network's endless reports."""

    def flight(seed: int) -> Iterator[list[NodeReport]]:
        swarm = Swarm(NODES, SETTINGS["radio"]["max_range_m"], seed)
        while True:
            swarm.advance(1.0)
            yield [NodeReport(**vars(node)) for node in swarm.nodes()]

    flights = {f"soak-{secrets.token_hex(4)}": flight(seed) for seed in range(count)}
    with Client(url) as client:
        for network in flights:
            client.put_network(network, NetworkSettings.model_validate(SETTINGS | {"silence": {"enabled": False}}))
    return flights


def report_until_refused(
    url: str, network: str, flight: Iterator[list[NodeReport]], answers: list[NetworkPlan]
) -> None:
    """Retries for a moment: a replica that was paused may find its connection to the database closed."""
    with Client(url, retry_s=0.1) as client, suppress(UnavailableError):
        for reports in flight:
            answers.append(client.report(network, reports))


@app.command()
def kills(count: int = 200, database_url: str | None = None, seed: int = 0) -> dict[str, int]:
    """Kill the service under load, again and again. What it acknowledged must be there after each restart."""
    rng, flights, checked = random.Random(seed), {}, 0
    answers: dict[str, list[NetworkPlan]] = {}
    with scratch(database_url) as settings:
        for kill in range(count + 1):
            with ThreadPoolExecutor(NETWORKS) as threads, served(**settings) as server, Client(server.url) as client:
                for network, plans in answers.items():
                    for plan in plans[-20:]:
                        assert client.get_plan(network, plan.revision) == plan, f"{network} lost {plan.revision}"
                        checked += 1
                    # A plan made from the stored state alone shows that the state is as new as the stored plan.
                    assert client.get_plan(network).positions == client.replan(network).positions
                if kill == count:
                    break
                flights = flights or new_networks(server.url, NETWORKS)
                answers = {network: [] for network in flights}
                loads = [threads.submit(report_until_refused, server.url, n, flights[n], answers[n]) for n in flights]
                wait_until(lambda answers=answers: all(answers.values()))
                time.sleep(rng.uniform(0, 0.3))
            for load in loads:
                load.result()
    return {"kills": count, "acknowledged_plans_checked": checked}


@app.command()
def history(updates: int = 100_000, database_url: str | None = None, history_revisions: int = 100) -> dict[str, Any]:
    """Update a few networks many times, and give the service's memory and disk after each tenth."""
    memory_mb, disk_mb = [], []
    with scratch(database_url) as settings, served(**settings, history_revisions=history_revisions) as server:
        flights = list(new_networks(server.url, NETWORKS).items())
        with Client(server.url) as client:
            for update in range(1, updates + 1):
                network, flight = flights[update % NETWORKS]
                client.report(network, next(flight))
                if update % (updates // 10) == 0:
                    memory_mb.append(round(metric(server, "process_resident_memory_bytes") / 1e6, 1))
                    disk_mb.append(round(disk_bytes(settings) / 1e6, 2))
    return {"updates": updates, "memory_mb": memory_mb, "disk_mb": disk_mb}


def disk_bytes(settings: dict[str, Any]) -> int:
    if "database_url" not in settings:
        return sum(file.stat().st_size for file in settings["data_dir"].iterdir())
    with psycopg.connect(settings["database_url"]) as connection:
        return connection.execute("SELECT pg_database_size(current_database())").fetchall()[0][0]


@app.command()
def failover(database_url: str = typer.Option(), pauses: int = 50, seed: int = 0) -> dict[str, float]:
    """Load one network through two replicas, pause one again and again, then kill it. No revision may fork."""
    rng, waits_s = random.Random(seed), []
    answers: tuple[list[NetworkPlan], list[NetworkPlan]] = [], []
    with ThreadPoolExecutor(2) as threads, ExitStack() as stack:
        settings = stack.enter_context(scratch(database_url))
        victim, survivor = (stack.enter_context(served(**settings)) for _ in answers)
        ((network, flight),) = new_networks(victim.url, 1).items()
        steps = [next(flight) for _ in range(10)]
        loads = [
            threads.submit(report_until_refused, replica.url, network, cycle(steps), plans)
            for replica, plans in zip((victim, survivor), answers, strict=True)
        ]

        def wait_for_answer(plans: list[NetworkPlan]) -> float:
            """To a report that is sent from now on."""
            started_s, wanted = time.monotonic(), len(plans) + 2
            wait_until(lambda: len(plans) >= wanted)
            return time.monotonic() - started_s

        for fault in [signal.SIGSTOP] * pauses + [signal.SIGKILL]:
            wait_for_answer(answers[0])
            time.sleep(rng.uniform(0, 0.05))
            victim.process.send_signal(fault)
            waits_s.append(wait_for_answer(answers[1]))
            victim.process.send_signal(signal.SIGCONT)
    for load in loads:
        load.result()
    check_one_history(*answers)
    return {"faults": len(waits_s), "plans": sum(map(len, answers)), "longest_wait_s": round(max(waits_s), 2)}


def check_one_history(*answers: list[NetworkPlan]) -> None:
    plan_ids: dict[int, str | None] = {}
    for plans in answers:
        assert all(before.revision < plan.revision for before, plan in pairwise(plans)), "a revision did not rise"
        for plan in plans:
            for revision, plan_id in (plan.revision, plan.plan_id), (plan.revision - 1, plan.previous_plan_id):
                assert plan_ids.setdefault(revision, plan_id) == plan_id, f"revision {revision} forked"


if __name__ == "__main__":
    app()

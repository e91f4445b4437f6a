"""One test for each guarantee in docs/guarantees.md, by the same name."""

import re
import resource
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest
from sqlalchemy.exc import DBAPIError

from benchmarks import soak
from meshsteer.api.operations import REPORT
from meshsteer.store.databases import open_store
from tests.support.networks import SETTINGS, actions, at, grid, links, node, reasons, slots, square
from tests.support.planners import FaultyPlanner
from tests.support.services import running_service, served, wait_until
from tests.support.transports import Grpc, RefusedError, Rest, grpc_refusals, grpc_request, metric


@pytest.fixture
def planner():
    faulty = FaultyPlanner()
    yield faulty
    faulty.release.set()


def test_every_guarantee_has_its_test():
    headings = re.findall(r"^## (.+)", (Path(__file__).parents[1] / "docs/guarantees.md").read_text(), re.MULTILINE)
    named = {"test_" + re.sub(r"\W+", "_", heading.lower()) for heading in headings}
    assert named == {name for name in globals() if name.startswith("test_")} - {"test_every_guarantee_has_its_test"}


def test_an_acknowledged_change_survives_kill_9(database):
    assert soak.kills(2, database.get("database_url"))["acknowledged_plans_checked"] >= 2 * soak.NETWORKS


def test_revisions_only_rise_and_never_fork(postgres):
    assert soak.failover(postgres.new_database(), pauses=3)["plans"] >= 16


def test_another_replica_takes_over(tmp_path, postgres):
    url = postgres.new_database()
    with (
        running_service(tmp_path, database_url=url) as first,
        running_service(tmp_path, database_url=url) as second,
        Rest(first) as here,
        Grpc(second) as there,
        closing(open_store(first.settings)) as paused,
    ):
        here.put_network(network="n", **SETTINGS)
        with there.watch(network="n") as events:
            assert next(events)["plan"]["revision"] == 0
            plan = here.report(network="n", nodes=square())
            assert there.get_plan(network="n") == next(events)["plan"] == plan
            # The worst moment to freeze: it has asked to go next, and is halfway through a write.
            paused.set_next_writer("n", "a paused replica")
            with pytest.raises(DBAPIError), paused.writer.begin() as halfway:  # noqa: PT012
                halfway.exec_driver_sql("UPDATE networks SET etag = 'never committed'")
                assert there.report(network="n", nodes=square())["previous_plan_id"] == plan["plan_id"]
            assert next(events)["plan"]["revision"] == here.get_plan(network="n")["revision"] == 2
            here.delete_network(network="n")
            with pytest.raises(RefusedError, match="NOT_FOUND"):
                next(events)


def test_a_watch_is_ordered_and_resumes_without_gaps(tmp_path, database, transport):
    def resumed(plan, count):
        with api.watch(network="n", after_revision=plan["revision"], after_plan_id=plan["plan_id"]) as events:
            return [next(events) for _ in range(count)]

    with running_service(tmp_path, history_revisions=5, **database) as service, transport(service) as api:
        api.put_network(network="n", **SETTINGS)
        plans = [api.report(network="n", nodes=[node("a", x_m), node("b", 500)]) for x_m in range(8)]
    with running_service(tmp_path, history_revisions=5, **database) as service, transport(service) as api:
        assert resumed(plans[2], 5) == [{"snapshot": False, "plan": plan} for plan in plans[3:]]
        assert resumed(plans[1], 1) == [{"snapshot": True, "plan": plans[-1]}]


def test_a_stalled_watcher_slows_nobody(tmp_path, transport):
    nodes = [node(f"{x:0128}", 3000 * x) for x in range(500)]  # Each plan is a quarter of a megabyte.
    with running_service(tmp_path, history_revisions=3) as service, transport(service) as api, Grpc(service) as other:
        api.put_network(network="n", **SETTINGS | {"options": {"method": "greedy"}})
        other.report(network="n", nodes=nodes)
        with api.watch(network="n") as events:
            seen = [next(events)]
            request = grpc_request(REPORT, {"network": "n", "nodes": nodes[:1]})
            last = [other.stub.Report(request).revision for _ in range(80)][-1]
            while seen[-1]["plan"]["revision"] < last:
                seen.append(next(events))
    assert len(seen) < 80, "the service kept every plan for the watcher"
    for before, event in pairwise(seen):
        assert event["snapshot"] or event["plan"]["previous_plan_id"] == before["plan"]["plan_id"]


def test_retries_are_safe(api, network):
    timed = api.report(network=network, nodes=square(time=at(0)))
    again = api.report(network=network, nodes=square(time=at(0)))
    assert (reasons(again), again | {"rejected": []}) == (dict.fromkeys("abcd", "repeat"), timed)
    untimed = api.report(network=network, nodes=square())
    assert (untimed["links"], untimed["nodes"], untimed["mode"]) == (timed["links"], timed["nodes"], "reaim")
    assert api.put_constraints(network=network, drained=["a"]) == api.put_constraints(network=network, drained=["a"])


def test_nothing_after_a_refusal_in_a_stream_is_applied(service, network):
    messages = [square(), [{"id": "e", "lat_deg": 1, "lon_deg": 1}], [node("f", 500)]]
    requests = [grpc_request(REPORT, {"network": network, "nodes": nodes}) for nodes in messages]
    with Grpc(service) as rpc:
        plans = rpc.stub.StreamReports(iter(requests), **rpc.options)
        assert len(next(plans).nodes) == 4
        with pytest.raises(RefusedError, match="mixed coordinate kinds"), grpc_refusals():
            next(plans)
        assert list(slots(rpc.report(network=network, nodes=[]))) == list("abcd")


def test_only_time_in_which_a_node_could_be_heard_is_silence(tmp_path):
    with served(tmp_path / "data") as server, Rest(server) as rest:
        rest.put_network(network="n", **SETTINGS, silence={"stale_after_s": 1.5, "lost_after_s": 1.5})
        rest.report(network="n", nodes=square())
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(1.7)
        server.process.send_signal(signal.SIGCONT)
        plan = rest.report(network="n", nodes=square()[:1])
        assert (plan["revision"], plan["lost"]) == (2, [])
        wait_until(lambda: "d" in rest.report(network="n", nodes=square()[:1])["lost"])


def test_an_unstored_plan_never_holds_up_a_stored_one(tmp_path, transport, planner):
    with (
        running_service(tmp_path, load=planner.load, workers=1, max_queue=1) as service,
        transport(service) as api,
        ThreadPoolExecutor() as threads,
    ):
        api.put_network(network="n", **SETTINGS)
        held = threads.submit(api.plan, **SETTINGS, nodes=[node("slow", 0)])
        assert planner.holding.wait(30)
        try:
            assert api.report(network="n", nodes=square())["revision"] == 1
        finally:
            planner.release.set()
        assert list(slots(held.result())) == ["slow"]


def test_a_restart_moves_no_antenna(tmp_path, database, monkeypatch):
    with running_service(tmp_path, **database) as service, Rest(service) as rest:
        rest.put_network(network="n", **SETTINGS)
        rest.report(network="n", nodes=grid(3))
        before = rest.put_constraints(network="n", gateways=["n0-0"])
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 3600)  # An hour's outage must not count as the nodes' silence.
    with running_service(tmp_path, **database) as service, Rest(service) as rest:
        assert rest.report(network="n", nodes=[]) == before
        after = rest.report(network="n", nodes=grid(3)[:1])
    assert (after["links"], slots(after), actions(after)) == (before["links"], slots(before), {"reaim"})
    assert (after["stale"], after["gateways"]) == ([], ["n0-0"])


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to limit another process's files")
def test_a_full_disk_loses_nothing(tmp_path):
    with served(tmp_path / "data") as server, Rest(server) as rest, Grpc(server) as rpc:
        rest.put_network(network="n", **SETTINGS)
        plan = rest.report(network="n", nodes=square())
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        for api in rest, rpc:
            with pytest.raises(RefusedError, match="UNAVAILABLE: the database failed: disk I/O error"):
                api.report(network="n", nodes=[node("e", 2000)])
        assert (rest.get_plan(network="n"), metric(server, "store_up")) == (plan, 0)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        recovered = rest.report(network="n", nodes=[node("f", 2000)])
        assert (recovered["previous_plan_id"], list(slots(recovered))) == (plan["plan_id"], list("abcdf"))
        assert metric(server, "store_up") == 1


def test_a_lost_database_loses_nothing(tmp_path, postgres):
    with running_service(tmp_path, database_url=postgres.new_database()) as service, Rest(service) as rest:
        rest.put_network(network="n", **SETTINGS)
        plan = rest.report(network="n", nodes=square())
        postgres.crash()
        try:
            with pytest.raises(RefusedError, match="UNAVAILABLE: the database"):
                rest.report(network="n", nodes=[node("e", 2000)])
            wait_until(lambda: rest.connection.get("/readyz").status_code == 503)
            assert (metric(service, "store_up"), rest.connection.get("/healthz").status_code) == (0, 200)
            assert links(rest.plan(**SETTINGS, nodes=square()[:2])) == {"ab"}
        finally:
            postgres.start()
        wait_until(lambda: rest.connection.get("/readyz").is_success)
        assert rest.get_plan(network="n") == plan
        assert rest.report(network="n", nodes=square())["revision"] == 2


def test_a_crashed_worker_loses_nothing(tmp_path, transport, planner):
    with running_service(tmp_path, load=planner.load, workers=1) as service, transport(service) as api:
        api.put_network(network="n", radio=SETTINGS["radio"])
        plan = api.report(network="n", nodes=square())
        assert (plan["method"], "fallback_reason" in plan) == ("search", True)  # It has no model.
        with pytest.raises(RefusedError, match="UNAVAILABLE: the planner failed with MemoryError"):
            api.report(network="n", nodes=[node("poison", 5)])
        assert api.get_plan(network="n") == plan
        assert (metric(service, "plan_failures_total"), metric(service, "fallbacks_total") >= 1) == (1, True)
        assert list(slots(api.report(network="n", nodes=square()))) == list("abcd")


def test_one_network_harms_no_other(tmp_path, planner):
    with running_service(tmp_path) as service, Rest(service) as rest:
        for network in "damaged", "large", "small":
            rest.put_network(network=network, **SETTINGS)
    with closing(sqlite3.connect(tmp_path / "meshsteer.db")) as database, database:
        database.execute("UPDATE networks SET state = x'00', due_s = 1 WHERE id = 'damaged'")
    with (
        running_service(tmp_path, load=planner.load, workers=1) as service,
        Rest(service) as rest,
        ThreadPoolExecutor() as threads,
    ):
        with pytest.raises(RefusedError, match="INTERNAL: the stored state of network 'damaged' is damaged"):
            rest.get_plan(network="damaged")
        large = threads.submit(rest.report, network="large", nodes=[*grid(6), node("slow", -500)])
        assert planner.holding.wait(30)
        assert rest.report(network="small", nodes=square())["revision"] == 1
        assert rest.delete_network(network="damaged") == {}
        planner.release.set()
        assert len(large.result()["nodes"]) == 37


def test_overload_is_refused_at_once(tmp_path, transport, planner):
    with (
        running_service(tmp_path, load=planner.load, max_queue=24, workers=2) as service,
        transport(service) as api,
        ThreadPoolExecutor(8) as threads,
    ):
        for network in "busy", "other":
            api.put_network(network=network, **SETTINGS)
        held = threads.submit(api.report, network="busy", nodes=[node("slow", 0)])
        assert planner.holding.wait(30)
        burst = [threads.submit(api.report, network="busy", nodes=[node(name, 1000)]) for name in "abcd"]
        bad = threads.submit(api.remove_node, network="busy", node="nobody")
        wait_until(lambda: metric(service, "queue_depth") == 6)
        with pytest.raises(RefusedError, match="RESOURCE_EXHAUSTED"):
            api.report(network="busy", nodes=[node("refused", 5)])
        assert api.report(network="other", nodes=square())["revision"] == 1
        planner.release.set()
        assert held.result()["revision"] == 1
        merged = [(answer.result()["revision"], list(slots(answer.result()))) for answer in burst]
        assert merged == [(2, [*"abcd", "slow"])] * 4
        assert "NOT_FOUND" in str(bad.exception())


def test_sigterm_drains(tmp_path):
    a_minute = {"radio": SETTINGS["radio"], "options": {"method": "search", "time_budget_ms": 60_000}}
    with (
        served(tmp_path / "data") as server,
        Rest(server) as rest,
        Grpc(server) as rpc,
        ThreadPoolExecutor() as threads,
    ):
        rest.put_network(network="n", **SETTINGS)
        with (
            rest.watch(network="n") as rest_events,
            rpc.watch(network="n") as grpc_events,
            closing(sqlite3.connect(tmp_path / "data/meshsteer.db")) as database,
        ):
            assert next(rest_events) == next(grpc_events)
            endless = threads.submit(rest.plan, **a_minute, nodes=grid(6))
            wait_until(lambda: metric(server, "queue_depth") == 1)
            database.execute("BEGIN IMMEDIATE")  # Holds the report at its commit until the signal has come.
            accepted = threads.submit(rpc.report, network="n", nodes=square())
            wait_until(lambda: metric(server, "queue_depth") == 2)
            server.process.send_signal(signal.SIGTERM)
            for events in rest_events, grpc_events:
                with pytest.raises(RefusedError, match="UNAVAILABLE: the service is stopping"):
                    next(events)
        assert accepted.result()["revision"] == 1
        assert "UNAVAILABLE: the service stopped before" in str(endless.exception())
        assert server.process.wait(30) == 0


def test_history_is_bounded():
    sizes = soak.history(updates=600, history_revisions=10)
    assert sizes["disk_mb"][-1] < 1.1 * sizes["disk_mb"][4]
    assert sizes["memory_mb"][-1] < sizes["memory_mb"][4] + 10

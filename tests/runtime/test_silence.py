"""Silence counts only while the service could have heard the node."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest

from meshsteer.api.operations import REPORT
from meshsteer.runtime import hearing
from meshsteer.runtime.controller import Controller
from tests.support.networks import SETTINGS, node, square
from tests.support.services import running_service, wait_until
from tests.support.transports import Grpc, RefusedError, Rest, grpc_request, metric

LIMIT_S = 1.5
TOO_LONG_S = LIMIT_S + 0.4
WATCHFUL = SETTINGS | {"silence": {"stale_after_s": LIMIT_S, "lost_after_s": LIMIT_S}}
A = square()[:1]


@pytest.fixture(scope="module", autouse=True)
def _warm(service):
    """So that no plan here waits for the compiler."""


def ever_silent(api, network="n"):
    """The nodes that any revision calls stale or lost, once `a` has reported again."""
    last = api.report(network=network, nodes=A)["revision"]
    plans = [api.get_plan(network=network, revision=revision) for revision in range(last + 1)]
    return {name for plan in plans for name in plan["stale"] + plan["lost"]}


def start(api, network="n"):
    api.put_network(network=network, **WATCHFUL)
    api.report(network=network, nodes=square())


def test_a_client_that_waits_for_a_slow_plan_loses_no_node(tmp_path, planner, transport):
    with running_service(tmp_path, load=planner.load) as service, transport(service) as api:
        start(api)
        planner.pause_s = TOO_LONG_S
        api.replan(network="n")
        planner.pause_s = 0
        assert ever_silent(api) == set()


def test_a_feed_that_reports_one_node_at_a_time_loses_none(tmp_path, planner):
    fleet = [node(f"n{x}", 300 * x) for x in range(20)]
    with running_service(tmp_path, load=planner.load) as service, Rest(service) as rest:
        rest.put_network(network="n", **WATCHFUL)
        rest.report(network="n", nodes=fleet)
        planner.pause_s = TOO_LONG_S / len(fleet)
        for each in fleet:
            rest.report(network="n", nodes=[each])
        assert ever_silent(rest) == set()


def test_reports_behind_another_networks_plan_are_not_silence(tmp_path, planner):
    """One waits for the only thread, and one waits in a stream."""
    with (
        running_service(tmp_path, load=planner.load, workers=1) as service,
        Grpc(service) as rpc,
        ThreadPoolExecutor() as threads,
    ):
        rpc.put_network(network="slow", **SETTINGS, silence={"enabled": False})
        for network in "n", "streamed":
            start(rpc, network)
        messages = [{"network": "slow", "nodes": [node("slow", 0)]}, {"network": "streamed", "nodes": A}]
        stream = rpc.stub.StreamReports(iter([grpc_request(REPORT, each) for each in messages]), **rpc.options)
        assert planner.holding.wait(30)
        threads.submit(rpc.report, network="n", nodes=A)
        time.sleep(TOO_LONG_S)
        planner.release.set()
        assert len(list(stream)) == 2
        assert ever_silent(rpc) == ever_silent(rpc, "streamed") == set()


def test_another_replica_loses_no_node_whose_report_waits_here(tmp_path, planner, postgres):
    url = postgres.new_database()
    with (
        running_service(tmp_path, database_url=url, load=planner.load) as service,
        running_service(tmp_path, database_url=url),
        Rest(service) as rest,
    ):
        start(rest)
        planner.pause_s = TOO_LONG_S
        rest.report(network="n", nodes=A)
        planner.pause_s = 0
        time.sleep(0.3)  # Long enough for the other's poll.
        assert ever_silent(rest) == set()


def test_time_in_which_reports_are_refused_as_overloaded_is_not_silence(tmp_path, planner):
    with (
        running_service(tmp_path, load=planner.load, max_queue=1) as service,
        Rest(service) as rest,
        ThreadPoolExecutor() as threads,
    ):
        rest.put_network(network="slow", **SETTINGS, silence={"enabled": False})
        start(rest)
        held = threads.submit(rest.report, network="slow", nodes=[node("slow", 0)])
        assert planner.holding.wait(30)
        for _ in range(4):
            with pytest.raises(RefusedError, match="RESOURCE_EXHAUSTED"):
                rest.report(network="n", nodes=square())
            time.sleep(TOO_LONG_S / 4)
        planner.release.set()
        held.result()

        def when_there_is_room():
            with suppress(RefusedError):
                return [ever_silent(rest)]

        assert wait_until(when_there_is_room) == [set()]


def test_a_slow_write_is_not_silence(tmp_path, planner):
    with (
        running_service(tmp_path, load=planner.load) as service,
        Rest(service) as rest,
        ThreadPoolExecutor() as threads,
        closing(sqlite3.connect(tmp_path / "meshsteer.db")) as database,
    ):
        start(rest)
        database.execute("BEGIN IMMEDIATE")
        held = threads.submit(rest.report, network="n", nodes=A)
        wait_until(lambda: metric(service, "queue_depth"))
        time.sleep(TOO_LONG_S)
        database.rollback()
        held.result()
        assert ever_silent(rest) == set()


def test_a_database_that_hangs_is_not_silence(tmp_path, planner, postgres):
    url = postgres.new_database()
    with running_service(tmp_path, database_url=url, load=planner.load) as service, Rest(service) as rest:
        start(rest)
        with postgres.frozen(url):
            time.sleep(TOO_LONG_S)
        assert ever_silent(rest) == set()


def test_a_clock_that_leaps_and_is_set_back_leaves_no_gap_ahead(monkeypatch):
    ears = hearing.Hearing()
    for now_s in 100.0, 100.2, 3700.0, 100.6:
        monkeypatch.setattr(hearing, "time", SimpleNamespace(time=lambda now_s=now_s: now_s))
        ears.polled(["n"])
    assert max(end_s for _, end_s in ears.deaf("n")) == 100.6


def test_many_gaps_take_bounded_room_and_keep_their_length(monkeypatch):
    ears, count = hearing.Hearing(), 3 * hearing.MOST_SPANS
    for now_s in range(1, count + 1):
        monkeypatch.setattr(hearing, "time", SimpleNamespace(time=lambda now_s=now_s: now_s))
        ears.polled(["n"])
    gaps = ears.deaf("n")
    assert len(gaps) == hearing.MOST_SPANS
    assert sum(end_s - start_s for start_s, end_s in gaps) == pytest.approx(count * (1 - hearing.COUNTED_S))


def test_a_silent_node_is_lost_in_a_network_that_is_always_busy(tmp_path, planner):
    def feed(reporting):
        return wait_until(lambda: rest.report(network="n", nodes=[reporting])["lost"])

    with (
        running_service(tmp_path, load=planner.load) as service,
        Rest(service) as rest,
        ThreadPoolExecutor() as threads,
    ):
        start(rest)
        planner.pause_s = LIMIT_S / 8
        assert list(threads.map(feed, square()[:3])) == [["d"]] * 3


def test_a_silent_node_is_lost_though_the_event_loop_keeps_stalling(tmp_path, planner, monkeypatch):
    get_plan = Controller.get_plan

    async def stalling(controller, request):
        time.sleep(2 * hearing.LONGEST_GAP_S)
        return await get_plan(controller, request)

    def lost():
        time.sleep(0.3)
        return rest.get_plan(network="n")["lost"]

    monkeypatch.setattr(Controller, "get_plan", stalling)
    with running_service(tmp_path, load=planner.load) as service, Rest(service) as rest:
        start(rest)
        assert wait_until(lost) == list("abcd")

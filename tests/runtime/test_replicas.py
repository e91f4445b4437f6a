"""Replicas on one PostgreSQL database."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from meshsteer.runtime import records
from meshsteer.store.databases import open_store
from tests.support.networks import SETTINGS, node, slots, square
from tests.support.planners import FaultyPlanner
from tests.support.services import running_service, wait_until
from tests.support.transports import RefusedError, Rest, metric


def test_the_loser_of_a_race_plans_again_and_loses_no_report(tmp_path, postgres):
    url, planner = postgres.new_database(), FaultyPlanner()
    with (
        running_service(tmp_path, database_url=url, load=planner.load) as loser,
        running_service(tmp_path, database_url=url) as winner,
        Rest(loser) as here,
        Rest(winner) as there,
        ThreadPoolExecutor() as threads,
    ):
        there.put_network(network="n", **SETTINGS)
        slow = threads.submit(here.report, network="n", nodes=[node("slow", 0)])
        assert planner.holding.wait(30)
        first = there.report(network="n", nodes=[node("quick", 500)])
        planner.release.set()
        assert (slow.result()["previous_plan_id"], list(slots(slow.result()))) == (first["plan_id"], ["quick", "slow"])
        assert metric(loser, "commit_conflicts_total") == 1

        there.put_network(network="n", **SETTINGS, silence={"stale_after_s": 0.01})
        wait_until(lambda: here.get_plan(network="n")["stale"] == ["quick", "slow"])
        with closing(open_store(winner.settings)) as store:
            wait_until(lambda: store.head("n").next_writer is None)


def test_a_database_that_hangs_gives_503_to_all_who_wait(tmp_path, postgres, monkeypatch):
    url = postgres.new_database()
    with (
        running_service(tmp_path, database_url=url) as service,
        Rest(service) as rest,
        ThreadPoolExecutor(20) as threads,
    ):
        rest.put_network(network="n", **SETTINGS)
        with postgres.frozen(url), monkeypatch.context() as patch:
            patch.setattr(records, "SERVER_TIMEOUT_S", 0.3)
            reads = [threads.submit(rest.get_plan, network="n") for _ in range(20)]
            with pytest.raises(RefusedError, match="UNAVAILABLE"):
                rest.report(network="n", nodes=square())
            assert all("UNAVAILABLE" in str(read.exception()) for read in reads)
            wait_until(lambda: rest.connection.get("/readyz").status_code == 503)
        wait_until(lambda: rest.connection.get("/readyz").is_success)
        assert rest.report(network="n", nodes=square())["revision"] == 1

"""What was stored opens again: from a backup, and from every earlier release."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.networks import SETTINGS, at, links, node, reasons, square
from tests.support.postgres import find_programs
from tests.support.services import running_service
from tests.support.transports import Rest

# Each is the SQLite `.dump` of one network as that release stored it. Add one for each release, and change none.
RELEASES = sorted((Path(__file__).parent / "releases").glob("*.sql"))


def test_a_backup_restores_and_watchers_get_a_snapshot(tmp_path, database):
    url, restored = database.get("database_url"), tmp_path / "restored"
    restored.mkdir()
    with running_service(tmp_path, **database) as service, Rest(service) as rest:
        rest.put_network(network="n", **SETTINGS)
        backed_up = rest.report(network="n", nodes=square())
        if url:
            subprocess.run([find_programs() / "pg_dump", "--format=custom", f"--file={tmp_path}/dump", url], check=True)
        else:
            with (
                closing(sqlite3.connect(tmp_path / "meshsteer.db")) as live,
                closing(sqlite3.connect(restored / "meshsteer.db")) as copy,
            ):
                live.backup(copy)
        forgotten = rest.report(network="n", nodes=[node("e", 2000)])
    if url:
        subprocess.run(
            [find_programs() / "pg_restore", "--clean", "--if-exists", f"--dbname={url}", tmp_path / "dump"], check=True
        )
    with running_service(restored, **database) as service, Rest(service) as rest:
        assert rest.get_plan(network="n") == backed_up
        latest = [rest.report(network="n", nodes=square()) for _ in range(2)][-1]
        with rest.watch(network="n", after_revision=2, after_plan_id=forgotten["plan_id"]) as events:
            assert next(events) == {"snapshot": True, "plan": latest}


@pytest.mark.parametrize("dump", RELEASES, ids=lambda dump: dump.stem)
def test_every_releases_database_opens(tmp_path, dump):
    with closing(sqlite3.connect(tmp_path / "meshsteer.db")) as database:
        database.executescript(dump.read_text())
    with running_service(tmp_path) as service, Rest(service) as rest:
        assert rest.list_networks()["networks"][0]["links_failed"] == 1
        assert rest.get_network(network="kept")["constraints"]["gateways"] == ["a"]
        assert reasons(rest.report(network="kept", nodes=square(time=at(1))[:1])) == {"a": "repeat"}
        assert links(rest.get_plan(network="kept")) == {"bc"}
        assert links(rest.report(network="kept", nodes=square(time=at(10))[:1])) >= {"bc"}

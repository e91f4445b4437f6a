"""What was stored opens again: from a backup, and from every earlier release."""

import json
import os
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import insert, select
from typer.testing import CliRunner

from meshsteer.cli import app
from meshsteer.control.state import NetworkState
from meshsteer.settings import Settings
from meshsteer.store.databases import open_store
from meshsteer.store.store import Write
from meshsteer.store.tables import networks
from tests.support.networks import SETTINGS, at, links, node, reasons, square
from tests.support.postgres import find_programs
from tests.support.services import MESHSTEER, running_service
from tests.support.transports import Rest

# Each is the SQLite `.dump` of one network as that release stored it. Add one for each release, and change none.
RELEASES = sorted((Path(__file__).parent / "releases").glob("*.sql"))


def backup(*words, **variables):
    return CliRunner().invoke(app, ["backup", *map(str, words)], env=variables)


@pytest.fixture
def data_dir(tmp_path):
    return tmp_path / "a folder? 100%"


@pytest.fixture
def store(data_dir):
    with closing(open_store(Settings(data_dir=data_dir))) as opened:
        opened.commit(revision(0))
        yield opened


def revision(number, network="kept-one"):
    return Write(
        network, str(number - 1) if number else None, str(number), "me", number, None, b"", b"", os.urandom(8000)
    )


def test_a_backup_is_one_moment_of_a_busy_database(store, data_dir, tmp_path):
    done = threading.Event()

    def keep_writing():
        number = 0
        while not done.is_set():
            store.commit(revision(number := number + 1))

    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(keep_writing)
        try:
            copies = [backup("-", MESHSTEER_DATA_DIR=str(data_dir)).stdout_bytes for _ in range(8)]
        finally:
            done.set()
        writing.result()
    for number, content in enumerate(copies):
        (tmp_path / f"{number}.db").write_bytes(content)
        with closing(sqlite3.connect(tmp_path / f"{number}.db")) as copy:
            assert copy.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            ((etag, latest),) = copy.execute("SELECT etag, (SELECT max(revision) FROM plans) FROM networks")
            assert int(etag) == latest


def test_a_backup_is_private_and_holds_nothing_deleted(store, data_dir, tmp_path):
    store.commit(revision(0, "deleted-one"))
    store.delete("deleted-one")
    store.close()
    assert backup(tmp_path / "copy", "--data-dir", data_dir).exit_code == 0
    content = (tmp_path / "copy").read_bytes()
    assert (b"kept-one" in content, b"deleted-one" in content) == (True, False)
    assert (tmp_path / "copy").stat().st_mode & 0o777 == 0o600
    assert set(tmp_path.iterdir()) == {data_dir, tmp_path / "copy"}


@pytest.mark.parametrize(
    ("file", "variables", "cause"),
    [
        ("mine", {}, "mine exists"),
        ("link", {}, "link exists"),
        ("absent/new", {}, "no folder absent"),
        ("new", {"MESHSTEER_DATA_DIR": "absent"}, "no database at"),
        ("new", {"MESHSTEER_DATA_DIR": "."}, "not a database"),
        ("new", {"MESHSTEER_DATABASE_URL": "postgresql:///any"}, "use pg_dump"),
    ],
)
def test_a_refused_backup_changes_nothing(store, data_dir, tmp_path, monkeypatch, file, variables, cause):
    monkeypatch.chdir(tmp_path)
    for name in "mine", "meshsteer.db":
        Path(name).write_text("my notes")
    Path("link").symlink_to("elsewhere")
    before = set(os.listdir())
    result = backup(file, **{"MESHSTEER_DATA_DIR": str(data_dir)} | variables)
    assert (result.exit_code, cause in result.stderr) == (1, True)
    assert (set(os.listdir()), Path("mine").read_text()) == (before, "my notes")


def test_a_backup_is_not_written_to_a_terminal(data_dir):
    ours, theirs = os.openpty()
    with open(ours), open(theirs) as terminal:
        command = [MESHSTEER, "backup", "-", "--data-dir", data_dir]
        ended = subprocess.run(command, stdout=terminal, stderr=subprocess.PIPE, text=True, timeout=60)
    assert (ended.returncode, "is a terminal" in ended.stderr) == (1, True)


def test_a_backup_restores_and_watchers_get_a_snapshot(tmp_path, database):
    url, restored = database.get("database_url"), tmp_path / "restored"
    restored.mkdir()
    with running_service(tmp_path, **database) as service, Rest(service) as rest:
        rest.put_network(network="n", **SETTINGS)
        backed_up = rest.report(network="n", nodes=square())
        if url:
            subprocess.run([find_programs() / "pg_dump", "--format=custom", f"--file={tmp_path}/dump", url], check=True)
        else:
            assert backup(restored / "meshsteer.db", "--data-dir", tmp_path).exit_code == 0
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


def test_the_first_formats_states_migrate_with_doubts_in_them_and_beside_a_damaged_one(tmp_path, database):
    with closing(sqlite3.connect(":memory:")) as released:
        released.executescript(RELEASES[0].read_text())
        ((state,),) = released.execute("SELECT state FROM networks")
    settings = Settings(data_dir=tmp_path, **database)
    with closing(open_store(settings)) as store, store.writer.begin() as connection:
        for name, stored in ("doubted", state), ("damaged", b"[\xff"):
            connection.execute(
                insert(networks), {"id": name, "etag": "", "revision": 0, "summary": b"", "state": stored}
            )
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '1'")
    with closing(open_store(settings)) as store, store.writer.begin() as connection:
        states = dict(connection.execute(select(networks.c.id, networks.c.state)).all())
    assert states["damaged"] == b"[\xff"
    kept = json.loads(state)
    del kept["leaps"], kept["tracks"]["b"]["doubt"]
    assert NetworkState.model_validate_json(states["doubted"]) == NetworkState.model_validate(kept)

"""One suite for both databases."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from meshsteer.errors import OverloadedError, StartError
from meshsteer.settings import Settings
from meshsteer.store.databases import open_store
from meshsteer.store.store import ConflictError, Head, Record, Write
from meshsteer.store.tables import metadata
from tests.support.postgres import free_port, running_postgres


@pytest.fixture
def settings(tmp_path, database):
    return Settings(data_dir=tmp_path / "a folder? 100%", history_revisions=3, max_networks=3, **database)


@pytest.fixture
def store(settings):
    with closing(open_store(settings)) as opened:
        yield opened


def write(revision, network="n", **changes):
    read_etag = f"etag {revision - 1}" if revision else None
    documents = network.encode(), b"state %d" % revision, b"plan %d" % revision
    return replace(Write(network, read_etag, f"etag {revision}", "me", revision, 1.5, *documents), **changes)


def test_what_is_committed_is_there_after_reopening(settings):
    with closing(open_store(settings)) as store:
        for revision in range(5):
            store.commit(write(revision))
        store.commit(write(4, read_etag="etag 4", etag="state only", state=b"newer", plan=None, due_s=None))
    with closing(open_store(settings)) as store:
        assert store.load("n") == Record("state only", None, b"n", b"newer", b"plan 4")
        assert [store.plan("n", revision) for revision in range(6)] == [
            None,
            None,
            b"plan 2",
            b"plan 3",
            b"plan 4",
            None,
        ]
        assert (store.load("other"), store.head("other")) == (None, None)


def test_of_writers_that_read_the_same_thing_one_wins(store):
    def wins(attempt):
        try:
            store.commit(attempt)
        except ConflictError:
            return False
        return True

    for revision in range(3):
        attempts = [write(revision, state=b"%d" % writer, plan=b"%d" % writer) for writer in range(6)]
        with ThreadPoolExecutor(6) as threads:
            won = list(threads.map(wins, attempts))
        assert sum(won) == 1
        assert store.load("n")[-2:] == (b"%d" % won.index(True),) * 2


def test_a_write_that_fails_halfway_leaves_nothing(store):
    store.commit(write(0))
    with pytest.raises(ConflictError):
        store.commit(write(0, read_etag="etag 0", etag="half", state=b"half"))
    assert store.load("n") == Record("etag 0", 1.5, b"n", b"state 0", b"plan 0")


def test_deleting_takes_the_history_and_fences_off_writers(store):
    store.commit(write(0))
    assert (store.delete("n"), store.delete("n"), store.plan("n", 0)) == (True, False, None)
    with pytest.raises(ConflictError):
        store.commit(write(1))


def test_only_the_next_writer_clears_its_turn(store):
    store.commit(write(0))
    store.set_next_writer("n", "you")
    store.commit(write(1))
    assert store.heads() == {"n": Head("etag 1", 1.5, "you")}
    store.commit(write(2, writer="you"))
    assert store.head("n") == Head("etag 2", 1.5, None)


def test_networks_are_limited_and_listed_in_byte_order(store):
    for network in "a", "B", "a-":
        store.commit(write(0, network))
    with pytest.raises(OverloadedError):
        store.commit(write(0, "fourth"))
    assert store.summaries(2) == {"B": b"B", "a": b"a"}
    assert store.summaries(9, after="B", among={"B", "a-", "'; --"}) == {"a-": b"a-"}


def test_migrations_give_the_tables_that_the_code_uses(store):
    with store.writer.begin() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_later_releases_database_is_left_alone(settings):
    with closing(open_store(settings)) as store, store.writer.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(StartError, match="later release"):
        open_store(settings)


def test_replicas_may_start_together(postgres):
    opening = f"open_store(Settings(database_url={postgres.new_database()!r}))"
    command = [sys.executable, "-uc", f"from meshsteer.store.databases import *; print(); input(); {opening}"]
    replicas = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(2)]
    for replica in replicas:
        replica.stdout.readline()
    with ThreadPoolExecutor(2) as threads:
        threads.map(lambda replica: replica.communicate(b"go\n", timeout=60), replicas)
    assert [replica.returncode for replica in replicas] == [0, 0]


def test_options_in_the_url_keep_the_timeouts(postgres):
    settings = Settings(database_url=postgres.new_database() + "?options=-c%20work_mem%3D7MB")
    with closing(open_store(settings)) as store, store.reader.connect() as connection:
        shown = [connection.exec_driver_sql(f"SHOW {name}").scalar() for name in ("work_mem", "statement_timeout")]
    assert shown == ["7MB", "5s"]


def test_an_unreachable_database_is_named_without_its_password():
    with pytest.raises(StartError, match="cannot open the database") as caught:
        open_store(Settings(database_url=f"postgresql://user:secret@127.0.0.1:{free_port()}/none"))
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("servers", ["{down},{up}", "{up},{down}", "[::1]:1,{up}"])
def test_a_url_may_list_servers(postgres, servers):
    up = postgres.new_database().split("@")[1].removesuffix("/postgres")
    servers = servers.format(up=up, down=f"127.0.0.1:{free_port()}")
    with closing(open_store(Settings(database_url=f"postgresql://meshsteer:a/b,c@{servers}/postgres"))) as store:
        store.commit(write(0))
        assert list(store.heads()) == ["n"]


def test_of_listed_servers_one_that_cannot_write_is_passed_over(postgres):
    with running_postgres() as standby:
        first = standby.new_database()
        with psycopg.connect(first) as connection:
            connection.execute("ALTER DATABASE postgres SET default_transaction_read_only = on")
        url = f"{first.removesuffix('/postgres')},{postgres.new_database().split('@')[1]}"
        with closing(open_store(Settings(database_url=url))) as store:
            store.commit(write(0))
            assert list(store.heads()) == ["n"]


@pytest.mark.parametrize(
    "rest",
    [
        "user:secret/db",
        "user:a@secret@127.0.0.1/db",
        "user:secret@127.0.0.1:/db?connect_timeout=soon",
        "user:secret@127.0.0.1:99999/db",
        "user:secret@127.0.0.1:port,127.0.0.1/db",
        "user:secret@[::1/db",
        "user:secret@a..b/db",
        "user:secret@127.0.0.1:{port},127.0.0.1:{port}/db",
        "user:secret@127.0.0.1:{port}/db?no_such_option=1",
        "user:secret@127.0.0.1:{port}/db?connect_timeout=1&connect_timeout=2",
        "user:secret@/db?host=127.0.0.1&port=port",
    ],
)
def test_a_url_that_does_not_work_gets_one_line_without_its_password(rest):
    with pytest.raises(StartError, match="database") as caught:
        open_store(Settings(database_url=f"postgresql://{rest.format(port=free_port())}"))
    assert not re.search("secret|\n", str(caught.value))

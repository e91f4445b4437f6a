"""Opening SQLite or PostgreSQL so that a commit is durable and nothing waits for ever."""

from contextlib import ExitStack
from pathlib import Path
from sqlite3 import Connection

import filelock
from sqlalchemy import URL, Engine, create_engine, event, exc

from meshsteer.errors import StartError
from meshsteer.settings import Settings
from meshsteer.store.migrations import upgrade
from meshsteer.store.postgres_url import read_url
from meshsteer.store.store import Store, cause_of

CONNECTIONS = 8
SQLITE_FILE = "meshsteer.db"

_CONNECTION_LIMITS = {"connect_timeout": "2", "tcp_user_timeout": "5000", "keepalives_idle": "5"}
# The first frees the rows that a paused replica has locked.
_SESSION_LIMITS = "-c idle_in_transaction_session_timeout=2s -c statement_timeout=5s"


def open_store(settings: Settings) -> Store:
    """Open the database, and migrate it to this release."""
    with ExitStack() as resources:
        try:
            if settings.database_url:
                reader, writer = _open_postgres(settings.database_url, resources)
            else:
                reader, writer = _open_sqlite(settings.data_dir, resources)
        except exc.SQLAlchemyError as error:
            raise StartError(f"cannot open the database: {cause_of(error)}") from error
        except UnicodeError as error:
            raise StartError("database_url: a host's name is not valid") from error
        shared = settings.database_url is not None
        return Store(reader, writer, shared, settings.history_revisions, settings.max_networks, resources.pop_all())


def _open_sqlite(folder: Path, resources: ExitStack) -> tuple[Engine, Engine]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        resources.enter_context(filelock.FileLock(folder / "lock", blocking=False, thread_local=False))
    except filelock.Timeout:
        raise StartError(f"another meshsteer is using {folder}; replicas need PostgreSQL") from None
    path = folder / SQLITE_FILE
    path.touch(mode=0o600)
    url = URL.create("sqlite", database=str(path))
    reader, writer = (create_engine(url, pool_size=size, max_overflow=0) for size in (CONNECTIONS, 1))
    for engine in reader, writer:
        event.listen(engine, "connect", _set_pragmas)
        resources.callback(engine.dispose)
    with writer.begin() as connection:
        # The driver would commit each statement of a migration by itself.
        connection.exec_driver_sql("BEGIN")
        upgrade(connection)
    return reader, writer


def _set_pragmas(connection: Connection, _record: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "journal_size_limit=16000000"):
        connection.execute(f"PRAGMA {pragma}")


def _open_postgres(address: str, resources: ExitStack) -> tuple[Engine, Engine]:
    url = read_url(address)
    options = f"{_SESSION_LIMITS} {url.query.get('options', '')}"
    url = url.set(query={**_CONNECTION_LIMITS, **url.query, "options": options})
    engine = create_engine(url, pool_size=CONNECTIONS, max_overflow=0, pool_pre_ping=True)
    resources.callback(engine.dispose)
    with engine.begin() as connection:
        connection.exec_driver_sql(
            "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = '1min'"
        )
        # Replicas that start together migrate one at a time.
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('meshsteer migrations'))")
        upgrade(connection)
    return engine.execution_options(isolation_level="AUTOCOMMIT"), engine

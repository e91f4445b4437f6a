"""The operations on the database. All block, and may be called from any thread."""

import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import (
    Connection,
    Double,
    Engine,
    LargeBinary,
    bindparam,
    case,
    cast,
    delete,
    exc,
    func,
    insert,
    select,
    update,
)

from meshsteer.errors import DamagedError, OverloadedError, UnavailableError
from meshsteer.store.tables import networks, plans


class ConflictError(Exception):
    """The network is no longer as the writer read it."""


class Head(NamedTuple):
    etag: str
    """Differs after every write, even one that deletes the network and makes it anew."""
    due_s: float | None
    """The Unix time at which a timer of the network runs out."""
    next_writer: str | None
    """A replica that lost a race, and that the others should let go first."""


class Record(NamedTuple):
    etag: str
    due_s: float | None
    summary: bytes
    state: bytes
    plan: bytes


@dataclass(frozen=True)
class Write:
    network: str
    read_etag: str | None
    """What the writer read; None creates the network."""
    etag: str
    writer: str
    revision: int
    due_s: float | None
    summary: bytes
    state: bytes
    plan: bytes | None
    """None if the revision is the one stored already."""


# SQLite lets any column hold any type, and one row's stray text must not fail a query over all the networks.
_DUE_S = cast(networks.c.due_s, Double)
_SUMMARY, _STATE, _PLAN = (cast(column, LargeBinary) for column in (networks.c.summary, networks.c.state, plans.c.plan))

# Built once: making a statement costs more than running it.
_HEADS = select(networks.c.id, networks.c.etag, _DUE_S, networks.c.next_writer)
_IS_NETWORK = networks.c.id == bindparam("name")
_HEAD = _HEADS.where(_IS_NETWORK)
_UPDATE = (
    update(networks)
    .where(_IS_NETWORK, networks.c.etag == bindparam("read_etag"))
    .values(next_writer=case((networks.c.next_writer != bindparam("writer"), networks.c.next_writer)))
)
_ADD_PLAN = insert(plans)
_PRUNE = delete(plans).where(plans.c.network == bindparam("name"), plans.c.revision <= bindparam("newest_dropped"))


@dataclass(frozen=True)
class Store:
    """A failure of the database is an `UnavailableError`."""

    reader: Engine
    writer: Engine
    shared: bool
    """Other processes may write too."""
    history_revisions: int
    max_networks: int
    resources: ExitStack

    def close(self) -> None:
        self.resources.close()

    def heads(self) -> dict[str, Head]:
        with _transaction(self.reader) as connection:
            return {network: Head(*head) for network, *head in connection.execute(_HEADS)}

    def head(self, network: str) -> Head | None:
        with _transaction(self.reader) as connection:
            row = connection.execute(_HEAD, {"name": network}).first()
        return Head(*row[1:]) if row else None

    def load(self, network: str) -> Record | None:
        current = (plans.c.network == networks.c.id) & (plans.c.revision == networks.c.revision)
        columns = networks.c.etag, _DUE_S, _SUMMARY, _STATE, _PLAN
        query = select(*columns).select_from(networks).outerjoin(plans, current).where(_IS_NETWORK)
        with _transaction(self.reader) as connection:
            row = connection.execute(query, {"name": network}).first()
        if row is None:
            return None
        etag, due_s, summary, state, plan = row
        if plan is None:
            raise DamagedError(network, "plan", "it is missing")
        return Record(etag, due_s, summary, state, _unpacked(network, plan))

    def plan(self, network: str, revision: int) -> bytes | None:
        with _transaction(self.reader) as connection:
            plan = connection.scalar(select(_PLAN).where(plans.c.network == network, plans.c.revision == revision))
        return None if plan is None else _unpacked(network, plan)

    def summaries(self, limit: int, after: str = "", among: Collection[str] | None = None) -> dict[str, bytes]:
        """By network, in order of id."""
        query = select(networks.c.id, _SUMMARY).where(networks.c.id > after).order_by(networks.c.id).limit(limit)
        with _transaction(self.reader) as connection:
            rows = connection.execute(query if among is None else query.where(networks.c.id.in_(among)))
            return {row.id: row[1] for row in rows}

    def commit(self, write: Write) -> None:
        """Store the state and the plan together, durably, unless someone else wrote first."""
        row = {key: getattr(write, key) for key in ("etag", "revision", "due_s", "summary", "state")}
        plan = write.plan and zlib.compress(write.plan, level=1)
        with _transaction(self.writer) as connection:
            if write.read_etag is None:
                if connection.execute(select(func.count()).select_from(networks)).scalar_one() >= self.max_networks:
                    raise OverloadedError(f"the service holds its limit of {self.max_networks} networks")
                connection.execute(insert(networks), row | {"id": write.network})
            else:
                condition = {"name": write.network, "read_etag": write.read_etag, "writer": write.writer}
                if not connection.execute(_UPDATE, row | condition).rowcount:
                    raise ConflictError(write.network)
            if plan:
                connection.execute(_ADD_PLAN, {"network": write.network, "revision": write.revision, "plan": plan})
                newest_dropped = write.revision - self.history_revisions
                connection.execute(_PRUNE, {"name": write.network, "newest_dropped": newest_dropped})

    def set_next_writer(self, network: str, writer: str | None) -> None:
        with _transaction(self.writer) as connection:
            connection.execute(update(networks).filter_by(id=network).values(next_writer=writer))

    def postpone(self, network: str, etag: str, due_s: float) -> None:
        """Put off the network's timers, unless it has been written since."""
        with _transaction(self.writer) as connection:
            connection.execute(update(networks).filter_by(id=network, etag=etag).values(due_s=due_s))

    def delete(self, network: str) -> bool:
        with _transaction(self.writer) as connection:
            return bool(connection.execute(delete(networks).filter_by(id=network)).rowcount)


def _unpacked(network: str, plan: bytes) -> bytes:
    try:
        return zlib.decompress(plan)
    except zlib.error as error:
        raise DamagedError(network, "plan", str(error)) from None


@contextmanager
def _transaction(engine: Engine) -> Iterator[Connection]:
    try:
        with engine.begin() as connection:
            yield connection
    except exc.IntegrityError as error:
        raise ConflictError from error
    except (exc.DBAPIError, exc.TimeoutError) as error:
        raise UnavailableError(f"the database failed: {cause_of(error)}") from error


def cause_of(error: exc.SQLAlchemyError) -> str:
    """The driver's words, without the statement and its values."""
    return str(getattr(error, "orig", error)).partition("\n")[0]

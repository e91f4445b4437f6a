"""The stored networks as the event loop sees them: decoded, cached, and read and written off the loop."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar
from weakref import WeakValueDictionary

from meshsteer.control.answers import NetworkPlan, Summary
from meshsteer.control.state import NetworkState
from meshsteer.errors import DamagedError, NotFoundError, UnavailableError
from meshsteer.metrics import Metrics
from meshsteer.runtime.damage import Damage, decode, decode_summary
from meshsteer.runtime.published import Published
from meshsteer.store.databases import CONNECTIONS
from meshsteer.store.store import ConflictError, Head, Store, Write

Result = TypeVar("Result")
log = logging.getLogger(__name__)

# Bounds the wait for a database server that accepts connections but does not answer.
SERVER_TIMEOUT_S = 8.0


@dataclass(frozen=True)
class Version:
    """A network as one write left it."""

    etag: str
    due_s: float | None
    state: NetworkState
    plan: NetworkPlan
    summary: Summary
    superseded: asyncio.Event = field(default_factory=asyncio.Event)

    @cached_property
    def published(self) -> Published:
        return Published(self.plan)


class Records:
    def __init__(self, store: Store, metrics: Metrics) -> None:
        self.store, self._metrics = store, metrics
        self._failed_s = 0.0
        self._damage = Damage(metrics)
        self.readable = True
        self._writable = True
        self._threads = ThreadPoolExecutor(CONNECTIONS, "store")
        self._cache: dict[str, Version] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        metrics.store_up.set_function(lambda: self.readable and self._writable)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.store.close()

    async def call(self, operation: Callable[[], Result]) -> Result:
        try:
            async with asyncio.timeout(SERVER_TIMEOUT_S if self.store.shared else None):
                return await asyncio.get_running_loop().run_in_executor(self._threads, operation)
        except (UnavailableError, TimeoutError) as error:
            self._failed_s = time.time()
            raise UnavailableError(str(error) or "the database does not answer") from error

    async def head(self, network: str) -> Head | None:
        """Ask the database, and forget what another replica has since replaced."""
        async with self._lock(network):
            head = await self.call(lambda: self.store.head(network))
            self._forget_if_differs(network, self._cache.get(network), head)
            return head

    async def poll(self) -> dict[str, Head]:
        """As `head`, for every network."""
        cached = self._cache.copy()
        try:
            heads = await self.call(self.store.heads)
        except UnavailableError as error:
            if self.readable:
                log.error("lost the database", extra={"cause": str(error)})
            self.readable = False
            raise
        if not self.readable:
            log.info("the database is back")
        self.readable = True
        self._metrics.networks.set(len(heads))
        self._damage.keep_only(heads)
        for network, version in cached.items():
            self._forget_if_differs(network, version, heads.get(network))
        return heads

    async def cached(self, network: str) -> Version | None:
        """May lag another replica's write until the next `head` or `poll`."""
        if network not in self._cache:
            async with self._lock(network):
                if network not in self._cache and (version := await self._load(network)):
                    self._cache[network] = version
        return self._cache.get(network)

    async def latest(self, network: str) -> Version:
        """Includes every write that any replica has acknowledged."""
        if self.store.shared:
            await self.head(network)
        if version := await self.cached(network):
            return version
        raise no_network(network)

    async def past_plan(self, network: str, revision: int) -> NetworkPlan | None:
        def read() -> NetworkPlan | None:
            document = self.store.plan(network, revision)
            return None if document is None else decode(NetworkPlan, document, network, "plan")

        return await self.call(read)

    async def summaries(
        self, limit: int, after: str = "", among: Collection[str] | None = None
    ) -> dict[str, Summary | None]:
        """By network, in order of id. None stands for one that is damaged."""
        damaged: list[DamagedError] = []

        def read(network: str, document: bytes) -> Summary | None:
            try:
                return decode_summary(document, network)
            except DamagedError as error:
                damaged.append(error)
                return None

        found = await self.call(
            lambda: {name: read(name, each) for name, each in self.store.summaries(limit, after, among).items()}
        )
        for error in damaged:
            self._damage.found(error)
        for network, summary in found.items():
            if summary:
                self._damage.clear(network, only_part="summary")
        return found

    async def commit(self, write: Write, version: Version) -> None:
        """Watchers learn of a version only after it is durable."""
        async with self._lock(write.network):
            try:
                await self.call(lambda: self.store.commit(write))
            except (ConflictError, UnavailableError) as error:
                # A failed write may have landed all the same.
                self._writable = isinstance(error, ConflictError)
                self._forget(write.network)
                raise
            self._writable = True
            self._forget(write.network)
            self._cache[write.network] = version
            self._damage.clear(write.network)

    async def delete(self, network: str) -> None:
        async with self._lock(network):
            try:
                if not await self.call(lambda: self.store.delete(network)):
                    raise no_network(network)
                self._damage.clear(network)
            finally:
                self._forget(network)

    def forget_all(self) -> None:
        """Wakes every watcher."""
        for network in list(self._cache):
            self._forget(network)

    @asynccontextmanager
    async def _lock(self, network: str) -> AsyncIterator[None]:
        """Keeps a slow read from putting an old version over a new one."""
        waiting_since_s = time.time()
        async with self._locks.setdefault(network, asyncio.Lock()):
            # Or each request in the line would sit out its own timeout in turn.
            if not self.readable and self._failed_s > waiting_since_s:
                raise UnavailableError("the database does not answer")
            yield

    async def _load(self, network: str) -> Version | None:
        def read() -> Version | None:
            if (record := self.store.load(network)) is None:
                return None
            state = decode(NetworkState, record.state, network, "state")
            plan = decode(NetworkPlan, record.plan, network, "plan")
            return Version(record.etag, record.due_s, state, plan, decode_summary(record.summary, network))

        try:
            version = await self.call(read)
        except DamagedError as error:
            self._damage.found(error)
            raise
        self._damage.clear(network)
        return version

    def _forget_if_differs(self, network: str, cached: Version | None, head: Head | None) -> None:
        if cached and self._cache.get(network) is cached and (head is None or head.etag != cached.etag):
            self._forget(network)

    def _forget(self, network: str) -> None:
        if version := self._cache.pop(network, None):
            version.superseded.set()


def no_network(network: str) -> NotFoundError:
    return NotFoundError(f"there is no network {network!r}")

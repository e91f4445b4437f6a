"""Threads that plan, and the bounded room in front of them."""

import asyncio
import contextvars
import logging
import threading
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import replace
from typing import Literal, TypeVar

from meshsteer.control.drafting import Drafter
from meshsteer.errors import OverloadedError, ServiceError, UnavailableError
from meshsteer.metrics import Metrics
from meshsteer.planning.options import Options
from meshsteer.runtime.priority import Priority
from meshsteer.settings import Settings

Result = TypeVar("Result")
Lane = Literal["small", "medium", "large"]
log = logging.getLogger(__name__)

# Of `max_queue`. Plans that are not stored cannot merge, so fewer of them may wait.
NETWORK_SHARE, UNSTORED_SHARE = 1 / 4, 1 / 32


def lane_for(nodes: int, options: Options) -> Lane:
    """Each lane has its own threads, so that a slow plan never holds up a quick one."""
    budget_ms = options.time_budget_ms or (10_000 if options.effort == "best" else 0)
    if nodes > 256 or budget_ms > 1500:
        return "large"
    return "medium" if nodes > 32 or budget_ms > 50 else "small"


class Places:
    """A bounded number of places, shared by named queues."""

    def __init__(self, count: int) -> None:
        self.taken = 0
        self._count = count
        self._by_queue: Counter[str] = Counter()

    @contextmanager
    def hold(self, queue: str, share: float) -> Iterator[None]:
        """That queue may fill `share` of all places."""
        if self.taken >= self._count or self._by_queue[queue] >= share * self._count:
            raise OverloadedError(f"too many requests are waiting for a plan ({queue})")
        self.taken += 1
        self._by_queue[queue] += 1
        try:
            yield
        finally:
            self.taken -= 1
            self._by_queue[queue] -= 1
            if not self._by_queue[queue]:
                del self._by_queue[queue]


class Workers:
    """Plans that are not stored have threads and places of their own, and take none from those that are."""

    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self.stopping = asyncio.Event()
        self._metrics = metrics
        self._drafter: asyncio.Future[Drafter] = asyncio.get_running_loop().create_future()
        self._stored_places, self._unstored_places = Places(settings.max_queue), Places(settings.max_queue)
        self._priority = Priority()
        self._deadline: float | None = None
        self._timeouts: set[asyncio.Timeout] = set()
        fewer = max(1, settings.workers // 2)
        sizes: dict[Lane, int] = {"small": settings.workers, "medium": fewer, "large": fewer}
        self._threads = {lane: ThreadPoolExecutor(size, f"plan-{lane}") for lane, size in sizes.items()}
        self._unstored_threads = {lane: ThreadPoolExecutor(size, f"unstored-{lane}") for lane, size in sizes.items()}
        # An executor's own queue would keep the requests of callers that have left.
        self._free_threads = {lane: asyncio.Semaphore(size) for lane, size in sizes.items()}
        metrics.queue_depth.set_function(lambda: self._stored_places.taken + self._unstored_places.taken)

    @property
    def started(self) -> bool:
        return self._drafter.done()

    def start(self, drafter: Drafter) -> None:
        """Work that came earlier waits for this."""
        self._drafter.set_result(drafter)

    def stop(self, within_s: float) -> None:
        """Take no more work, and give up on what is not done in time."""
        self.stopping.set()
        self._deadline = asyncio.get_running_loop().time() + within_s
        for timeout in self._timeouts:
            timeout.reschedule(self._deadline)

    def close(self) -> None:
        for threads in *self._threads.values(), *self._unstored_threads.values():
            threads.shutdown(wait=False, cancel_futures=True)

    def check_running(self) -> None:
        if self.stopping.is_set():
            raise UnavailableError("the service is stopping")

    @contextmanager
    def stored_place(self, network: str) -> Iterator[None]:
        """Held from when a change is taken until it is answered."""
        self.check_running()
        with self._stored_places.hold(f"network {network}", NETWORK_SHARE), self._priority.stored():
            yield

    async def run_stored(self, lane: Lane, work: Callable[[Drafter], Result]) -> Result:
        queued_s = time.perf_counter()
        async with self._while_running() as drafter:
            return await self._begin(self._threads[lane], lambda: work(drafter), queued_s)

    async def run_unstored(self, lane: Lane, work: Callable[[Drafter], Result]) -> Result:
        """Cancelling this ends the plan. Its place is given back only when its thread is free."""
        self.check_running()
        queued_s, left = time.perf_counter(), threading.Event()

        def giving_way(drafter: Drafter) -> Result:
            with self._priority.unstored(left) as checkpoint:
                return work(replace(drafter, checkpoint=checkpoint))

        with ExitStack() as held:
            held.enter_context(self._unstored_places.hold(f"{lane} plans", UNSTORED_SHARE))
            async with self._while_running() as drafter:
                await self._free_threads[lane].acquire()
                held.callback(self._free_threads[lane].release)
                running = self._begin(self._unstored_threads[lane], lambda: giving_way(drafter), queued_s)
                held.callback(running.exception)  # Or asyncio would log that of a plan that nobody waits for.
                until_done = held.pop_all()
                running.add_done_callback(lambda _: until_done.close())
                try:
                    return await asyncio.shield(running)
                finally:
                    self._priority.abandon(left)

    def _begin(
        self, threads: ThreadPoolExecutor, work: Callable[[], Result], queued_s: float
    ) -> asyncio.Future[Result]:
        """A crash fails this work alone."""

        def guarded() -> Result:
            self._metrics.stage_seconds.labels("queue").observe(time.perf_counter() - queued_s)
            try:
                return work()
            except ServiceError:
                raise
            except Exception as error:
                log.exception("the planner failed")
                self._metrics.plan_failures.inc()
                raise UnavailableError(f"the planner failed with {type(error).__name__}; nothing changed") from error

        return asyncio.get_running_loop().run_in_executor(threads, contextvars.copy_context().run, guarded)

    @asynccontextmanager
    async def _while_running(self) -> AsyncIterator[Drafter]:
        """Waits for the start, and gives up when the time to stop runs out."""
        try:
            async with asyncio.timeout_at(self._deadline) as timeout:
                self._timeouts.add(timeout)
                yield await asyncio.shield(self._drafter)
        except TimeoutError:
            raise UnavailableError("the service stopped before this was planned; nothing changed") from None
        finally:
            self._timeouts.discard(timeout)

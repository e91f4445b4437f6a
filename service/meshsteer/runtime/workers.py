"""Threads that plan, and the bounded room in front of them."""

import asyncio
import contextvars
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Literal, TypeVar

from meshsteer.control.drafting import Drafter
from meshsteer.errors import OverloadedError, ServiceError, UnavailableError
from meshsteer.metrics import Metrics
from meshsteer.planning.options import Options
from meshsteer.settings import Settings

Result = TypeVar("Result")
Lane = Literal["small", "medium", "large"]
log = logging.getLogger(__name__)


def lane_for(nodes: int, options: Options) -> Lane:
    """Each lane has its own threads, so that a slow plan never holds up a quick one."""
    budget_ms = options.time_budget_ms or (10_000 if options.effort == "best" else 0)
    if nodes > 256 or budget_ms > 1500:
        return "large"
    return "medium" if nodes > 32 or budget_ms > 50 else "small"


class Workers:
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self.stopping = asyncio.Event()
        self._metrics = metrics
        self._max_queue = settings.max_queue
        self._drafter: asyncio.Future[Drafter] = asyncio.get_running_loop().create_future()
        self._waiting: Counter[str] = Counter()
        self._depth = 0
        self._deadline: float | None = None
        self._timeouts: set[asyncio.Timeout] = set()
        fewer = max(1, settings.workers // 2)
        sizes: dict[Lane, int] = {"small": settings.workers, "medium": fewer, "large": fewer}
        self._threads = {lane: ThreadPoolExecutor(size, f"plan-{lane}") for lane, size in sizes.items()}
        metrics.queue_depth.set_function(lambda: self._depth)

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
        for threads in self._threads.values():
            threads.shutdown(wait=False, cancel_futures=True)

    def check_running(self) -> None:
        if self.stopping.is_set():
            raise UnavailableError("the service is stopping")

    @contextmanager
    def place(self, queue: str, share: float) -> Iterator[None]:
        """Hold a place in the named queue, which may fill `share` of all places."""
        self.check_running()
        if self._depth >= self._max_queue or self._waiting[queue] >= share * self._max_queue:
            raise OverloadedError(f"too many requests are waiting for a plan ({queue})")
        self._depth += 1
        self._waiting[queue] += 1
        try:
            yield
        finally:
            self._depth -= 1
            self._waiting[queue] -= 1
            if not self._waiting[queue]:
                del self._waiting[queue]

    async def run(self, lane: Lane, work: Callable[[Drafter], Result]) -> Result:
        """A crash fails this work alone."""
        queued_s = time.perf_counter()

        def guarded(drafter: Drafter) -> Result:
            self._metrics.stage_seconds.labels("queue").observe(time.perf_counter() - queued_s)
            try:
                return work(drafter)
            except ServiceError:
                raise
            except Exception as error:
                log.exception("the planner failed")
                self._metrics.plan_failures.inc()
                raise UnavailableError(f"the planner failed with {type(error).__name__}; nothing changed") from error

        loop, context = asyncio.get_running_loop(), contextvars.copy_context()
        try:
            async with asyncio.timeout_at(self._deadline) as timeout:
                self._timeouts.add(timeout)
                drafter = await asyncio.shield(self._drafter)
                return await loop.run_in_executor(self._threads[lane], context.run, guarded, drafter)
        except TimeoutError:
            raise UnavailableError("the service stopped before this was planned; nothing changed") from None
        finally:
            self._timeouts.discard(timeout)

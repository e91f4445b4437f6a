"""The loop that notices other replicas' writes and runs the timers that are due."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from meshsteer.errors import NotFoundError, UnavailableError
from meshsteer.runtime.queues import Queues
from meshsteer.runtime.records import Records
from meshsteer.runtime.transactions import Change
from meshsteer.store.store import Head

log = logging.getLogger(__name__)

POLL_S = 0.2
RETRY_S = 2.0
# Other replicas cannot see the reports that wait here, so this one keeps the timers at least this far off meanwhile.
POSTPONE_S = 1.0


async def keep_time(
    records: Records, queues: Queues, on_change: Callable[[], Awaitable[None]], most_at_once: int
) -> None:
    """Any replica may run any network's timers: the second to try finds nothing left to do."""
    ticking: set[str] = set()
    retry_s: dict[str, float] = {}

    async def tick(network: str) -> None:
        try:
            with suppress(NotFoundError):
                # Every transaction runs the timers, so the change need do nothing.
                await queues.submit(network, Change(lambda _: None, merges=True))
        except Exception as error:
            log.warning("timers must wait", extra={"network": network, "cause": str(error)})
            retry_s[network] = time.time() + RETRY_S
        ticking.discard(network)

    async with asyncio.TaskGroup() as ticks:
        postponing: asyncio.Task[None] | None = None
        while True:
            was_readable = records.readable
            with suppress(UnavailableError):
                heads, now_s = await records.poll(), time.time()
                queues.hearing.polled(heads)
                retry_s = {network: time_s for network, time_s in retry_s.items() if time_s > now_s}
                for network in sorted(_due(heads, now_s) - ticking - retry_s.keys())[: most_at_once - len(ticking)]:
                    ticking.add(network)
                    ticks.create_task(tick(network))
                if records.store.shared and (postponing is None or postponing.done()):
                    postponing = ticks.create_task(_postpone(records, queues, heads, now_s))
            if records.readable != was_readable:
                await on_change()
            await asyncio.sleep(POLL_S)


def _due(heads: dict[str, Head], by_s: float) -> set[str]:
    return {network for network, head in heads.items() if head.due_s is not None and head.due_s <= by_s}


async def _postpone(records: Records, queues: Queues, heads: dict[str, Head], now_s: float) -> None:
    for network in _due(heads, now_s + POSTPONE_S):
        if queues.holds_up_reports(network, longer_than_s=POLL_S / 2):
            with suppress(UnavailableError):
                await records.call(
                    partial(records.store.postpone, network, heads[network].etag, now_s + 2 * POSTPONE_S)
                )

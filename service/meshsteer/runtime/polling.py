"""The loop that notices other replicas' writes and runs the timers that are due."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from meshsteer.errors import NotFoundError, UnavailableError
from meshsteer.runtime.batches import Change
from meshsteer.runtime.queues import Queues
from meshsteer.runtime.records import Records

log = logging.getLogger(__name__)

POLL_S = 0.2
RETRY_S = 2.0

# Every batch runs the timers, so this need do nothing.
_TICK = Change(lambda _: None, merges=True)


async def keep_time(
    records: Records, queues: Queues, on_change: Callable[[], Awaitable[None]], most_at_once: int
) -> None:
    """Any replica may run any network's timers: the second to try finds nothing left to do."""
    ticking: set[str] = set()
    retry_s: dict[str, float] = {}

    async def tick(network: str) -> None:
        try:
            with suppress(NotFoundError):
                await queues.submit(network, _TICK)
        except Exception as error:
            log.warning("timers must wait", extra={"network": network, "cause": str(error)})
            retry_s[network] = time.time() + RETRY_S
        ticking.discard(network)

    async with asyncio.TaskGroup() as ticks:
        while True:
            was_readable = records.readable
            with suppress(UnavailableError):
                heads, now_s = await records.poll(), time.time()
                retry_s = {network: time_s for network, time_s in retry_s.items() if time_s > now_s}
                due = {network for network, head in heads.items() if head.due_s and head.due_s <= now_s}
                for network in sorted(due - ticking - retry_s.keys())[: most_at_once - len(ticking)]:
                    ticking.add(network)
                    ticks.create_task(tick(network))
            if records.readable != was_readable:
                await on_change()
            await asyncio.sleep(POLL_S)

"""Watchers pull plans at their own pace, so a stalled one holds a single plan and delays nobody."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass

from meshsteer.control.requests import WatchRequest
from meshsteer.errors import DamagedError, NotFoundError
from meshsteer.runtime.published import Encoder, Published
from meshsteer.runtime.records import Records, Version

HEARTBEAT_S = 10.0


@dataclass(frozen=True)
class Notice:
    """A watch's next event, not yet encoded."""

    published: Published
    snapshot: bool
    node: str | None

    def encode(self, encoder: Encoder) -> bytes:
        return self.published.event(encoder, self.snapshot, self.node)


async def follow(
    records: Records, request: WatchRequest, version: Version, check_running: Callable[[], None]
) -> AsyncIterator[Notice | None]:
    """Yields None now and then while nothing happens.

    Each plan names the one before it, so a gap, a restore and a recreated network all show as a broken chain.
    """
    revision, plan_id = request.after_revision, request.after_plan_id
    while True:
        check_running()
        if version.plan.plan_id == plan_id:
            try:
                await asyncio.wait_for(version.superseded.wait(), HEARTBEAT_S)
            except TimeoutError:
                yield None
        else:
            notice = await _next(records, version, revision, plan_id, request.node)
            revision, plan_id = notice.published.plan.revision, notice.published.plan.plan_id
            yield notice
        check_running()
        if (current := await records.cached(request.network)) is None:
            raise NotFoundError(f"network {request.network!r} was deleted")
        version = current


async def _next(records: Records, head: Version, revision: int | None, plan_id: str | None, node: str | None) -> Notice:
    if plan_id and head.plan.previous_plan_id == plan_id:
        return Notice(head.published, False, node)
    if plan_id and revision is not None and revision < head.plan.revision:
        with suppress(DamagedError):  # The snapshot serves as well.
            missed = await records.past_plan(head.plan.network, revision + 1)
            if missed and missed.previous_plan_id == plan_id:
                return Notice(Published(missed), False, node)
    return Notice(head.published, True, node)

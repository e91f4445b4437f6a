"""One plan is in flight for each network. Reports that arrive meanwhile merge into the next."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from meshsteer.control.reports import Rejection
from meshsteer.control.state import NetworkState
from meshsteer.errors import UnavailableError
from meshsteer.logs import request_id
from meshsteer.metrics import Metrics
from meshsteer.runtime.batches import Batch, Change, Verdict
from meshsteer.runtime.records import Records, Version, no_network
from meshsteer.runtime.workers import Workers, lane_for
from meshsteer.store.store import ConflictError

# How long to stand back for a replica that has asked to go next. It may have died since.
COURTESY_S = 2.0
MOST_ATTEMPTS = 10

Answer = tuple[Version, list[Rejection]]
Waiting = tuple[Change, asyncio.Future[Answer], str | None]


class Queues:
    def __init__(self, records: Records, workers: Workers, metrics: Metrics, max_nodes: int) -> None:
        self._records, self._workers, self._metrics, self._max_nodes = records, workers, metrics, max_nodes
        self._queues: dict[str, deque[Waiting]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._writer = secrets.token_hex(8)

    async def submit(self, network: str, change: Change) -> Answer:
        """Return once the change is durable. Changes apply in the order of these calls."""
        with self._workers.place(f"network {network}", share=1 / 4):
            if network not in self._queues:
                self._queues[network] = deque()
                self._tasks.add(task := asyncio.create_task(self._serve(network)))
                task.add_done_callback(self._tasks.discard)
            waiting: Waiting = (change, asyncio.get_running_loop().create_future(), request_id.get())
            self._queues[network].append(waiting)
            try:
                return await waiting[1]
            except asyncio.CancelledError:
                # Or callers that give up could grow the queue past its bound.
                with suppress(KeyError, ValueError):
                    self._queues[network].remove(waiting)
                raise

    async def _serve(self, network: str) -> None:
        queue = self._queues[network]
        while queue:
            batch = [queue.popleft()]
            while queue and batch[0][0].merges and queue[0][0].merges:
                batch.append(queue.popleft())
            changes, answers, request_ids = zip(*batch, strict=True)
            request_id.set(request_ids[0])
            verdicts: Sequence[Verdict | Exception]
            try:
                version, verdicts = await self._commit(network, changes)
            except Exception as error:
                verdicts = [error] * len(batch)
            for answer, verdict in zip(answers, verdicts, strict=True):
                if answer.cancelled():
                    continue
                if isinstance(verdict, Exception):
                    answer.set_exception(verdict)
                else:
                    answer.set_result((version, verdict))
        del self._queues[network]

    async def _commit(self, network: str, changes: Sequence[Change]) -> tuple[Version, Sequence[Verdict]]:
        """Plan and write, and do so again if another replica wrote first."""
        for attempt in range(MOST_ATTEMPTS):
            await self._wait_turn(network)
            stored, settings = await self._records.cached(network), changes[0].settings
            if stored:
                before = stored.state
            elif settings:
                before = NetworkState(settings=settings)
            else:
                raise no_network(network)
            batch = Batch(
                network, changes, stored, before, self._writer, self._max_nodes, self._records.working_since_s
            )
            nodes = len(set(before.tracks).union(*(change.nodes for change in changes)))
            verdicts, version, write = await self._workers.run(
                lane_for(nodes, (settings or before.settings).options), batch.run
            )
            if write is None:
                if attempt:
                    await self._set_next_writer(network, None)
                return version, verdicts
            try:
                with self._metrics.stage_seconds.labels("commit").time():
                    await self._records.commit(write, version)
            except ConflictError:
                self._metrics.conflicts.inc()
                await self._wait_turn(network)
                await self._set_next_writer(network, self._writer)
                continue
            if write.plan:
                self._metrics.observe_revision(version.plan.churn, len(changes))
            return version, verdicts
        raise UnavailableError(f"other replicas keep changing {network!r} first")

    async def _wait_turn(self, network: str) -> None:
        """Without this, a replica that is always busy with a network would win every race for it."""
        records, give_up_s = self._records, time.monotonic() + COURTESY_S
        while (
            records.store.shared
            and (head := await records.head(network))
            and head.next_writer not in (None, self._writer)
        ):
            if time.monotonic() > give_up_s:
                await self._set_next_writer(network, self._writer)
                return
            await asyncio.sleep(0.01)

    async def _set_next_writer(self, network: str, writer: str | None) -> None:
        await self._records.call(lambda: self._records.store.set_next_writer(network, writer))

"""One plan is in flight for each network. Reports that arrive meanwhile merge into the next."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from meshsteer.control.reports import Rejection
from meshsteer.control.state import NetworkState
from meshsteer.errors import OverloadedError, UnavailableError
from meshsteer.logs import request_id
from meshsteer.metrics import Metrics
from meshsteer.runtime.hearing import Hearing
from meshsteer.runtime.records import Records, Version, no_network
from meshsteer.runtime.transactions import Change, Stream, Transaction, Verdict
from meshsteer.runtime.workers import Workers, lane_for
from meshsteer.store.store import ConflictError

# How long to stand back for a replica that has asked to go next. It may have died since.
COURTESY_S = 2.0
MOST_ATTEMPTS = 10

Answer = tuple[Version, list[Rejection]]
Key = TypeVar("Key")


@dataclass(eq=False)
class Waiting:
    network: str
    change: Change
    answer: asyncio.Future[Answer]
    request_id: str | None
    queued: bool = False
    """Until then, it is held behind its stream's changes to another network."""


class Queues:
    def __init__(self, records: Records, workers: Workers, metrics: Metrics, max_nodes: int) -> None:
        self.hearing = Hearing()
        self._records, self._workers, self._metrics, self._max_nodes = records, workers, metrics, max_nodes
        self._queues: dict[str, deque[Waiting]] = {}
        self._streams: dict[Stream, list[Waiting]] = {}
        self._unanswered: dict[str, list[Waiting]] = {}
        """By network, oldest first: held, queued or being planned."""
        self._tasks: set[asyncio.Task[None]] = set()
        self._writer = secrets.token_hex(8)

    async def submit(self, network: str, change: Change) -> Answer:
        """Return once the change is durable. Changes join their network's queue in the order of these calls."""
        try:
            with self._workers.stored_place(network):
                waiting = Waiting(network, change, asyncio.get_running_loop().create_future(), request_id.get())
                self._join(waiting)
                try:
                    return await waiting.answer
                finally:
                    self._leave(waiting)
        except (OverloadedError, UnavailableError):
            if change.is_report:
                self.hearing.refused(network, change.received_s)
            raise

    def holds_up_reports(self, network: str, longer_than_s: float) -> bool:
        waiting = self._unanswered.get(network)
        is_slow = bool(waiting and time.time() - waiting[0].change.received_s > longer_than_s)
        return is_slow or self.hearing.is_refusing(network)

    def _join(self, waiting: Waiting) -> None:
        self._unanswered.setdefault(waiting.network, []).append(waiting)
        if stream := waiting.change.stream:
            self._streams.setdefault(stream, []).append(waiting)
            self._advance(stream)
        else:
            self._enqueue(waiting)

    def _leave(self, waiting: Waiting) -> None:
        _remove(self._unanswered, waiting.network, waiting)
        if waiting.answer.cancelled():
            # Or callers that give up could grow the queue past its bound.
            with suppress(KeyError, ValueError):
                self._queues[waiting.network].remove(waiting)
        if stream := waiting.change.stream:
            _remove(self._streams, stream, waiting)
            self._advance(stream)

    def _advance(self, stream: Stream) -> None:
        """Queue the stream's changes up to the first for another network, whose write could outrun a refusal."""
        line = self._streams.get(stream, [])
        for waiting in line:
            if stream.refused:
                waiting.answer.cancel()
            elif waiting.network != line[0].network:
                break
            elif not waiting.queued:
                self._enqueue(waiting)

    def _enqueue(self, waiting: Waiting) -> None:
        if waiting.network not in self._queues:
            self._queues[waiting.network] = deque()
            self._tasks.add(task := asyncio.create_task(self._serve(waiting.network)))
            task.add_done_callback(self._tasks.discard)
        self._queues[waiting.network].append(waiting)
        waiting.queued = True

    async def _serve(self, network: str) -> None:
        while taken := _take_together(self._queues[network]):
            request_id.set(taken[0].request_id)
            verdicts: Sequence[Verdict | Exception]
            try:
                version, verdicts = await self._commit(network, taken)
            except Exception as error:
                verdicts = [error] * len(taken)
            for waiting, verdict in zip(taken, verdicts, strict=True):
                if waiting.answer.cancelled():
                    continue
                if isinstance(verdict, Exception):
                    waiting.answer.set_exception(verdict)
                    if stream := waiting.change.stream:
                        stream.refused = True
                        self._advance(stream)
                else:
                    waiting.answer.set_result((version, verdict))
        del self._queues[network]

    def _heard_until_s(self, network: str, taken: Collection[Waiting]) -> float:
        """When the oldest report was received that must wait for a later transaction."""
        later = (each for each in self._unanswered.get(network, []) if each not in taken and not each.answer.done())
        return next((each.change.received_s for each in later if each.change.is_report), time.time())

    async def _commit(self, network: str, taken: Sequence[Waiting]) -> tuple[Version, Sequence[Verdict]]:
        """Plan and write, and do so again if another replica wrote first."""
        changes = [waiting.change for waiting in taken]
        for attempt in range(MOST_ATTEMPTS):
            await self._wait_turn(network)
            stored, settings = await self._records.cached(network), changes[0].settings
            if stored:
                before = stored.state
            elif settings:
                before = NetworkState(settings=settings)
            else:
                raise no_network(network)
            heard_until_s = self._heard_until_s(network, set(taken))
            transaction = Transaction(
                network, changes, stored, before, self._writer, self._max_nodes, self.hearing, heard_until_s
            )
            nodes = len(set(before.tracks).union(*(change.nodes for change in changes)))
            verdicts, version, write = await self._workers.run_stored(
                lane_for(nodes, (settings or before.settings).options), transaction.run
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
            self.hearing.stored(network, version.state.silence_counted_s, any(change.is_report for change in changes))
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


def _take_together(queue: deque[Waiting]) -> list[Waiting]:
    taken: list[Waiting] = []
    while queue and (not taken or (taken[0].change.merges and queue[0].change.merges)):
        if not (waiting := queue.popleft()).answer.cancelled():
            taken.append(waiting)
    return taken


def _remove(lists: dict[Key, list[Waiting]], key: Key, waiting: Waiting) -> None:
    lists[key].remove(waiting)
    if not lists[key]:
        del lists[key]

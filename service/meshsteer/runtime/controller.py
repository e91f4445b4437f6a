"""Every operation of the service, for REST and gRPC to call. All of it runs on the event loop."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from importlib import metadata

from meshsteer.control import answers, changes, requests, views
from meshsteer.control.config import NetworkSettings
from meshsteer.control.drafting import Drafter
from meshsteer.control.fixes import check_node_count, remove_node
from meshsteer.control.state import Draft
from meshsteer.errors import NotFoundError, OverloadedError, UnavailableError
from meshsteer.metrics import Metrics
from meshsteer.planning.constraints import Constraints
from meshsteer.runtime.engine import Engine
from meshsteer.runtime.polling import keep_time
from meshsteer.runtime.queues import Queues
from meshsteer.runtime.records import Records, Version
from meshsteer.runtime.transactions import Change, Stream
from meshsteer.runtime.watches import Notice, follow
from meshsteer.runtime.workers import Workers, lane_for
from meshsteer.settings import Settings
from meshsteer.store.store import Store


class Controller:
    def __init__(self, settings: Settings, store: Store, metrics: Metrics) -> None:
        self.settings, self.metrics = settings, metrics
        self.records = Records(store, metrics)
        self.workers = Workers(settings, metrics)
        self._queues = Queues(self.records, self.workers, metrics, settings.max_nodes)
        self.engine: dict[str, str] = {}
        """The back end and the device, once started."""
        self._streams = 0
        metrics.streams.set_function(lambda: self._streams)
        metrics.ready.set_function(lambda: self.why_not_ready() is None)

    def start(self, engine: Engine) -> None:
        self.engine = {"backend": engine.backend, "device": engine.device}
        self.metrics.info.labels(version=metadata.version("meshsteer"), **self.engine).set(1)
        self.workers.start(Drafter(engine.planner, self.metrics, lambda: time.time()))

    def why_not_ready(self) -> str | None:
        if self.workers.stopping.is_set():
            return "stopping"
        if not self.workers.started:
            return "warming up"
        return None if self.records.readable else "the database does not answer"

    def stop(self, within_s: float) -> None:
        """Refuse new work and end the streams. Work that was accepted goes on."""
        self.workers.stop(within_s)
        self.records.forget_all()

    def close(self) -> None:
        self.workers.close()
        self.records.close()

    async def keep_time(self, on_change: Callable[[], Awaitable[None]]) -> None:
        """Until cancelled. Calls `on_change` when the database is lost or found."""
        # Timers leave most of the queue to requests.
        await keep_time(self.records, self._queues, on_change, most_at_once=1 + self.settings.max_queue // 32)

    @contextmanager
    def stream(self) -> Iterator[None]:
        """Hold one of the places for watches and report streams."""
        self.workers.check_running()
        if self._streams >= self.settings.max_streams:
            raise OverloadedError(f"the service has its limit of {self.settings.max_streams} streams open")
        self._streams += 1
        try:
            yield
        finally:
            self._streams -= 1

    async def plan(self, request: requests.PlanRequest) -> answers.ScheduledPlan:
        """Plan once, and store nothing."""
        max_nodes = self.settings.max_nodes
        nodes = max(len(request.nodes), len(request.previous.nodes) if request.previous else 0)
        check_node_count(nodes, max_nodes)
        lane = lane_for(nodes, request.options)
        return await self.workers.run_unstored(lane, lambda drafter: drafter.plan_request(request, max_nodes))

    async def put_network(self, request: requests.PutNetworkRequest) -> answers.Network:
        """Create a network, or change its settings."""
        settings = NetworkSettings(**{name: getattr(request, name) for name in NetworkSettings.model_fields})
        change = Change(lambda draft: changes.configure(draft, settings, time.time()), settings=settings)
        version, _ = await self._queues.submit(request.network, change)
        return _described(version)

    async def get_network(self, request: requests.NetworkRequest) -> answers.Network:
        """Read a network's settings, constraints and figures."""
        return _described(await self.records.latest(request.network))

    async def list_networks(
        self, request: requests.ListNetworksRequest, among: Collection[str] | None = None
    ) -> answers.NetworkList:
        """List the networks that the token may read, a page at a time."""
        found = await self.records.summaries(request.page_size + 1, request.page_token or "", among)
        page = list(found)[: request.page_size]
        return answers.NetworkList(
            networks=[summary for network in page if (summary := found[network])],
            damaged=[network for network in page if not found[network]],
            next_page_token=page[-1] if len(found) > len(page) else None,
        )

    async def delete_network(self, request: requests.NetworkRequest) -> answers.Deleted:
        """Delete a network and its history, and end its watches."""
        await self.records.delete(request.network)
        return answers.Deleted()

    async def report(self, request: requests.ReportRequest, stream: Stream | None = None) -> answers.NetworkPlan:
        """Report positions and links, and get a stored plan that includes them."""
        nodes, links, wall_s = request.nodes, request.links, time.time()
        change = Change(
            lambda draft: changes.report(draft, nodes, links, wall_s),
            merges=True,
            nodes=frozenset(node.id for node in nodes),
            is_report=True,
            stream=stream,
        )
        plan = await self._change(request, change)
        self.metrics.reports.labels("believed").inc(len(nodes) + len(links) - len(plan.rejected))
        for rejection in plan.rejected:
            self.metrics.reports.labels(rejection.reason).inc()
        return plan

    async def remove_node(self, request: requests.NodeRequest) -> answers.NetworkPlan:
        """Take a node out of the network."""
        return await self._change(request, Change(lambda draft: remove_node(draft, request.node), merges=True))

    async def put_constraints(self, request: requests.PutConstraintsRequest) -> answers.NetworkPlan:
        """Replace all the constraints."""
        wanted = Constraints(**{name: getattr(request, name) for name in Constraints.model_fields})
        return await self._change(request, Change(lambda draft: changes.constrain(draft, wanted, time.time())))

    async def edit_constraints(self, request: requests.EditConstraintsRequest) -> answers.NetworkPlan:
        """Add and remove constraints, and leave the rest."""
        return await self._change(request, Change(lambda draft: changes.edit_constraints(draft, request, time.time())))

    async def adopt(self, request: requests.AdoptRequest) -> answers.NetworkPlan:
        """Take over a running network's links, slots, channels and powers without changing them."""
        ids, wall_s = frozenset(node.id for node in request.positions), time.time()
        return await self._change(request, Change(lambda draft: changes.adopt(draft, request, wall_s), nodes=ids))

    async def replan(self, request: requests.NetworkRequest) -> answers.NetworkPlan:
        """Plan afresh, whatever that changes."""
        return await self._change(request, Change(changes.force_full))

    async def what_if(self, request: requests.WhatIfRequest) -> answers.ScheduledPlan:
        """See the plan that some changes would give, and change nothing."""
        stored = await self.records.latest(request.network)

        def suppose(drafter: Drafter) -> answers.ScheduledPlan:
            draft = Draft(stored.state.fork(), stored.plan, self.settings.max_nodes)
            changes.suppose(draft, request, time.time())
            plan, schedule, _ = drafter.plan_draft(draft, stored.state)
            return answers.ScheduledPlan(**vars(plan), schedule=schedule)

        nodes = len(stored.state.tracks.keys() | {node.id for node in request.nodes})
        lane = lane_for(nodes, request.options or stored.state.settings.options)
        return await self.workers.run_unstored(lane, suppose)

    async def get_plan(self, request: requests.GetPlanRequest) -> answers.NetworkPlan:
        """Read the current plan, or a recent one."""
        current = (await self.records.latest(request.network)).plan
        if request.revision is None or request.revision == current.revision:
            return current
        if plan := await self.records.past_plan(request.network, request.revision):
            return plan
        raise NotFoundError(f"revision {request.revision} is not in the history of {request.network!r}")

    async def get_node_plan(self, request: requests.NodeRequest) -> answers.NodePlan:
        """Read one node's part of the current plan."""
        part = (await self.records.latest(request.network)).published.part(request.node)
        if part.status == "absent":
            raise NotFoundError(f"the network has no node {request.node!r}")
        return part

    async def export_plan(self, request: requests.ExportRequest) -> answers.Export:
        """Read the current plan as NetJSON NetworkGraph, or as GeoJSON."""
        return await asyncio.to_thread(views.export, (await self.records.latest(request.network)).plan, request.format)

    async def watch(self, request: requests.WatchRequest) -> AsyncIterator[Notice | None]:
        """Get every plan as it is stored, in order."""
        return follow(self.records, request, await self.records.latest(request.network), self.workers.check_running)

    async def metrics_page(self) -> bytes:
        """Without the networks' own series while the database is lost."""
        summaries = []
        if self.records.readable:
            with suppress(UnavailableError):
                summaries = list(
                    filter(None, (await self.records.summaries(self.settings.max_network_series)).values())
                )
        now = datetime.now(UTC)
        return await asyncio.to_thread(self.metrics.page, (views.figures(summary, now) for summary in summaries))

    async def _change(self, request: requests.NetworkRequest, change: Change) -> answers.NetworkPlan:
        version, rejected = await self._queues.submit(request.network, change)
        return version.plan.model_copy(update={"rejected": rejected}) if rejected else version.plan


def _described(version: Version) -> answers.Network:
    state = version.state
    return answers.Network(
        **vars(state.settings), id=version.plan.network, constraints=state.constraints, summary=version.summary
    )

"""The whole service: start, warm up, serve, drain."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, closing

from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckResponse

from meshsteer.api.access import Access
from meshsteer.api.calls import Gate
from meshsteer.api.descriptors import make_room_for_streams
from meshsteer.api.listeners import RestServer, address, make_grpc_server
from meshsteer.api.rest import make_app
from meshsteer.api.rpc import SERVICE
from meshsteer.metrics import Metrics
from meshsteer.runtime.controller import Controller
from meshsteer.runtime.engine import Engine, load_engine
from meshsteer.settings import Settings
from meshsteer.store.databases import open_store

log = logging.getLogger(__name__)

# Container runtimes kill a process 10 s after they ask it to stop.
PLANNING_GRACE_S, CLOSING_GRACE_S = 6, 8


class Service:
    """Listens at once, and holds requests for plans until the planner is warm."""

    url: str
    grpc_target: str

    def __init__(self, settings: Settings, load: Callable[[Settings, Metrics], Engine] = load_engine) -> None:
        self.settings, self._load = settings, load
        self.ready, self.stopping = asyncio.Event(), asyncio.Event()

    async def run(self) -> None:
        """Serve until `stopping` is set. Raises `StartError` if it cannot."""
        streams = make_room_for_streams(self.settings.max_streams)
        settings, metrics = self.settings.model_copy(update={"max_streams": streams}), Metrics()
        access, statuses = Access.load(settings), health.aio.HealthServicer()
        async with AsyncExitStack() as stack:
            controller = stack.enter_context(closing(Controller(settings, open_store(settings), metrics)))
            rest = RestServer(make_app(controller, access), settings, CLOSING_GRACE_S)
            stack.enter_context(rest.socket)
            host, http_port = rest.socket.getsockname()[:2]
            gate, short_of_descriptors = Gate(controller, access, "grpc"), streams < self.settings.max_streams
            rpc, grpc_port = make_grpc_server(gate, statuses, host, short_of_descriptors)
            await rpc.start()
            self.url = f"{'https' if settings.tls_cert else 'http'}://{address(host, http_port)}"
            self.grpc_target = address(host, grpc_port)
            place = {"database": "postgresql"} if settings.database_url else {"data_dir": settings.data_dir}
            log.info("listening", extra={"url": self.url, "grpc": self.grpc_target, **place})
            serving = asyncio.create_task(rest.serve([rest.socket]))
            chores = [asyncio.create_task(self._work(controller, statuses)), asyncio.create_task(self.stopping.wait())]
            finished, _ = await asyncio.wait([serving, *chores], return_when=asyncio.FIRST_COMPLETED)

            log.info("stopping")
            controller.stop(PLANNING_GRACE_S if controller.workers.started else 0)
            await statuses.enter_graceful_shutdown()
            rest.should_exit = True
            await asyncio.gather(serving, rpc.stop(CLOSING_GRACE_S))
            for chore in chores:
                chore.cancel()
            for task in finished:
                task.result()

    async def _work(self, controller: Controller, statuses: health.aio.HealthServicer) -> None:
        async def show_health() -> None:
            status = HealthCheckResponse.NOT_SERVING if controller.why_not_ready() else HealthCheckResponse.SERVING
            for name in health.OVERALL_HEALTH, SERVICE.full_name:
                await statuses.set(name, status)

        await show_health()
        # Not the loop's own threads, which it would wait for at exit, through a first start's compiling.
        loader = ThreadPoolExecutor(1, "warm-up")
        loading = asyncio.wrap_future(loader.submit(self._load, self.settings, controller.metrics))
        loader.shutdown(wait=False)
        controller.start(await loading)
        await show_health()
        log.info("ready", extra=controller.engine)
        self.ready.set()
        await controller.keep_time(on_change=show_health)

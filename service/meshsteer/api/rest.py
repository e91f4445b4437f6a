"""The REST application."""

from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from meshsteer.api.access import Access
from meshsteer.api.bodies import read_fields, while_connected
from meshsteer.api.calls import CallerLeftError, Gate
from meshsteer.api.events import WatchResponse
from meshsteer.api.guard import Guard, refusal_response
from meshsteer.api.map.routes import router as map_router
from meshsteer.api.openapi import describe_api
from meshsteer.api.operations import OPERATIONS, PLAN, WATCH, WHAT_IF, Operation
from meshsteer.control.answers import Export
from meshsteer.control.documents import as_json
from meshsteer.errors import NotFoundError, ServiceError
from meshsteer.fields import Message
from meshsteer.runtime.controller import Controller


def make_app(controller: Controller, access: Access) -> ASGIApp:
    # FastAPI's own documentation pages load from a CDN, and field networks are offline.
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    gate = Gate(controller, access, "rest")
    for operation in OPERATIONS:
        app.add_route(operation.path, _endpoint(gate, operation), [operation.verb])
    app.include_router(map_router)

    @app.get("/healthz")
    async def alive() -> Response:
        return JSONResponse({"alive": True})

    @app.get("/readyz")
    async def ready() -> Response:
        if reason := controller.why_not_ready():
            return JSONResponse({"ready": False, "detail": reason}, 503)
        return JSONResponse({"ready": True, **controller.engine})

    @app.get("/metrics")
    async def metrics(request: Request) -> Response:
        access.admit(request.headers.get("authorization"), "read").require_network(None)
        return Response(await controller.metrics_page(), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/openapi.json")
    def openapi() -> Response:
        return JSONResponse(describe_api())

    @app.exception_handler(ServiceError)
    async def refuse(_: Request, error: ServiceError) -> Response:
        return refusal_response(error)

    @app.exception_handler(CallerLeftError)
    async def answer_nobody(_: Request, error: CallerLeftError) -> Response:
        return Response(status_code=499)

    @app.exception_handler(HTTPException)
    async def refuse_route(request: Request, error: HTTPException) -> Response:
        response = refusal_response(NotFoundError(f"no such route for {request.method}; see /openapi.json"))
        response.status_code = error.status_code
        response.headers.update(error.headers or {})
        return response

    return Guard(app, has_tokens=bool(access.grants))


def _endpoint(gate: Gate, operation: Operation[Message]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        if operation is WATCH:
            return WatchResponse(gate, request)
        with gate.call(operation, request.headers.get("authorization")) as call:
            work = call.run(await read_fields(request, operation, gate))
            # A change is made even if its caller hangs up. A plan that is not stored is then of use to nobody.
            answer = await (while_connected(request, work) if operation in (PLAN, WHAT_IF) else work)
            if isinstance(answer, Export):
                return Response(answer.text, media_type=answer.media_type)
            return Response(as_json(answer), media_type="application/json")

    return endpoint

"""A watch as server-sent events."""

from collections.abc import AsyncIterator
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from meshsteer.api.bodies import read_fields, while_connected
from meshsteer.api.calls import CallerLeftError, Gate
from meshsteer.api.guard import refusal_json
from meshsteer.api.operations import WATCH
from meshsteer.control.answers import WatchEvent
from meshsteer.control.documents import as_json
from meshsteer.errors import ServiceError
from meshsteer.runtime.watches import Notice

_HEADERS = [(b"content-type", b"text/event-stream"), (b"x-accel-buffering", b"no")]


class WatchResponse(Response):
    """A refusal is a status code until the stream has begun, and an `error` event after that."""

    def __init__(self, gate: Gate, request: Request) -> None:
        super().__init__()
        self._gate, self._request = gate, request

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        gate, headers, begun, ending = self._gate, self._request.headers, False, b""
        try:
            with gate.call(WATCH, headers.get("authorization")) as call, gate.controller.stream():
                fields = await read_fields(self._request, WATCH, gate)
                if last_event := headers.get("last-event-id"):
                    fields["after_revision"], _, fields["after_plan_id"] = last_event.partition("-")
                notices = await call.run(fields)
                await send({"type": "http.response.start", "status": 200, "headers": list(_HEADERS)})
                begun = True
                with suppress(CallerLeftError):  # That is how a watch ends.
                    await while_connected(self._request, _send_events(notices, send))
        except ServiceError as error:
            if not begun:
                raise
            ending = b"event: error\ndata: %b\n\n" % refusal_json(error)
        await send({"type": "http.response.body", "body": ending})


async def _send_events(notices: AsyncIterator[Notice | None], send: Send) -> None:
    async for notice in notices:
        await send(
            {"type": "http.response.body", "body": notice.encode(_event) if notice else b":\n\n", "more_body": True}
        )


def _event(event: WatchEvent) -> bytes:
    plan = event.plan or event.node_plan
    assert plan
    return b"id: %d-%b\ndata: %b\n\n" % (plan.revision, plan.plan_id.encode(), as_json(event))

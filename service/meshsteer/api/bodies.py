"""What a REST client sends: fields in the path, query and body, and perhaps then the end of its connection."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from pydantic_core import from_json
from starlette.requests import ClientDisconnect, Request

from meshsteer.api.calls import CallerLeftError, Gate
from meshsteer.api.operations import Operation
from meshsteer.errors import InvalidError
from meshsteer.fields import Message

Result = TypeVar("Result")

UPLOAD_S = 60.0
_VALUES_PER_OBJECT = 4


async def read_fields(request: Request, operation: Operation[Message], gate: Gate) -> dict[str, Any]:
    fields = dict(request.query_params)
    if operation.has_body:
        if fields:
            raise InvalidError(f"{min(fields)[:64]}: this operation takes no query")
        fields = _parse(await _read_body(request, gate), gate)
    if repeated := fields.keys() & request.path_params.keys():
        raise InvalidError(f"{min(repeated)}: this belongs in the path only")
    return fields | request.path_params


async def while_connected(request: Request, work: Coroutine[Any, Any, Result]) -> Result:
    """Cancels the work and raises `CallerLeftError` if the client hangs up. Read the body first."""

    async def listen() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, listening = asyncio.create_task(work), asyncio.create_task(listen())
    try:
        await asyncio.wait([working, listening], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise CallerLeftError
        return working.result()
    finally:
        working.cancel()
        listening.cancel()


async def _read_body(request: Request, gate: Gate) -> bytearray:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise InvalidError("the content-type must be application/json")
    gate.check_bytes(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(UPLOAD_S):
            async for chunk in request.stream():
                body += chunk
                gate.check_bytes(len(body))
    except (TimeoutError, ClientDisconnect):
        raise InvalidError(f"the whole body did not arrive within {UPLOAD_S:g} s") from None
    return body


def _parse(body: bytearray, gate: Gate) -> dict[str, Any]:
    # Counted before they are built. Brackets within strings count too, which only a body near the limit notices.
    gate.check_objects(max(body.count(b"{") + body.count(b"["), body.count(b",") // _VALUES_PER_OBJECT))
    try:
        fields = from_json(body)
    except ValueError as error:
        raise InvalidError(f"the body is not JSON, or is nested too deeply: {error}") from None
    if not isinstance(fields, dict):
        raise InvalidError("the body must be a JSON object")
    return fields

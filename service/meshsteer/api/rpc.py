"""The gRPC service. Handlers take raw bytes, so that an oversized or garbled message gets a refusal that says so."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from meshsteer.api.calls import Call, Gate, begin_request
from meshsteer.api.operations import OPERATIONS, REPORT, WATCH, Operation
from meshsteer.api.protos import to_fields, to_proto
from meshsteer.errors import InvalidError, ServiceError
from meshsteer.fields import Message
from meshsteer.runtime.transactions import Stream
from meshsteer.v1 import meshsteer_pb2

Context = grpc.aio.ServicerContext[bytes, bytes]

SERVICE = meshsteer_pb2.DESCRIPTOR.services_by_name["Controller"]
# Reports that a stream may have unanswered. Those that wait together merge into one plan.
STREAM_WINDOW = 32


def make_handlers(gate: Gate) -> "dict[str, grpc.RpcMethodHandler[bytes, bytes]]":
    unary = [operation for operation in OPERATIONS if operation is not WATCH]
    return {
        **{each.rpc: grpc.unary_unary_rpc_method_handler(partial(_answer, gate, each)) for each in unary},
        WATCH.rpc: grpc.unary_stream_rpc_method_handler(partial(_watch, gate)),
        "StreamReports": grpc.stream_stream_rpc_method_handler(partial(_stream_reports, gate)),
    }


async def _answer(gate: Gate, operation: Operation[Message], data: bytes, context: Context) -> bytes:
    async with _serving(context) as authorization:
        with gate.call(operation, authorization) as call:
            return _encode(operation, await call.run(_decode(gate, call, data)))


async def _watch(gate: Gate, data: bytes, context: Context) -> None:
    async with _serving(context) as authorization:
        with gate.call(WATCH, authorization) as call, gate.controller.stream():
            async for notice in await call.run(_decode(gate, call, data)):
                if notice:
                    await _write(context, notice.encode(_encode_event))


async def _stream_reports(gate: Gate, reports: AsyncIterator[bytes], context: Context) -> None:
    """Reads ahead of the answers, and gives them in the order of the reports. Nothing after a refusal is applied."""
    async with _serving(context) as authorization:
        gate.access.admit(authorization, REPORT.role)
        answers: asyncio.Queue[asyncio.Task[bytes] | None] = asyncio.Queue()
        room, stream, refused = asyncio.Semaphore(STREAM_WINDOW), Stream(), False

        async def report(data: bytes) -> bytes:
            # Tasks start in order, and each is queued or refused before its first wait. So this holds back all that
            # follow a refusal on arrival, and `stream` those that were queued before a refusal came.
            nonlocal refused
            if refused:
                raise asyncio.CancelledError
            try:
                with gate.call(REPORT, authorization) as call:
                    return _encode(REPORT, await call.run(_decode(gate, call, data), stream=stream))
            except ServiceError:
                refused = True
                raise

        async def read() -> None:
            async for data in reports:
                await room.acquire()
                answers.put_nowait(asyncio.create_task(report(data)))

        with gate.controller.stream():
            ends = asyncio.create_task(read()), asyncio.create_task(gate.controller.workers.stopping.wait())
            for end in ends:
                end.add_done_callback(lambda _: answers.put_nowait(None))
            try:
                while answer := await answers.get():
                    await _write(context, await answer)
                    room.release()
                gate.controller.workers.check_running()
            finally:
                for task in filter(None, [*ends, *(answers.get_nowait() for _ in range(answers.qsize()))]):
                    if not task.cancel() and not task.cancelled():
                        task.exception()  # The client gets only the first refusal; asyncio would log the others.


async def _write(context: Context, data: bytes) -> None:
    try:
        await context.write(data)
    except grpc.aio.InternalError:  # The client left during the write.
        raise asyncio.CancelledError from None


@asynccontextmanager
async def _serving(context: Context) -> AsyncIterator[str | None]:
    """Gives the caller's authorization, and turns a refusal into a status."""
    metadata = {key: value for key, value in context.invocation_metadata() or () if isinstance(value, str)}
    context.set_trailing_metadata([("x-request-id", begin_request(metadata.get("x-request-id")))])
    try:
        yield metadata.get("authorization")
    except ServiceError as error:
        # Clients refuse long metadata.
        await context.abort(grpc.StatusCode[error.grpc_status], str(error)[:600])


def _decode(gate: Gate, call: Call, data: bytes) -> dict[str, Any]:
    gate.check_bytes(len(data))
    request_type = GetMessageClass(SERVICE.methods_by_name[call.operation.rpc].input_type)
    try:
        return to_fields(request_type.FromString(data), gate.check_objects)
    except DecodeError:
        raise InvalidError(f"the message is not a {request_type.__name__}") from None


def _encode(operation: Operation[Message], answer: Message) -> bytes:
    return to_proto(answer, GetMessageClass(SERVICE.methods_by_name[operation.rpc].output_type)).SerializeToString()


_encode_event = partial(_encode, WATCH)

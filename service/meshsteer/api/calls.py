"""What every call goes through, whichever transport it came by: validation, access, the log and the metrics."""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from meshsteer.api import operations
from meshsteer.api.access import Access, Grant
from meshsteer.api.operations import Operation
from meshsteer.control.fixes import check_node_count
from meshsteer.errors import InvalidError, ServiceError, TooLargeError, describe
from meshsteer.fields import Message
from meshsteer.logs import request_id
from meshsteer.runtime.controller import Controller

log = logging.getLogger(__name__)

# Enough for a previous plan with its commands. Each object costs far more memory than its bytes do.
OBJECTS_PER_NODE = 64
# Protobuf says in a quarter of the bytes what JSON does, and its objects cannot be counted before they are built.
_COMPACTNESS = {"rest": 1, "grpc": 4}
_SAFE_ID = re.compile(r"[\w.:-]{1,64}", re.ASCII)


class CallerLeftError(Exception):
    """The caller closed its connection before it had its answer."""


def begin_request(offered_id: str | None) -> str:
    """Adopt the client's request id if it is harmless, or make one."""
    chosen = offered_id if offered_id and _SAFE_ID.fullmatch(offered_id) else secrets.token_hex(8)
    request_id.set(chosen)
    return chosen


@dataclass
class Call:
    """One request, from admission to answer."""

    controller: Controller
    operation: Operation[Message]
    grant: Grant
    network: str | None = None

    async def run(self, fields: dict[str, Any], **extra: Any) -> Any:
        """`extra` goes to the controller's method with the request."""
        if isinstance(nodes := fields.get("nodes"), list):  # Counted before each is validated.
            check_node_count(len(nodes), self.controller.settings.max_nodes)
        try:
            request = self.operation.request.model_validate(fields)
        except ValidationError as error:
            raise InvalidError(describe(error)) from None
        self.network = getattr(request, "network", None)
        if self.network is not None:
            self.grant.require_network(self.network)
        limited = {"among": self.grant.networks} if self.operation is operations.LIST_NETWORKS else {}
        return await getattr(self.controller, self.operation.name)(request, **limited, **extra)


@dataclass(frozen=True)
class Gate:
    controller: Controller
    access: Access
    transport: str

    @contextmanager
    def call(self, operation: Operation[Message], authorization: str | None) -> Iterator[Call]:
        """Admits the caller before any body is parsed. Only a `ServiceError` or a cancellation comes out."""
        started_s, code, call = time.perf_counter(), "ok", None
        try:
            call = Call(self.controller, operation, self.access.admit(authorization, operation.role))
            yield call
        except ServiceError as refusal:
            code = refusal.code
            raise
        except (asyncio.CancelledError, GeneratorExit, CallerLeftError):
            code = "cancelled"
            raise
        except Exception as error:
            code = ServiceError.code
            log.exception("a request failed")
            raise ServiceError("the service failed; its log has the cause under this request's id") from error
        finally:
            self._record(operation, code, call.network if call else None, time.perf_counter() - started_s)

    def check_bytes(self, size: int) -> None:
        if size > (limit := self.controller.settings.max_body_bytes // _COMPACTNESS[self.transport]):
            raise TooLargeError(f"the body is over the limit of {limit} bytes")

    def check_objects(self, count: int) -> None:
        if count > (limit := OBJECTS_PER_NODE * max(self.controller.settings.max_nodes, 64)):
            raise TooLargeError(f"the body holds more than the limit of {limit} objects")

    def _record(self, operation: Operation[Message], code: str, network: str | None, seconds: float) -> None:
        metrics = self.controller.metrics
        metrics.requests.labels(self.transport, operation.name, code).inc()
        if operation is not operations.WATCH:
            metrics.request_seconds.labels(self.transport, operation.name).observe(seconds)
        facts = {"transport": self.transport, "operation": operation.name, "network": network, "code": code}
        log.info("request", extra=facts | {"duration_ms": round(1000 * seconds, 1)})

"""Why a request was refused, in terms that REST, gRPC and the client share."""

from typing import ClassVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from meshsteer.fields import Message

_FAULTS_SHOWN, _FAULTS_READ = 3, 10_000


class ServiceError(Exception):
    """A fault of the service itself, and the base of every refusal."""

    code: ClassVar[str] = "internal"
    http_status: ClassVar[int] = 500
    grpc_status: ClassVar[str] = "INTERNAL"


class InvalidError(ServiceError):
    """The request is malformed or contradicts itself. Nothing changed."""

    code, http_status, grpc_status = "invalid", 422, "INVALID_ARGUMENT"


class TooLargeError(ServiceError):
    """The request is past a stated limit. Nothing changed."""

    code, http_status, grpc_status = "too_large", 413, "INVALID_ARGUMENT"


class UnauthenticatedError(ServiceError):
    """The bearer token is missing or unknown."""

    code, http_status, grpc_status = "unauthenticated", 401, "UNAUTHENTICATED"


class ForbiddenError(ServiceError):
    """The token does not allow this, or the request came from a foreign web page."""

    code, http_status, grpc_status = "forbidden", 403, "PERMISSION_DENIED"


class NotFoundError(ServiceError):
    """There is no such network, node or revision."""

    code, http_status, grpc_status = "not_found", 404, "NOT_FOUND"


class OverloadedError(ServiceError):
    """The service has no room for this now. Nothing changed."""

    code, http_status, grpc_status = "overloaded", 429, "RESOURCE_EXHAUSTED"


class UnavailableError(ServiceError):
    """The database or the planner failed, or the service is stopping. It is safe to retry."""

    code, http_status, grpc_status = "unavailable", 503, "UNAVAILABLE"


class DamagedError(ServiceError):
    """What is stored of one network cannot be read. The others are not affected."""

    def __init__(self, network: str, part: str, cause: str) -> None:
        super().__init__(f"the stored {part} of network {network!r} is damaged ({cause})")
        self.network, self.part = network, part


ERRORS = {error.code: error for error in ServiceError.__subclasses__()} | {ServiceError.code: ServiceError}


class Refusal(Message):
    """The body of a REST error."""

    code: str
    detail: str
    """The cause, with the name of the field where there is one."""
    request_id: str
    """Finds the request in the service's log."""


class StartError(Exception):
    """The service cannot start as it is set up. The message says why."""


def describe(error: ValidationError) -> str:
    """Names the fields, but not their values, which may be secret or not encodable."""
    count = error.error_count()
    if count > _FAULTS_READ:
        return f"{count} fields are missing, unknown or wrong"
    faults = error.errors(include_url=False, include_input=False, include_context=False)[:_FAULTS_SHOWN]
    return "; ".join(map(_fault, faults)) + (f"; and {count - len(faults)} more" if count > len(faults) else "")


def _fault(fault: ErrorDetails) -> str:
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:64]}" for step in fault["loc"])[1:]
    cause = "unknown field" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
    return f"{field}: {cause}" if field else cause

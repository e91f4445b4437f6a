"""Before any route: a request id, and no way in for foreign web pages."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from meshsteer.api.calls import begin_request
from meshsteer.control.documents import as_json
from meshsteer.errors import ForbiddenError, Refusal, ServiceError
from meshsteer.logs import request_id
from meshsteer.settings import is_loopback

_ADVICE = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}, 503: {"retry-after": "1"}}


def refusal_json(error: ServiceError) -> bytes:
    return as_json(Refusal(code=error.code, detail=str(error), request_id=request_id.get() or ""))


def refusal_response(error: ServiceError) -> Response:
    return Response(refusal_json(error), error.http_status, _ADVICE.get(error.http_status), "application/json")


@dataclass
class Guard:
    app: ASGIApp
    has_tokens: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        chosen_id = begin_request(headers.get("x-request-id"))

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                answer = MutableHeaders(scope=message)
                answer.update({"x-request-id": chosen_id, "x-content-type-options": "nosniff"})
                answer.setdefault("cache-control", "no-store")
            await send(message)

        app = self.app
        if not self.has_tokens and (header := _foreign_header(headers, scope["scheme"])):
            app = refusal_response(ForbiddenError(f"a foreign {header} header is refused unless tokens are set"))
        await app(scope, receive, send_marked)


def _foreign_header(headers: Headers, scheme: str) -> str | None:
    """A foreign Host is how DNS rebinding looks; a foreign Origin is another site's script or form."""
    host = headers.get("host", "")
    try:
        if not is_loopback(urlsplit(f"//{host}").hostname or ""):
            return "Host"
    except ValueError:
        return "Host"
    return "Origin" if headers.get("origin", f"{scheme}://{host}") != f"{scheme}://{host}" else None

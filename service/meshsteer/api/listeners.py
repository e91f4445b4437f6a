"""The two ports, with the same address, limits and TLS."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress

import grpc
import uvicorn
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from meshsteer.api.calls import Gate
from meshsteer.api.rpc import SERVICE, make_handlers
from meshsteer.errors import OverloadedError, StartError
from meshsteer.settings import Settings


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _hanging_up_on_refused_watches(app: ASGIApp) -> ASGIApp:
    """Kept alive, their connections would use up the descriptors that refusing them was to save."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_closing(message: Message) -> None:
            if message.get("status") == OverloadedError.http_status:
                message["headers"] = [*message["headers"], (b"connection", b"close")]
            await send(message)

        await app(scope, receive, send_closing if scope["method"] == "GET" else send)

    return serve


class RestServer(uvicorn.Server):
    def __init__(self, app: ASGIApp, settings: Settings, closing_s: int) -> None:
        config = uvicorn.Config(
            _hanging_up_on_refused_watches(app),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=closing_s,
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
            ssl_ca_certs=settings.tls_client_ca,
            ssl_cert_reqs=ssl.CERT_REQUIRED if settings.tls_client_ca else ssl.CERT_NONE,
        )
        try:
            config.load()
        except ssl.SSLError as error:
            raise StartError(f"cannot use the TLS certificate, key or authority: {error}") from error
        super().__init__(config)
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        try:
            # gRPC cannot listen on `::` without IPv4, so that address means both families on both ports.
            self.socket = socket.create_server(
                (settings.host, settings.http_port),
                family=family,
                backlog=config.backlog,
                dualstack_ipv6=family == socket.AF_INET6 and socket.has_dualstack_ipv6(),
            )
        except OSError as error:
            raise StartError(
                f"cannot listen on {address(settings.host, settings.http_port)}: {error.strerror}"
            ) from error
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """The service takes the signals, to stop both ports together."""
        return nullcontext()


def make_grpc_server(
    gate: Gate, statuses: health_pb2_grpc.HealthServicer, host: str, short_of_descriptors: bool
) -> tuple[grpc.aio.Server, int]:
    """The server and its port. `host` is the address that REST took, since a name may stand for several."""
    settings = gate.controller.settings
    options = {
        "grpc.so_reuseport": 0,  # or a second service would silently share the port
        "grpc.max_receive_message_length": settings.max_body_bytes,  # so that a near miss is refused by name
        "grpc.keepalive_time_ms": 30_000,
        "grpc.keepalive_timeout_ms": 20_000,
        "grpc.keepalive_permit_without_calls": 1,
        "grpc.http2.max_pings_without_data": 0,
        "grpc.http2.min_ping_interval_without_data_ms": 5_000,
    }
    if short_of_descriptors:
        options["grpc.max_connection_idle_ms"] = 1_000  # frees refused streams' connections; clients reconnect unseen
    server = grpc.aio.server(options=list(options.items()))
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE.full_name, make_handlers(gate))])
    health_pb2_grpc.add_HealthServicer_to_server(statuses, server)
    reflection.enable_server_reflection([SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    with _kept_from_ipv6(settings.grpc_port) if host == "0.0.0.0" else nullcontext(settings.grpc_port) as port:
        return server, _listen(server, address(host, port), settings)


@contextmanager
def _kept_from_ipv6(port: int) -> Iterator[int]:
    """gRPC takes 0.0.0.0 to mean IPv6 too, unless the port is taken there. So take it, while gRPC binds."""
    with ExitStack() as held:
        with suppress(OSError, ValueError):  # there is no IPv6, or the port is taken already
            if not port:
                with socket.create_server(("::", 0), family=socket.AF_INET6, dualstack_ipv6=True) as free:
                    port = free.getsockname()[1]
            held.enter_context(socket.create_server(("::", port), family=socket.AF_INET6))
        yield port


def _listen(server: grpc.aio.Server, target: str, settings: Settings) -> int:
    try:
        if not (settings.tls_key and settings.tls_cert):
            return server.add_insecure_port(target)
        authorities = settings.tls_client_ca.read_bytes() if settings.tls_client_ca else None
        identity = settings.tls_key.read_bytes(), settings.tls_cert.read_bytes()
        credentials = grpc.ssl_server_credentials([identity], authorities, require_client_auth=bool(authorities))
        return server.add_secure_port(target, credentials)
    except RuntimeError as error:
        raise StartError(f"cannot listen on {target} for gRPC; is the port in use?") from error

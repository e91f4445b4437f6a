"""How the service runs. Each field is a flag of `meshsteer serve` and a `MESHSTEER_*` variable."""

import ipaddress
import os
from pathlib import Path
from typing import Literal, Self

from platformdirs import user_data_path
from pydantic import Field, FilePath, model_validator

from meshsteer.fields import Message

_CORES = os.cpu_count() or 1


class Settings(Message):
    host: str = "127.0.0.1"
    """Address to listen on. Any but loopback needs a token, and gets one made if none is set."""
    http_port: int = Field(8080, ge=0, le=65535)
    """Port for REST, metrics and the map; 0 takes a free one."""
    grpc_port: int = Field(50051, ge=0, le=65535)
    """Port for gRPC; 0 takes a free one."""
    data_dir: Path = user_data_path("meshsteer")
    """Folder for the SQLite database and a made token."""
    database_url: str | None = Field(None, pattern="^postgres(ql)?://", repr=False)
    """Keep networks in PostgreSQL, as postgresql://user:password@host/database."""
    history_revisions: int = Field(100, ge=1)
    """Plans kept for each network, from which a watch can resume."""

    token: str | None = Field(None, repr=False)
    """An admin bearer token. Prefer the variable: other users of a machine can see flags."""
    token_file: FilePath | None = None
    """Bearer tokens, one a line: the token, then optionally a role, then optionally its networks."""
    tls_cert: FilePath | None = None
    """Certificate chain in PEM, which turns on TLS for REST and gRPC."""
    tls_key: FilePath | None = None
    """Private key of that certificate, in PEM."""
    tls_client_ca: FilePath | None = None
    """Admit only clients whose certificate one of these authorities signed."""

    backend: Literal["onnx", "torch"] = "onnx"
    """What runs the model."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the model runs."""
    model_dir: Path | None = None
    """A model to use instead of the bundled one."""
    workers: int = Field(min(_CORES, 4), ge=1)
    """Threads that plan small networks. Medium and large networks each have half as many of their own."""

    max_body_bytes: int = Field(16 * 2**20, ge=1024, le=2**29)
    """Largest REST body. A gRPC message may be a quarter of this."""
    max_nodes: int = Field(2048, ge=1)
    """Most nodes in a network."""
    max_networks: int = Field(2000, ge=1)
    """Most networks."""
    max_streams: int = Field(1024, ge=1)
    """Most watches and report streams open at once; fewer if the limit on open files is too low for them."""
    max_queue: int = Field(2048, ge=1)
    """Most requests waiting for a plan. One network may take a quarter of these places."""
    max_network_series: int = Field(2000, ge=0)
    """Most networks that get metrics of their own, in order of id."""

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """Least level that is logged. Each request is one line at info."""
    log_format: Literal["text", "json"] = "text"
    """Lines of key=value, or of JSON."""

    @model_validator(mode="after")
    def _has_whole_tls(self) -> Self:
        if (self.tls_cert or self.tls_key or self.tls_client_ca) and not (self.tls_cert and self.tls_key):
            raise ValueError("TLS needs both tls_cert and tls_key")
        return self


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

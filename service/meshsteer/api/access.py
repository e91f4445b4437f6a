"""Bearer tokens: who may do what, to which networks."""

import hashlib
import logging
import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Self, get_args

import filelock

from meshsteer.api.operations import Role
from meshsteer.errors import ForbiddenError, StartError, UnauthenticatedError
from meshsteer.settings import Settings, is_loopback

log = logging.getLogger(__name__)

_ROLES = get_args(Role)
_TOKEN = re.compile(r"[!-~]+")


@dataclass(frozen=True)
class Grant:
    role: str = "admin"
    """Each role includes those before it."""
    networks: frozenset[str] | None = None
    """None means all."""

    def require_role(self, role: Role) -> None:
        if _ROLES.index(self.role) < _ROLES.index(role):
            raise ForbiddenError(f"this needs the {role} role, and the token has {self.role}")

    def require_network(self, network: str | None) -> None:
        """With None, require every network."""
        if self.networks is not None and network not in self.networks:
            raise ForbiddenError("the token is limited to other networks")


@dataclass(frozen=True)
class Access:
    grants: dict[bytes, Grant]
    """By the token's hash, so that the time a look-up takes gives nothing away. Empty means open to all."""

    @classmethod
    def load(cls, settings: Settings) -> Self:
        grants = _read_tokens(settings.token_file) if settings.token_file else {}
        if settings.token is not None:
            if not _TOKEN.fullmatch(settings.token):
                raise StartError("the token must be printable ASCII without spaces")
            grants[_hashed(settings.token)] = Grant()
        if not grants and not is_loopback(settings.host):
            path = _made_token_file(settings.data_dir)
            log.warning("listening beyond loopback: clients need the token in this file", extra={"path": path})
            grants = _read_tokens(path)
        return cls(grants)

    def admit(self, authorization: str | None, role: Role) -> Grant:
        if not self.grants:
            return Grant()
        scheme, _, token = (authorization or "").partition(" ")
        if scheme.lower() != "bearer":
            raise UnauthenticatedError("send a token, as `authorization: Bearer <token>`")
        if (grant := self.grants.get(_hashed(token.strip()))) is None:
            raise UnauthenticatedError("the token is not known")
        grant.require_role(role)
        return grant


def _hashed(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def _read_tokens(path: Path) -> dict[bytes, Grant]:
    grants = {}
    for number, line in enumerate(path.read_text("utf-8-sig", errors="replace").splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        token, *rest = line.split()
        role, *networks = rest or ["admin"]
        if role not in _ROLES or not _TOKEN.fullmatch(token) or _hashed(token) in grants:
            raise StartError(f"{path}, line {number}: expected a new token, then {' or '.join(_ROLES)}, then networks")
        grants[_hashed(token)] = Grant(role, frozenset(networks) or None)
    if not grants:
        raise StartError(f"{path} holds no token")
    return grants


def _made_token_file(folder: Path) -> Path:
    """Replicas that share the folder get the same token, and nobody sees it half written."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path, draft = folder / "token", folder / "token.new"
    with filelock.FileLock(folder / "token.lock"):
        if not path.exists():
            draft.touch(mode=0o600)
            draft.write_text(secrets.token_urlsafe(32) + "\n")
            draft.replace(path)
    return path

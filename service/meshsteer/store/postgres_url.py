"""Reading a PostgreSQL URL. No message quotes it, since any part of a mistyped one may be the password."""

import re

from sqlalchemy import URL, make_url

from meshsteer.errors import StartError

_PARTS = re.compile(r"(\w+://(?:[^:/]*(?::[^@]*)?@)?)([^/?]*)(.*)", re.DOTALL)
_SERVER = re.compile(r"(?:\[([\w:.%]+)\]|([^:@\[\]]*))(?::([0-9]{1,5}))?")


def read_url(address: str) -> URL:
    """As SQLAlchemy does, but also with libpq's list of servers: `h1:5432,h2:5432`."""
    parts = _PARTS.fullmatch(address)
    assert parts, "the settings check the scheme"
    start, servers, rest = parts.groups()
    hosts, ports = [], []
    for server in servers.split(","):
        if not (found := _SERVER.fullmatch(server)) or int(found[3] or 0) > 65535:
            raise StartError(
                "database_url: expected postgresql://user:password@host:port/database, "
                "with commas between servers, and %40 for an @ in the password"
            )
        hosts.append(found[1] or found[2])
        ports.append(found[3] or "")
    url = make_url(address if len(hosts) == 1 else start + rest)
    if len(hosts) > 1:
        # Left to itself, libpq takes the first server that answers, which may be a standby.
        listed = {"host": ",".join(hosts), "port": ",".join(ports), "target_session_attrs": "read-write"}
        url = url.set(query={**listed, **url.query})
    return url.set(drivername="postgresql+psycopg")

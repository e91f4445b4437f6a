"""Take `leaps` and each track's `doubt` out of the states. Both counted unconfirmed reports, which start again."""

import json
from contextlib import suppress

from alembic import op
from sqlalchemy import LargeBinary, column, select, table, update

revision = "2"
down_revision = "1"


def upgrade() -> None:
    connection, networks = op.get_bind(), table("networks", column("id"), column("state", LargeBinary))
    for name in connection.scalars(select(networks.c.id)).all():
        is_it = networks.c.id == name
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # A damaged state fails only its network.
            state = json.loads(connection.execute(select(networks.c.state).where(is_it)).scalar_one())
            state.pop("leaps", None)
            for track in state["tracks"].values():
                track.pop("doubt", None)
            connection.execute(update(networks).where(is_it).values(state=json.dumps(state).encode()))

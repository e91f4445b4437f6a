"""Alembic migrations, run at every start."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from meshsteer.errors import StartError


def upgrade(connection: Connection) -> None:
    """Bring the database up to this release, within the caller's transaction."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise StartError(f"the database was written by a later release of meshsteer: {error}") from error

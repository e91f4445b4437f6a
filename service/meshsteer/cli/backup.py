"""`meshsteer backup`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from meshsteer.cli.output import note, refusals
from meshsteer.settings import Settings

DATA_DIR = Settings.model_fields["data_dir"].default


def backup(
    file: Annotated[Path, typer.Argument(help="A new file, or - for standard output.")],
    data_dir: Annotated[Path, typer.Option(envvar="MESHSTEER_DATA_DIR", help="The service's data folder.")] = DATA_DIR,
) -> None:
    """Copy the SQLite database, whether or not the service is running."""
    from meshsteer.store.backup import back_up_to_file, back_up_to_stream

    with refusals():
        if os.environ.get("MESHSTEER_DATABASE_URL"):
            raise ValueError("MESHSTEER_DATABASE_URL is set, so the networks are in PostgreSQL: use pg_dump")
        if file != Path("-"):
            back_up_to_file(data_dir, file)
            note(f"Wrote {file}")
        elif sys.stdout.isatty():
            raise ValueError("standard output is a terminal: redirect it, and in a container run without one")
        else:
            back_up_to_stream(data_dir, sys.stdout.buffer)

"""Copies of the SQLite database that are consistent while the service writes to it."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from meshsteer.store.databases import SQLITE_FILE


def back_up_to_file(data_dir: Path, target: Path) -> None:
    """The file appears whole or not at all, and only its owner may read it."""
    if os.path.lexists(target):
        raise ValueError(f"{target} exists, and a backup replaces nothing")
    if not target.parent.is_dir():
        raise ValueError(f"there is no folder {target.parent}")
    with _copy(data_dir, target.parent) as copy:
        with copy.open("r+b") as written:
            os.fsync(written.fileno())
        target.touch(mode=0o600, exist_ok=False)  # it may have appeared meanwhile
        copy.replace(target)


def back_up_to_stream(data_dir: Path, stream: BinaryIO) -> None:
    with _copy(data_dir, None) as copy, copy.open("rb") as content:
        shutil.copyfileobj(content, stream)
        stream.flush()


@contextmanager
def _copy(data_dir: Path, within: Path | None) -> Iterator[Path]:
    source = (data_dir / SQLITE_FILE).absolute()
    if not source.is_file():
        raise ValueError(f"there is no database at {source}; give the service's --data-dir")
    with TemporaryDirectory(prefix="meshsteer-backup-", dir=within) as folder:
        copy = Path(folder, SQLITE_FILE).absolute()
        copy.touch(mode=0o600)
        try:
            with closing(sqlite3.connect(f"{source.as_uri()}?mode=ro", uri=True)) as database:
                # One read transaction. Unlike a copy of the pages, it leaves out what was deleted.
                database.execute("VACUUM INTO ?", [str(copy)])
        except sqlite3.Error as error:
            raise ValueError(f"cannot back up {source}: {error}") from error
        yield copy

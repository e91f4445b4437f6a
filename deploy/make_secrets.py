"""Makes the token and the database password that compose's containers share. Keeps those that exist."""

import secrets
import sys
from pathlib import Path


def keep(path: Path, content: str, mode: int) -> str:
    if not path.exists():
        draft = path.with_suffix(".new")
        draft.write_text(content)
        draft.chmod(mode)
        draft.rename(path)
    return path.read_text()


token_folder, database_folder = map(Path, sys.argv[1:])
# Prometheus and PostgreSQL run as other users. Each volume is mounted only where it is needed.
keep(token_folder / "token", secrets.token_urlsafe(32), 0o644)
password = keep(database_folder / "password", secrets.token_urlsafe(32), 0o644)
keep(database_folder / "pgpass", f"*:*:*:*:{password}\n", 0o600)

"""`make_secrets.py token|database FOLDER` makes a secret that compose's containers share. Keeps one that exists."""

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


kind, folder = sys.argv[1], Path(sys.argv[2])
# Prometheus and PostgreSQL run as other users. Each volume is mounted only where it is needed.
secret = keep(folder / {"token": "token", "database": "password"}[kind], secrets.token_urlsafe(32), 0o644)
if kind == "database":
    keep(folder / "pgpass", f"*:*:*:*:{secret}\n", 0o600)

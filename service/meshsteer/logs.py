"""Structured logs: one line an event, with the id of the request that caused it."""

import json
import logging
import re
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_NOT_EXTRA = {*vars(logging.makeLogRecord({})), "message", "color_message"}
_NEEDS_NO_QUOTES = re.compile(r"[\w.:/+-]+", re.ASCII)


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    fields = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "message": record.getMessage(),
        "request_id": request_id.get(),
        **{key: value for key, value in vars(record).items() if key not in _NOT_EXTRA},
        "exception": logging.Formatter().formatException(record.exc_info) if record.exc_info else None,
    }
    return {key: value for key, value in fields.items() if value is not None}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_fields(record), default=str)


class TextFormatter(logging.Formatter):
    """Quotes and escapes values, so that no user's text can start a line or a field."""

    def format(self, record: logging.LogRecord) -> str:
        texts = ((key, str(value)) for key, value in _fields(record).items())
        return " ".join(
            f"{key}={text if _NEEDS_NO_QUOTES.fullmatch(text) else json.dumps(text)}" for key, text in texts
        )


def configure_logging(level: str, form: str) -> None:
    """Log to standard error: meshsteer from `level` up, and its libraries from warnings up."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if form == "json" else TextFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("meshsteer").setLevel(level.upper())
    logging.captureWarnings(True)

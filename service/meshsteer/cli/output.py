"""What commands print, and how they end. Results go to standard output, and everything else to standard error."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import typer


def printable(text: str) -> str:
    """Escapes what a terminal would obey or hide."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def note(text: str) -> None:
    typer.echo(printable(text), err=True)


def note_ignored(columns: Sequence[str]) -> None:
    if columns:
        note(f"Ignored columns: {', '.join(columns)}")


@contextmanager
def refusals() -> Iterator[None]:
    """Ends the command with one line and status 1 on bad input."""
    from meshsteer.errors import ServiceError
    from meshsteer.files.rows import reason

    try:
        yield
    except BrokenPipeError:
        raise
    except (ValueError, OSError, ServiceError) as error:
        note(f"Error: {reason(error)}")
        raise typer.Exit(1) from None


@contextmanager
def sigterm_interrupts() -> Iterator[None]:
    """SIGTERM acts as Ctrl-C. A container's first process would otherwise ignore it."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)

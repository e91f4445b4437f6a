"""`meshsteer serve`. Its flags and their variables are made from `Settings`."""

import asyncio
import gc
import inspect
import logging
import os
import signal
import sys
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

import typer
from pydantic import ValidationError

from meshsteer.errors import StartError, describe
from meshsteer.logs import configure_logging
from meshsteer.settings import Settings


def serve(**flags: Any) -> None:
    """Run the service: REST, gRPC, metrics and the live map."""
    import uvicorn

    try:
        settings = Settings(**flags)
        configure_logging(settings.log_level, settings.log_format)
        with asyncio.Runner(loop_factory=uvicorn.Config("", log_config=None).get_loop_factory()) as runner:
            runner.run(_run(settings))
    except (ValidationError, StartError, OSError) as error:
        typer.echo(f"meshsteer: {describe(error) if isinstance(error, ValidationError) else error}", err=True)
        raise typer.Exit(1) from None
    # A plan that was given up on cannot be interrupted, and Python would wait for its thread.
    logging.shutdown()
    sys.stderr.flush()
    os._exit(0)


async def _run(settings: Settings) -> None:
    from meshsteer.api.service import Service

    service, loop = Service(settings), asyncio.get_running_loop()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(service.stopping.set))
    loop.create_task(service.ready.wait()).add_done_callback(lambda _: _shorten_pauses())
    await service.run()


def _shorten_pauses() -> None:
    # What start-up made lives for ever, and a plan is thousands of objects without a cycle among them.
    gc.freeze()
    gc.set_threshold(20_000)
    # A request takes the GIL dozens of times, and would wait 5 ms for it each time while a large plan is built.
    sys.setswitchinterval(0.0005)


def _flag(name: str) -> inspect.Parameter:
    field = Settings.model_fields[name]
    kind: Any = field.annotation
    if any(get_origin(choice) is Annotated for choice in get_args(kind)):
        kind = Path | None
    option = typer.Option(help=field.description, envvar=f"MESHSTEER_{name.upper()}")
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=Annotated[kind, option]
    )


serve.__signature__ = inspect.Signature([_flag(name) for name in Settings.model_fields])  # type: ignore[attr-defined]

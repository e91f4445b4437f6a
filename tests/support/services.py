"""The real service on real sockets: in a thread of the test's process, or as `meshsteer serve`."""

import asyncio
import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from meshsteer.api.service import Service
from meshsteer.settings import Settings

# A first start compiles the planner, perhaps on a busy machine.
START_S = 300
MESHSTEER = Path(sys.executable).with_name("meshsteer")


def wait_until(condition, within_s=30):
    """The condition's first true value."""
    give_up_s = time.monotonic() + within_s
    while not (value := condition()):
        assert time.monotonic() < give_up_s, f"not true within {within_s} s"
        time.sleep(0.02)
    return value


@contextmanager
def running_service(data_dir, *, load=None, wait=True, **settings):
    """A `Service`, which has `url` and `grpc_target`. `load` replaces the loading of the planner."""
    settings = Settings(**{"data_dir": data_dir, "http_port": 0, "grpc_port": 0} | settings)
    service = Service(settings, load) if load else Service(settings)
    loop, ended = asyncio.new_event_loop(), Future()

    def run():
        try:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(service.run())
            ended.set_result(None)
        except Exception as error:
            ended.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        wait_until(lambda: ended.done() or (service.ready.is_set() if wait else hasattr(service, "url")), START_S)
        if not ended.done():
            yield service
    finally:
        if not ended.done():
            loop.call_soon_threadsafe(service.stopping.set)
        ended.result(30)


@dataclass
class Served:
    process: subprocess.Popen
    log_file: Path

    def logged(self, message):
        lines = self.log_file.read_text().split("\n")[:-1]
        return [event for line in lines if line.startswith("{") and (event := json.loads(line))["message"] == message]

    def wait_for(self, message):
        wait_until(lambda: self.logged(message) or self.process.poll() is not None, START_S)
        assert self.logged(message), self.log_file.read_text()
        return self.logged(message)[0]


@contextmanager
def served(data_dir, *flags, **variables):
    """`meshsteer serve`, once ready, with `url` and `grpc_target`. Each keyword is a `MESHSTEER_*` variable."""
    variables = {"data_dir": data_dir, "http_port": 0, "grpc_port": 0, "log_format": "json"} | variables
    environment = os.environ | {f"MESHSTEER_{name.upper()}": str(value) for name, value in variables.items()}
    log_file = Path(f"{data_dir}.{time.monotonic_ns()}.log")
    with log_file.open("w") as log:
        server = Served(subprocess.Popen([MESHSTEER, "serve", *flags], env=environment, stderr=log), log_file)
    try:
        listening = server.wait_for("listening")
        server.url, server.grpc_target = listening["url"], listening["grpc"]
        server.wait_for("ready")
        yield server
    finally:
        server.process.kill()
        server.process.wait()

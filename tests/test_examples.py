"""The examples and the walk-through run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=120, **options).stdout


def test_the_rest_example_hands_the_scout_from_base_to_relay(service):
    printed = output_of(sys.executable, ROOT / "examples/rest_controller.py", service.url)
    assert re.search(r"scout antenna \d: establish base.*scout antenna \d: release base", printed, re.DOTALL)


def test_the_grpc_example_follows_the_scout(service):
    lines = output_of(sys.executable, ROOT / "examples/grpc_controller.py", service.grpc_target).splitlines()
    assert len(lines) == 5
    assert lines[-1].endswith("base antenna 1 at 51.3 deg")


def test_the_walkthrough_shows_what_its_commands_print(service):
    """Each `sh` block is run. Each line of the `text` block after it must be in its output."""
    page = (ROOT / "docs/walkthrough.md").read_text().replace("http://127.0.0.1:8080", service.url)
    (setup, _), *steps = re.findall(r"```sh\n(.*?)```(?:\s*```text\n(.*?)```)?", page, re.DOTALL)
    assert len(steps) > 8
    for commands, shown in steps:
        printed = output_of("bash", "-ec", setup + commands, env=os.environ | {"no_proxy": "127.0.0.1"})
        assert ('"request_id"' in printed) == ('"code"' in shown), printed
        for line in shown.splitlines():
            assert line.strip(" …") in printed

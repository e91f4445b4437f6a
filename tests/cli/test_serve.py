"""`meshsteer serve` as a process."""

import re
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from meshsteer.cli import app
from meshsteer.settings import Settings
from tests.support.networks import SETTINGS, square
from tests.support.services import MESHSTEER, served
from tests.support.transports import RefusedError, Rest


def test_flags_win_over_variables_and_requests_are_logged_with_their_ids(tmp_path):
    with served(tmp_path / "data", "--token", "from-flag", token="from-variable", max_nodes=3, device="cpu") as server:
        with Rest(server, "from-flag") as rest:
            rest.connection.headers["x-request-id"] = "mine"
            with pytest.raises(RefusedError, match="at most 3"):
                rest.plan(**SETTINGS, nodes=square())
            rest.plan(radio=SETTINGS["radio"], nodes=square()[:3])
        assert [(event["request_id"], event["code"]) for event in server.logged("request")] == [
            ("mine", "too_large"),
            ("mine", "ok"),
        ]
        assert server.logged("ready")[0]["device"] == "cpu"
        assert "from-flag" not in server.log_file.read_text()
        if (mapped := Path(f"/proc/{server.process.pid}/maps")).exists():
            assert "libtorch" not in mapped.read_text()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--http-port", "70000"], "http_port: Input should be less than"),
        (["--tls-key", __file__], "TLS needs both"),
        (["--token-file", "missing"], "token_file: Path does not point to a file"),
        (["--database-url", "mysql://user:secret@127.0.0.1"], "database_url"),
    ],
)
def test_bad_settings_are_named(flags, cause):
    result = CliRunner().invoke(app, ["serve", *flags])
    assert (result.exit_code, cause in result.output, "secret" in result.output) == (1, True, False)


def test_asking_for_a_missing_gpu_fails_at_start(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    flags = ["--device", "cuda", "--http-port", "0", "--grpc-port", "0", "--data-dir", tmp_path]
    ended = subprocess.run([MESHSTEER, "serve", *flags], capture_output=True, text=True, timeout=60)
    assert ended.returncode == 1
    assert re.match("meshsteer: .*cuda", ended.stderr.splitlines()[-1], re.IGNORECASE)


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs/operations.md").read_text()
    documented = set(re.findall(r"^\| `--([\w-]+)`", page, re.MULTILINE))
    assert documented == {name.replace("_", "-") for name in Settings.model_fields}

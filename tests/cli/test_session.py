"""`replay` and `simulate`, against a real service."""

import signal
import socket
import subprocess
import time

import pytest
from typer.testing import CliRunner

from meshsteer.cli import app, session
from meshsteer.client import Client
from tests.support.services import MESHSTEER, running_service

TOKEN = "only-for-this-test"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("guarded"), token=TOKEN) as running:
        yield running


@pytest.fixture
def client(guarded):
    with Client(guarded.url, TOKEN) as connected:
        yield connected
        for summary in list(connected.list_networks()):
            connected.delete_network(summary.id)


@pytest.fixture
def run(guarded, client):
    def run(*arguments, token=TOKEN):
        variables = {"MESHSTEER_URL": guarded.url, "MESHSTEER_TOKEN": token}
        return CliRunner().invoke(app, [*map(str, arguments), "--method", "greedy"], env=variables)

    return run


@pytest.fixture
def trace(tmp_path):
    rows = "0,a,0,0\n0,b,900,0\n0,c,0,900\n10,a,10,0\n10,b,900,900000\n20,a,20,0\n20,b,900,0\n"
    (tmp_path / "trace.csv").write_text(f"time,node,x,y\n{rows}")
    return tmp_path / "trace.csv", "--range-m", 2000


def test_the_sample_trace_replays_on_its_own_clock(run, client, pytestconfig):
    sample = pytestconfig.rootpath / "samples/convoy-trace.csv"
    result = run("replay", sample, "--range-m", 2000, "--gateway", "truck-1")
    plan, lines = client.get_plan("replay"), result.stdout.splitlines()
    assert (plan.time.isoformat(), len(plan.nodes), plan.gateways) == ("2026-05-17T09:33:10+00:00", 6, ["truck-1"])
    assert lines[-2].split()[:2] == ["09:33:10", str(plan.revision)]
    assert (result.exit_code, result.stderr, len(lines), lines[-1][:9]) == (0, "", 22, "20 plans;")


@pytest.mark.parametrize(("flags", "left"), [([], "abc"), (["--remove-absent"], "ab")])
def test_an_absent_node_falls_silent_or_leaves_and_a_jump_is_reported(run, client, trace, flags, left):
    assert run("replay", *trace, *flags).stderr == "Reports set aside: 1 jump\n"
    assert "".join(node.id for node in client.get_plan("replay").nodes) == left


@pytest.fixture
def ships(tmp_path):
    """Three that take turns, so that each reports every 180 s."""
    rows = "".join(f"{step * 60},{step % 3},{step % 3 * 700},0\n" for step in range(12))
    (tmp_path / "ships.csv").write_text(f"time,MMSI,x,y\n{rows}")
    return tmp_path / "ships.csv", "--range-m", 2000, "--column", "id=MMSI"


def test_nodes_that_report_seldom_are_not_lost(run, ships):
    result = run("replay", *ships)
    assert [line.split()[4] for line in result.stdout.splitlines()[3:-1]] == ["3"] * 10
    assert result.stderr == "Some nodes report every 180 s, so a node is lost after 720 s of silence\n"


def test_flags_set_the_silence(run, client, ships):
    assert "lost_after_s: Input should be greater than 0" in run("replay", *ships, "--lost-after-s", 0).stderr
    assert run("replay", *ships, "--stale-after-s", 20, "--lost-after-s", 50).stderr == ""
    silence = client.get_network("replay").silence
    assert (silence.stale_after_s, silence.lost_after_s) == (20, 50)


@pytest.mark.parametrize("name", ["simulate", "replay"])
def test_sigterm_ends_a_run_with_its_totals(guarded, client, trace, name):
    arguments = [name, *(trace if name == "replay" else ()), "--speed", 0.001, "--method", "greedy"]
    command = [MESHSTEER, *map(str, arguments), "--url", guarded.url, "--token", TOKEN]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        _titles, _first_plan = process.stdout.readline(), process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert (process.stdout.read()[:8], process.wait()) == ("1 plans;", 0)


def test_speed_holds_a_replay_back(run, trace):
    started_s = time.monotonic()
    run("replay", *trace, "--speed", 40)
    assert time.monotonic() - started_s >= 20 / 40


def test_an_existing_network_is_replaced_only_when_asked(run, client, trace):
    run("replay", *trace)
    before = client.get_plan("replay")
    assert "pass --replace" in run("replay", *trace).stderr
    assert "no node 'z'" in run("replay", *trace, "--replace", "--gateway", "z").stderr
    assert "speed" in run("replay", *trace, "--replace", "--speed", "nan").stderr
    assert client.get_plan("replay") == before
    assert run("replay", *trace, "--replace").exit_code == 0
    assert client.get_plan("replay").plan_id != before.plan_id


@pytest.mark.parametrize(("kind", "speed", "clock"), [("swarm", 1, "wall"), ("convoy", 0, "reports")])
def test_a_fleet_moves_and_its_antennas_report_their_links_up(run, client, kind, speed, clock):
    result = run("simulate", kind, "--nodes", 7, "--steps", 4, "--interval-s", 0.05, "--speed", speed, "--quiet")
    assert (result.exit_code, result.stderr, result.stdout[:8]) == (0, "", "4 plans;")
    network = client.get_network("demo")
    assert (network.clock, network.summary.nodes, network.summary.gateways) == (clock, 7, 1)
    assert network.summary.links_up == network.summary.links >= 6
    assert client.get_plan("demo").positions != client.get_plan("demo", network.summary.revision - 1).positions


@pytest.mark.parametrize("name", ["simulate", "replay"])
def test_flags_set_the_channels_and_the_trim_and_the_totals_count_retunes(run, client, trace, name):
    arguments = trace if name == "replay" else ("--steps", 2, "--speed", 0)
    result = run(name, *arguments, "--network", "n", "--channels", 3, "--power-trim-db", 6)
    network = client.get_network("n")
    assert (network.radio.channels, network.radio.power_trim_db) == (3, 6)
    assert f"; {network.summary.churn.retunes} retunes; " in result.stdout


def test_the_token_may_come_from_a_file(run, tmp_path):
    (tmp_path / "tokens").write_text(f"# operators\n\n{TOKEN} admin\n")
    assert run("simulate", "--steps", 1, "--token-file", tmp_path / "tokens", token=None).exit_code == 0


@pytest.mark.parametrize(
    ("flags", "token", "cause"),
    [
        ([], None, "send a token"),
        ([], "wrong", "the token is not known"),
        ([], "two\nlines", "printable ASCII"),
        (["--url", "127.0.0.1"], TOKEN, "--url must be like"),
        (["--url", "http://127.0.0.1:port"], TOKEN, "--url must be like"),
        (["--network", "a/b"], TOKEN, "network: "),
        (["--range-m", 0], TOKEN, "radio.max_range_m: "),
        (["--interval-s", "nan"], TOKEN, "interval-s"),
    ],
)
def test_a_mistake_is_named_and_creates_nothing(run, client, flags, token, cause):
    result = run("simulate", "--steps", 1, *flags, token=token)
    assert (result.exit_code > 0, result.stdout, list(client.list_networks())) == (True, "", [])
    assert cause in result.stderr


def test_a_service_that_is_not_running_is_named(run, monkeypatch):
    monkeypatch.setattr(session, "FIRST_CONTACT_S", 0)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = run("simulate", "--url", f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert "Is `meshsteer serve` running there?" in result.stderr

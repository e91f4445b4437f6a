"""The shipped Prometheus configuration, alerts and dashboards, on a real Prometheus and a real service."""

import json
import math
import re
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
import yaml
from typer.testing import CliRunner

from meshsteer.cli import app
from tests.programs import program
from tests.support.networks import SETTINGS, node
from tests.support.postgres import free_port
from tests.support.services import running_service, wait_until
from tests.support.transports import Rest

DEPLOY = Path(__file__).parents[2] / "deploy"
DASHBOARDS = [json.loads(path.read_text()) for path in sorted(DEPLOY.glob("grafana/dashboards/*.json"))]
PANELS = {f"{board['uid']}: {panel['title']}": panel for board in DASHBOARDS for panel in board["panels"]}
RULES = [
    rule
    for group in yaml.safe_load((DEPLOY / "prometheus/alerts.yml").read_text())["groups"]
    for rule in group["rules"]
]
VARIABLES = {"$__rate_interval": "5m", "$__range": "15m", "$instance": ".*", "$network": "demo"}
TOKEN = "only-for-this-test"


@pytest.fixture(scope="module")
def scraped(tmp_path_factory):
    program("prometheus")
    with running_service(tmp_path_factory.mktemp("scraped"), token=TOKEN) as service:
        yield service


@pytest.fixture(scope="module")
def config_file(tmp_path_factory):
    """As shipped, but for where the token is."""
    folder = tmp_path_factory.mktemp("prometheus")
    shutil.copytree(DEPLOY / "prometheus", folder, dirs_exist_ok=True)
    (folder / "token").write_text(TOKEN)
    path = folder / "prometheus.yml"
    path.write_text(path.read_text().replace("/run/token", str(folder)))
    return path


@pytest.fixture(scope="module")
def prometheus(scraped, config_file):
    """A function that gives a query's samples, once a simulated fleet has been seen twice."""
    config, address = yaml.safe_load(config_file.read_text()), f"127.0.0.1:{free_port()}"
    config["global"] = {"scrape_interval": "250ms", "evaluation_interval": "250ms"}
    (job,) = config["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": [scraped.url.removeprefix("http://")]}]
    config_file.with_name("local.yml").write_text(yaml.safe_dump(config))
    command = [
        program("prometheus"),
        "--config.file=local.yml",
        "--storage.tsdb.path=data",
        f"--web.listen-address={address}",
    ]

    def query(expression):
        for variable, value in VARIABLES.items():
            expression = expression.replace(variable, value)
        with suppress(httpx.TransportError):  # It is still starting, as it is when it answers 503.
            if (answer := http.get("/api/v1/query", params={"query": expression})).status_code != 503:
                return answer.raise_for_status().json()["data"]["result"]
        return []

    with (
        httpx.Client(base_url=f"http://{address}") as http,
        subprocess.Popen(command, cwd=config_file.parent, stderr=subprocess.DEVNULL) as process,
    ):
        try:
            for _ in range(2):
                flags = f"--url {scraped.url} --token {TOKEN} --nodes 8 --effort fast --steps 3 --speed 0 --replace"
                assert CliRunner().invoke(app, f"simulate {flags}").exit_code == 0
                after = f"timestamp(meshsteer_network_nodes) > {time.time()}"
                wait_until(lambda after=after: query(after), 60)
            yield query
        finally:
            process.kill()


def test_promtool_accepts_the_configuration(config_file):
    subprocess.run([program("promtool"), "check", "config", config_file], check=True)


def test_every_alert_passes_a_promtool_test():
    tests = DEPLOY / "prometheus/alerts_test.yml"
    subprocess.run([program("promtool"), "test", "rules", tests], check=True)
    cases = [case for test in yaml.safe_load(tests.read_text())["tests"] for case in test["alert_rule_test"]]
    assert {case["alertname"] for case in cases if "exp_alerts" in case} == {rule["alert"] for rule in RULES}


@pytest.mark.parametrize("panel", PANELS.values(), ids=PANELS)
def test_every_query_of_a_panel_returns_data(prometheus, panel):
    for target in panel["targets"]:
        # On a busy machine a scrape can time out, which hides every series until the next.
        samples = wait_until(lambda target=target: prometheus(target["expr"]), 10)
        assert any(math.isfinite(float(sample["value"][1])) for sample in samples), target["expr"]
        assert set(re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))) <= samples[0]["metric"].keys()


def test_dashboards_name_the_provisioned_source_and_their_variables_have_values(prometheus):
    (source,) = yaml.safe_load((DEPLOY / "grafana/provisioning/datasources/prometheus.yml").read_text())["datasources"]
    variables = [variable for board in DASHBOARDS for variable in board["templating"]["list"]]
    assert {user["datasource"]["uid"] for user in (*PANELS.values(), *variables)} == {source["uid"]}
    for variable in variables:
        metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", variable["query"]).groups()
        assert label in prometheus(metric)[0]["metric"]


def test_every_metric_that_an_alert_reads_is_served(prometheus):
    names = {name for rule in RULES for name in re.findall(r"meshsteer_\w+", rule["expr"])}
    # That has a series only while there is damage, which the tests of the runtime make.
    names.remove("meshsteer_network_damaged")
    assert {name for name in names if prometheus(name)} == names


def test_a_deleted_network_takes_its_alert_with_it(prometheus, scraped):
    alert = 'ALERTS{alertname="NetworkPartitioned", network="apart"}'
    with Rest(scraped, TOKEN) as rest:
        rest.put_network(network="apart", **SETTINGS)
        rest.report(network="apart", nodes=[node("a", 0), node("b", 9000)])
        wait_until(lambda: prometheus(alert))
        rest.delete_network(network="apart")
    wait_until(lambda: not prometheus(alert) and not prometheus('{network="apart"}'))

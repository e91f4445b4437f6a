import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from meshsteer.cli import app
from meshsteer.cli.render import print_plan
from meshsteer.planning.plan import Plan
from tests.quick_plans import two_channels


@pytest.fixture
def samples(pytestconfig):
    return pytestconfig.rootpath / "samples"


@pytest.fixture
def pair(tmp_path):
    (tmp_path / "pair.csv").write_text("id,x,y,note\n[red]a:smile:,0,0,\nb\x9b31m,1000,0,\n", encoding="utf-8")
    return tmp_path / "pair.csv"


def plan(*arguments):
    return CliRunner().invoke(app, ["plan", "--method", "greedy", *map(str, arguments)])


def test_the_table_gives_each_beam_and_keeps_names_as_text(pair):
    result = plan(pair, "--range-m", 2000)
    rows = [line.split() for line in result.stdout.splitlines()[2:4]]
    assert [row[:1] + row[2:] for row in rows] == [
        ["[red]a:smile:", "1", r"b\x9b31m", "90.0", "0.0", "1000", "26.8", "0", "0.0"],
        [r"b\x9b31m", "3", "[red]a:smile:", "270.0", "0.0", "1000", "26.8", "0", "0.0"],
    ]
    assert "2 nodes, 1 link, 1 island" in result.stdout
    assert (result.exit_code, result.stderr) == (0, "Ignored columns: note\n")


def test_the_table_gives_channels_powers_and_thin_margins(capsys):
    print_plan(*two_channels(), "table")
    lines = capsys.readouterr().out.splitlines()
    assert {row[0] + row[3]: row[-2:] for row in map(str.split, lines[2:6])} == {
        "ab": ["0", "0.0"],
        "ba": ["0", "0.0"],
        "bc": ["1", "0.0"],
        "cb": ["1", "6.5"],
    }
    assert "Thin margins: b to c" in lines


def test_flags_override_the_file(samples):
    plans = [plan(samples / "site.json", "--format", "json", *flags).stdout for flags in ([], ["--range-m", 100])]
    assert [len(Plan.model_validate_json(text).islands) for text in plans] == [1, 6]


@pytest.mark.parametrize(("form", "kind"), [("netjson", "NetworkGraph"), ("geojson", "FeatureCollection")])
def test_exports_go_to_standard_output(samples, form, kind):
    assert json.loads(plan(samples / "swarm.csv", "--range-m", 2000, "--format", form).stdout)["type"] == kind


def test_a_picture_is_saved(samples, tmp_path):
    assert plan(samples / "site.json", "--picture", tmp_path / "plan.png").exit_code == 0
    assert (tmp_path / "plan.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "pass --range-m"),
        (["--range-m", "nan"], "max_range_m: Input should be a finite number"),
        (["--range-m", 9, "--seed", -1], "seed: Input should be greater than or equal to 0"),
        (["--range-m", 9, "--channels", 9], "channels: Input should be less than or equal to 8"),
        (["--range-m", 9, "--power-trim-db", -1], "power_trim_db: Input should be greater than or equal to 0"),
        (["--range-m", 9, "--picture", "plan.txt"], "--picture must end in"),
        (["--range-m", 9, "--format", "geojson"], "needs WGS84"),
    ],
)
def test_a_mistake_gets_one_line(pair, flags, cause):
    result = plan(pair, *flags)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr.splitlines()[-1]


def test_a_misspelt_gateway_is_named(samples, tmp_path):
    (tmp_path / "site.json").write_text((samples / "site.json").read_text().replace('["base"]', '["base", "Camp"]'))
    assert "Unmet: gateways Camp (unknown_node)" in plan(tmp_path / "site.json").stdout.splitlines()


def test_the_table_states_the_traffic_that_was_asked_for(samples):
    traffic_mbps = json.loads(plan(samples / "site.json", "--format", "json").stdout)["estimated_traffic_mbps"]
    assert f"Gateway traffic: {traffic_mbps:.1f} Mbit/s estimated" in plan(samples / "site.json").stdout


def test_a_guessed_height_is_named(tmp_path):
    (tmp_path / "hill.csv").write_text("id,x,y,z\na,0,0,1500\nb,300,0,\n")
    assert "Guessed heights: b 1500 m" in plan(tmp_path / "hill.csv", "--range-m", 2000).stdout


@pytest.mark.parametrize("zero", ["0", "0.000001"])
@pytest.mark.parametrize(("degrees", "ids", "notes"), [(48, "ab", 1), (0.005, "abc", 0)])
def test_a_node_with_no_fix_is_left_out_and_named(tmp_path, zero, degrees, ids, notes):
    (tmp_path / "nodes.csv").write_text(f"id,lat,lon\na,{degrees},0\nb,{degrees},0.01\nc,{zero},{zero}\n")
    result = plan(tmp_path / "nodes.csv", "--range-m", 2000, "--format", "json")
    assert "".join(node["id"] for node in json.loads(result.stdout)["nodes"]) == ids
    assert result.stderr.count("with no fix: c\n") == notes


@pytest.fixture
def banned(tmp_path):
    def banned(expires):
        nodes = [{"id": "a", "x_m": 0, "y_m": 0}, {"id": "b", "x_m": 900, "y_m": 0}]
        constraints = {"banned": [{"a": "a", "b": "b", "expires": expires}]}
        (tmp_path / "ban.json").write_text(json.dumps({"nodes": nodes, "constraints": constraints}))
        return plan(tmp_path / "ban.json", "--range-m", 2000, "--format", "json")

    return banned


def test_a_ban_holds_until_it_expires(banned):
    assert [len(json.loads(banned(f"{year}-01-01T00:00:00Z").stdout)["links"]) for year in (2020, 2190)] == [1, 0]
    assert "expires: should be an RFC 3339 time" in banned(3600).stderr


def test_flags_say_how_to_read_a_table(tmp_path):
    (tmp_path / "ships.csv").write_text("MMSI,x,y,heading,mast height\n1,0,0,511,9\n2,900,0,90,9\n")
    flags = "--column", "id=MMSI", "--unknown", "heading=511", "--ignore-column", "mast height"
    (link,) = json.loads(plan(tmp_path / "ships.csv", "--range-m", 2000, "--format", "json", *flags).stdout)["links"]
    assert [(link[end]["node"], link[end]["antenna"]) for end in "ab"] == [("1", 1), ("2", 2)]


def test_the_command_line_starts_without_heavy_libraries():
    code = "import sys, meshsteer.cli; print(*{'numpy', 'fastapi', 'grpc', 'httpx', 'torch'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""

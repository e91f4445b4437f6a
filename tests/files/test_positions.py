import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meshsteer.files import text
from meshsteer.files.hints import Hints
from meshsteer.files.positions import MOST_NODES, read_positions
from meshsteer.radio.nodes import Node

EXPECTED = [Node(id="007", lat_deg=48.125, lon_deg=-2.5, alt_m=1250.5), Node(id="Zoë", lat_deg=48, lon_deg=2)]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("positions")

    def read(content, name="nodes.csv", **hints):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_positions(folder / name, Hints(**hints))

    return read


@pytest.mark.parametrize(
    "content",
    [
        "id,lat,lon,alt\n007,48.125,-2.5,1250.5\nZoë,48,2,\n",
        "\ufeffID,Latitude,Longitude,Altitude (m)\r\n007,48.125,-2.5,1250.5\r\nZoë,48,2",
        "id,lat,lon,alt\r007,48.125,-2.5,1250.5\rZoë,48,2,N/A\r",
        "Node;Lat;Lng;Height\n007;48,125;-2,5;1.250,5\nZoë;48;2;\n",
        'id,lat,lon,alt\n007,"48,125","-2,5","1 250,5"\nZoë,48,2,\n',
        'name, lat_deg, lon_deg, z\n007, 48.125°, \u22122.5, "1,250.5"\n Zoë , +48, 2e0,\n',
        "lon\tid\talt\tlat\n-2.5\t007\t1250.5\t48.125\n2\tZoë\t\t48\n",
        'sep=,\nA "site,,\n\nid,lat,lon,alt,\n,,,\n007,48.125,-2.5,1250.5,\n# x\nid,lat,lon,alt,\nZoë,48,2,,\n\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    positions, ignored = read(content)
    assert (positions.nodes, ignored) == (EXPECTED, [])


def test_json_is_a_list_of_nodes_or_a_request(read):
    nodes = [node.model_dump(exclude_none=True) for node in EXPECTED]
    assert read(json.dumps(nodes), "nodes.JSON")[0].nodes == EXPECTED
    request, _ = read(json.dumps({"nodes": nodes, "radio": {"max_range_m": 5}}), "nodes.json")
    assert (request.nodes, request.radio.max_range_m) == (EXPECTED, 5)


@pytest.mark.parametrize(("cell", "as_point", "as_comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)])
def test_a_doubtful_decimal_mark_needs_an_option_or_evidence(read, cell, as_point, as_comma):
    content = f"id;x;y\na;{cell};0\n"
    with pytest.raises(ValueError, match=f"line 2: x_m: '{cell}' could have decimals or thousands; pass --decimal"):
        read(content)
    assert [read(content, mark=mark)[0].nodes[0].x_m for mark in ("point", "comma")] == [as_point, as_comma]
    assert [read(f"{content}b;0;{other}")[0].nodes[0].x_m for other in ("0.5", "0,5")] == [as_point, as_comma]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("id,x,y\n", "no nodes"),
        ("x,y\n1,2\n", "no column names the nodes: pass --column id=NAME"),
        ("id,name,x,y\n1,a,1,2\n", "'id' and 'name' could both be id; choose one, as with --column id=name"),
        ("id,x,y\na,1,5,2,5\n", "line 2: more cells than the header"),
        ("Title\nid,x,y\n\na,nan,2\n", "line 4: has y_m but no value for x_m"),
        ("id,x,y\na,inf,2\n", "line 2: x_m: 'inf' is not a number"),
        ("id,x,y\na,1e999,2\n", "line 2: x_m: Input should be a finite number"),
        ("id;x;y\na;1.5;2,5\n", "line 2: y_m: '2,5' is not a number with a decimal point"),
        ("id,lat,lon\na,91,2\n", "line 2: lat_deg: Input should be less than or equal to 90"),
        ("id,x,y\n,m,m\na,1,2\n", "line 2: x_m: 'm' is not a number"),
        ("id,x,y\na,1,2\nTotal,1,2\n", "line 3: looks like a row of totals"),
        ("id,x,y\n\x1b[31ma,1,2\n", "line 2: id: holds a tab, a line break or another control character"),
        ("id,x,y\na,1,2\na,300,4\n", "'a' is listed twice"),
        ("time,id,x,y\n0,a,1,2\n1,a,3,4\n", "meshsteer replay"),
        ("id,x,y,lat,lon\na,1,2,3,4\n", "line 2: has both x, y and lat, lon; choose a pair"),
        ("id,x,y,lat,lon\na,1,2,,\nb,,,1,2\n", "mixed coordinate kinds"),
        pytest.param("id,x,y\n" + "a" * 200_000, "line 2: field larger than field limit", id="long cell"),
        pytest.param("id,x,y\n" + "a,1,2\n" * (MOST_NODES + 1), "limit of 2048 nodes", id="many nodes"),
        ("id,x,y\na,1,2".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(ValueError, match=rf"nodes\.csv: .*{cause}"):
        read(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"id": "a", "x_m": NaN, "y_m": 0}]', r"nodes\[0\].x_m: Input should be a finite number"),
        ('[{"id": "a", "x_m": 0, "y_m": 0, "heading": 9}]', r"nodes\[0\].heading: unknown field"),
        ("[1,]", "not JSON: trailing comma at line 1"),
        pytest.param("[" * 100_000, "not JSON: recursion limit", id="deep"),
    ],
)
def test_bad_json_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, "nodes.json")


def test_a_file_past_the_size_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(text, "MOST_BYTES", 10)
    with pytest.raises(ValueError, match="larger than the limit"):
        read("id,x,y\na,1,2\n")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(x_m=st.floats(-1e7, 1e7), grouping=st.sampled_from(["", ","]), european=st.booleans())
def test_any_coordinate_survives_either_notation(read, x_m, grouping, european):
    cell = f"{x_m:{grouping}.4f}".translate(str.maketrans(".,", ",.") if european else {})
    assert read(f"id;x;y\na;{cell};0\n")[0].nodes[0].x_m == round(x_m, 4)

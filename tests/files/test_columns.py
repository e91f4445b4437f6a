"""A column that would change the answer is read rightly, or named with the way to go on."""

import re
import shlex

import pytest

from meshsteer.files.hints import Hints
from meshsteer.files.positions import read_positions


@pytest.fixture
def read(tmp_path):
    def read(content, **hints):
        (tmp_path / "nodes.csv").write_text(content, encoding="utf-8")
        positions, ignored = read_positions(tmp_path / "nodes.csv", Hints(**hints))
        return [node.model_dump(exclude_none=True) for node in positions.nodes], ignored

    return read


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("altitude (meters)", "alt_m", 2),
        ("Height [metres]", "alt_m", 2),
        ("Altitude (ft)", "alt_m", 0.6096),
        ("alt (')", "alt_m", 0.6096),
        ("z_km", "alt_m", 2000),
        ("heading (degrees)", "heading_deg", 2),
        ("Heading°", "heading_deg", 2),
        ("rollRad", "roll_deg", 114.59156),
        ("accuracy_m", "accuracy_m", 2),
        ("Heading accuracy (deg)", "heading_accuracy_deg", 2),
    ],
)
def test_a_unit_in_a_name_is_converted(read, name, field, value):
    expected = {"id": "a", "lat_deg": 48, "lon_deg": 3, field: pytest.approx(value)}
    assert read(f"id,lat,lon,{name}\na,48,3,2\n") == ([expected], [])


@pytest.mark.parametrize(
    ("name", "field"),
    [
        *((name, "alt_m") for name in ("alt (yd)", "GPSAltitude", "alt_msl_m", "ele", "altitide", "pos.z")),
        *((name, "heading_deg") for name in ("heading (mils)", "heading (°M)", "course", "COG", "Yaw", "heding")),
        ("pitch (%)", "pitch_deg"),
        ("roll angle", "roll_deg"),
    ],
)
def test_a_height_or_angle_under_another_name_is_refused_with_flags_that_work(read, name, field):
    content = f"id,lat,lon,{name}\na,48,3,\nb,48,3,45\n"
    with pytest.raises(ValueError, match=f"line 3: column '{re.escape(name)}', which has '45', is not read") as refusal:
        read(content)
    column, ignored = re.search(r"--column (.*)\. To go on .* --ignore-column (.*)", str(refusal.value)).groups()
    assert read(content, columns=shlex.split(column))[0][1][field] == 45
    assert field not in read(content, ignored=shlex.split(ignored))[0][1]


def test_a_named_column_keeps_its_unit_unless_the_flag_gives_one(read):
    content = "id,x,y,GPS alt (ft),Mast\na,0,0,100,10\n"
    flags = "alt=GPS alt (ft)", "alt_ft=mast", "alt=Mast"
    assert [read(content, columns=[flag])[0][0]["z_m"] for flag in flags] == pytest.approx([30.48, 3.048, 10])


@pytest.mark.parametrize(
    ("names", "cells", "ignored"),
    [
        ("alt,alt (ft),antenna height", "100,328,3", ["alt (ft)", "antenna height"]),
        ("heading,COG", "10,12", ["COG"]),
        ("weight,reading,alt_name,direction_id", "5,6,Mill,1", ["weight", "reading", "alt_name", "direction_id"]),
        ("course,altitude accuracy,accuracy", ",3,0", ["course", "altitude accuracy", "accuracy"]),
        ("N/S,E/W", "N,E", ["N/S", "E/W"]),
        ("region,size,unit", "South,S,3rd", ["region", "size", "unit"]),
        ("x (ft),y (ft)", "5,6", ["x (ft)", "y (ft)"]),
    ],
)
def test_a_column_that_cannot_change_the_answer_is_only_listed(read, names, cells, ignored):
    (node,), listed = read(f"id,lat,lon,{names}\na,48,3,{cells}\n")
    assert (node["lat_deg"], node.get("alt_m", 100), node.get("heading_deg", 10), listed) == (48, 100, 10, ignored)


def test_a_hemisphere_may_repeat_a_sign(read):
    assert read("id,lat,N/S,lon,E/W\na,-33.9,S,-18,W")[0] == [{"id": "a", "lat_deg": -33.9, "lon_deg": -18}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,latitude,N/S,longitude,E/W\na,33.9,S,18.4,E", "column 'N/S', which has 'S', is part of a position"),
        ("id,lat,lon,LatRef,LonRef\na,33.9,18.4,North,West", "column 'LonRef', which has 'West', is part of"),
        ("id,hemisphere,lat,lon\na,NW,33.9,18.4", "column 'hemisphere'"),
        ("id,lat,,lon\na,33.9,s,18.4", "column '', which has 's'"),
        ("id,lat_deg,lat_min,lon_deg,lon_min\na,33,54,18,24", "column 'lat_min', which has '54', is part of"),
        ("id,lat,lon,alt,alt_unit\na,33,18,300,ft", "column 'alt_unit', which has 'ft', gives a unit"),
        ("id,lat,lon\na,33.900S,18.4", "'33.900S' has a hemisphere letter, or minutes"),
        ("id,lat,lon\na,48°00'18.0\"N,2", "has a hemisphere letter, or minutes"),
        ("id,lat,lon\na,48 00.3,2", "has a hemisphere letter, or minutes"),
        ("id,lat,lon\na,48,W 2.5", "has a hemisphere letter, or minutes"),
        ("id,lat (°S),lon (°W)\na,33,18", r"if column 'lon \(°W\)' holds decimal degrees east, pass --column lon="),
        ("id,x (mi),y (mi)\na,1,2", r"if column 'x \(mi\)' holds metres east, pass --column x="),
    ],
)
def test_a_position_that_is_not_plain_is_refused_for_the_true_reason(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "rows",
    [
        "a,-30,0.5\nb,-29.55,0.5",
        "a,10,50\nb,11,50",
        "a,0,0\nb,0.45,0",
        "a,0,0\nb,151.2093,-33.8688",
        "a,35.6762,139.65\nb,1,103",
    ],
)
def test_x_and_y_that_could_be_degrees_need_a_flag_or_a_unit(read, rows):
    with pytest.raises(ValueError, match="pass --column lon=X --column lat=Y for degrees, or --column x=X for metres"):
        read(f"id,X,Y\n{rows}")
    assert read(f"id,X,Y\n{rows}", columns=["x=X"]) == read(f"id,X (m),Y (m)\n{rows}")


def test_x_y_and_z_may_be_named_as_degrees(read):
    nodes, _ = read("id,X,Y,Z\na,-30,0.5,10", columns=["lon=X", "lat=Y"])
    assert nodes == [{"id": "a", "lat_deg": 0.5, "lon_deg": -30, "alt_m": 10}]


@pytest.mark.parametrize("rows", ["a,0,0\nb,3,4", "a,12.5,30.25\nb,80.5000,3", "a,1.23456,2\nb,500,2"])
def test_a_small_site_in_metres_is_read(read, rows):
    assert len(read(f"id,x,y\n{rows}")[0]) == 2


@pytest.mark.parametrize(("ids", "other"), [("12", "deviceId"), ("pq", "MMSI"), ("12", "collar_id")])
def test_an_id_that_numbers_the_rows_of_a_trace_is_refused(read, ids, other):
    content = f"id,{other},lat,lon,fixTime\n{ids[0]},7,48,2,10\n{ids[1]},7,48.001,2,20\n"
    with pytest.raises(ValueError, match=f"could number the rows.* pass --column id={other}, or --column id=id"):
        read(content)
    with pytest.raises(ValueError, match="a trace is for `meshsteer replay`"):
        read(content, columns=[f"id={other}"])
    assert len(read(content, columns=["id=id"])[0]) == 2


@pytest.mark.parametrize(
    "content", ["id,site_id,x,y,time\na,7,0,0,10\nb,7,500,0,20", "id,vehicle_id,x,y\n1,7,0,0\n2,7,500,0"]
)
def test_nodes_may_share_a_site_or_a_vehicle(read, content):
    assert len(read(content)[0]) == 2


def test_a_number_stands_for_unknown_in_its_own_column_only(read):
    nodes, _ = read("id,x,y,alt,heading\na,511,-9999,-9999,511\n", unknown=["heading=511", "alt=-9999"])
    assert nodes == [{"id": "a", "x_m": 511, "y_m": -9999}]


@pytest.mark.parametrize(
    ("hints", "cause"),
    [
        ({"columns": ["MMSI"]}, "--column MMSI: should be a field"),
        ({"columns": ["speed=x"]}, "--column speed=x: should be a field"),
        ({"columns": ["id=MMSI"]}, "--column: no column is called 'mmsi'; there are id, x, y"),
        ({"ignored": ["z"]}, "--ignore-column: no column is called 'z'"),
        ({"unknown": ["heading=none"]}, "--unknown heading=none: 'none' is not a number"),
    ],
)
def test_a_mistaken_flag_is_named(read, hints, cause):
    with pytest.raises(ValueError, match=cause):
        read("id,x,y\na,0,0\n", **hints)

import pytest

from meshsteer.exports.geojson import to_geojson
from meshsteer.radio.nodes import Node
from tests.quick_plans import greedy_plan, local


def features(a, b):
    nodes = [Node(id=name, lat_deg=lat, lon_deg=lon, alt_m=alt) for name, (lat, lon, alt) in (("a", a), ("b", b))]
    return to_geojson(nodes, greedy_plan(nodes))["features"]


def test_positions_are_longitude_first():
    a, b, link = features((60, 10, None), (60.01, 10.02, 0))
    assert a["geometry"] == {"type": "Point", "coordinates": [10, 60, 0]}
    assert link["geometry"] == {"type": "LineString", "coordinates": [[10, 60, 0], [10.02, 60.01, 0]]}
    assert {a["properties"]["slot"], b["properties"]["slot"]} == {0, 1}
    assert (link["properties"]["a_azimuth_deg"], link["properties"]["bridge"]) == (
        pytest.approx(45.035, abs=1e-3),
        True,
    )


def test_a_node_with_no_height_is_drawn_where_the_plan_took_it_to_be():
    assert features((60, 10, None), (60.001, 10, 1500))[0]["geometry"]["coordinates"] == [10, 60, 1500]


@pytest.mark.parametrize("side", [1, -1])
def test_a_link_is_cut_at_the_antimeridian(side):
    geometry = features((0, side * 179.997, 0), (0.004, side * -179.999, 40))[-1]["geometry"]
    (_, leaves), (enters, _) = geometry["coordinates"]
    assert geometry["type"] == "MultiLineString"
    assert leaves + enters == pytest.approx([side * 180, 0.003, 30, side * -180, 0.003, 30])


def test_local_positions_are_refused():
    nodes = local(a=(0, 0))
    with pytest.raises(ValueError, match="needs WGS84"):
        to_geojson(nodes, greedy_plan(nodes))

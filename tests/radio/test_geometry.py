import numpy as np
import pymap3d
import pytest

from meshsteer.radio.nodes import Antenna, Node
from meshsteer.radio.settings import Radio
from tests.planned import links_of, plan


def only_link(first, second, **rest):
    (link,) = plan([Node(id="a", **first), Node(id="b", **second)], **rest).links
    return link


def test_degrees_are_not_a_flat_grid():
    link = only_link({"lat_deg": 60, "lon_deg": 10}, {"lat_deg": 60.01, "lon_deg": 10.02})
    assert link.distance_m == pytest.approx(1576.8, abs=0.05)
    assert (link.a.azimuth_deg, link.b.azimuth_deg) == pytest.approx((45.035, 225.053), abs=1e-3)


def test_a_bearing_is_not_a_mathematical_angle():
    end = only_link({"x_m": 0, "y_m": 0, "heading_deg": 90}, {"x_m": 0, "y_m": 1000}).a
    assert (end.azimuth_deg, end.body_azimuth_deg, end.antenna, end.off_boresight_deg) == (0, 270, 3, 0)
    assert end.tx_rate_mbps == pytest.approx(26.79, abs=0.005)


@pytest.mark.parametrize(
    ("attitude", "peer", "elevation_deg"),
    [
        ({"roll_deg": 30}, (1000, 0), 30),
        ({"roll_deg": 30}, (-1000, 0), -30),
        ({"pitch_deg": 20}, (0, 1000), -20),
        ({"pitch_deg": 20, "heading_deg": 90}, (-1000, 0), 20),
    ],
)
def test_pitch_and_roll_have_the_right_signs(attitude, peer, elevation_deg):
    end = only_link({"x_m": 0, "y_m": 0, **attitude}, {"x_m": peer[0], "y_m": peer[1]}).a
    assert (end.elevation_deg, end.body_elevation_deg) == pytest.approx((0, elevation_deg))


def test_sectors_turn_over_with_the_body():
    assert only_link({"x_m": 0, "y_m": 0, "roll_deg": 180}, {"x_m": 500, "y_m": 0}).a.antenna == 3


def test_short_links_turn_their_power_down():
    end = only_link({"x_m": 0, "y_m": 0}, {"x_m": 20, "y_m": 0}).a
    assert (end.power_backoff_db, end.tx_sinr_db) == pytest.approx((25, 25))


@pytest.mark.parametrize("centre", [(0, 0), (0, 180), (90, 0), (-89.995, 45), (60, -179.999), (-33, 151)])
def test_the_whole_globe(centre):
    rng = np.random.default_rng(1)
    places = zip(*pymap3d.enu2geodetic(*rng.uniform(-1200, 1200, (3, 12)), *centre, 1500), strict=True)
    nodes = [
        Node(id=str(i), lat_deg=lat, lon_deg=lon, alt_m=alt, heading_deg=rng.uniform(0, 360))
        for i, (lat, lon, alt) in enumerate(places)
    ]
    assert len(plan(nodes).links) >= 11


def test_far_peers_dip_below_the_horizon():
    link = only_link({"lat_deg": 0, "lon_deg": 0}, {"lat_deg": 0, "lon_deg": 2}, radio=Radio(max_range_m=3e5))
    assert (link.a.elevation_deg, link.b.elevation_deg) == pytest.approx((-1, -1))


def test_a_peer_on_a_sectors_edge_is_served():
    for heading_deg in np.arange(-360, 361, 45.0):
        assert abs(
            only_link({"x_m": 0, "y_m": 0, "heading_deg": heading_deg}, {"x_m": 7, "y_m": 7}).a.off_boresight_deg
        ) in (0, 45)


def test_a_node_with_a_blind_side_is_reached_round_it():
    forward = [Antenna(mount_deg=0, scan_limit_deg=60)]
    nodes = [
        Node(id="a", x_m=0, y_m=0, antennas=forward),
        Node(id="b", x_m=0, y_m=-100),
        Node(id="c", x_m=500, y_m=900),
    ]
    assert links_of(plan(nodes)) == {("a", "c"), ("b", "c")}
    (split,) = plan(nodes[:2]).splits
    assert (split.parts, split.causes) == ([["a"], ["b"]], ["antennas"])

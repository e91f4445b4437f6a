import math
from datetime import UTC, datetime

import pymap3d
import pytest

from meshsteer.radio.nodes import Antenna, Node, Velocity
from meshsteer.steering import Timing, Told, build_schedule
from tests.quick_plans import RADIO, greedy_plan, local

EASTWARD = Velocity(east_mps=100, north_mps=0)


def first_beam(nodes, lead_s=1, previous=None, planned_for=None, **extra):
    now, timing = datetime(2026, 5, 17, tzinfo=UTC), Timing(lead_s=lead_s)
    schedule = build_schedule(
        previous, greedy_plan(planned_for or nodes), nodes, radio=RADIO, gateways=["a"], now=now, timing=timing, **extra
    )
    return schedule.stages[0].beams[0]


@pytest.mark.parametrize(("lead_s", "age_s", "east_m"), [(0, 0, 0), (1, 0, 100), (1, 2, 300), (1, 500, 1000)])
def test_a_beam_leads_a_moving_peer_for_at_most_ten_seconds(lead_s, age_s, east_m):
    nodes = [Node(id="a", x_m=0, y_m=0), Node(id="b", x_m=0, y_m=1500, velocity=EASTWARD)]
    beam = first_beam(nodes, lead_s, fix_ages_s={"b": age_s})
    assert beam.azimuth_deg == beam.off_boresight_deg == round(math.degrees(math.atan2(east_m, 1500)), 4)


def test_a_fixed_node_is_not_predicted():
    nodes = [Node(id="a", x_m=0, y_m=0), Node(id="b", x_m=0, y_m=1500, velocity=EASTWARD, fixed=True)]
    assert first_beam(nodes).azimuth_deg == 0


def test_beams_are_aimed_from_the_estimates_though_nothing_moves():
    beam = first_beam(local(a=(0, 0), b=(0, 100)), planned_for=local(a=(0, 0), b=(9, 100)))
    assert (beam.azimuth_deg, beam.body_azimuth_deg, beam.off_boresight_deg) == (0, 0, 0)


def test_past_the_scan_limit_only_the_steering_stops():
    nodes = [Node(id="a", x_m=0, y_m=0), Node(id="b", x_m=990, y_m=1000, velocity=EASTWARD)]
    beam = first_beam(nodes)
    assert (beam.azimuth_deg, beam.off_boresight_deg) == (round(math.degrees(math.atan2(1090, 1000)), 4), 45)


@pytest.mark.parametrize(("lat", "lon"), [(60, 10), (-33, 179.999), (89.9, -70)])
def test_prediction_holds_over_the_whole_globe(lat, lon):
    peer = dict(zip(("lat_deg", "lon_deg", "alt_m"), pymap3d.aer2geodetic(10, 5, 1200, lat, lon, 0), strict=True))
    nodes = [Node(id="a", lat_deg=lat, lon_deg=lon), Node(id="b", velocity=EASTWARD, **peer)]
    azimuth, elevation, _ = pymap3d.geodetic2aer(*pymap3d.enu2geodetic(100, 0, 0, *peer.values()), lat, lon, 0)
    beam = first_beam(nodes)
    assert (beam.azimuth_deg, beam.elevation_deg) == pytest.approx((azimuth, elevation), abs=1e-4)


def test_right_wing_down_raises_a_predicted_beam_to_starboard():
    nodes = [Node(id="a", x_m=0, y_m=0, roll_deg=30), Node(id="b", x_m=1000, y_m=0, velocity=EASTWARD)]
    beam = first_beam(nodes)
    assert (beam.antenna, beam.elevation_deg, beam.body_elevation_deg) == pytest.approx((1, 0, 30))


def test_a_node_may_lose_the_antenna_that_held_a_released_link():
    before = local(a=(0, 0), b=(-1000, 0), c=(0, 1900))
    after = [Node(id="a", x_m=0, y_m=0, antennas=[Antenna(mount_deg=0)]), *before[1:]]
    beam = first_beam(after, previous=Told(greedy_plan(before)))
    assert (beam.action, beam.peer) == ("reaim", "c")

import numpy as np
import pytest

from meshsteer.radio.frames import cartesian_m, level_axes
from meshsteer.simulation.fleets import Convoy, Swarm
from tests.quick_plans import greedy_plan

pytestmark = pytest.mark.parametrize("kind", [Swarm, Convoy])


@pytest.mark.parametrize("count", [1, 16, 60])
def test_a_fleet_stays_in_one_island(kind, count):
    fleet = kind(count, 2000)
    for _ in range(8):
        fleet.advance(150)
        assert [len(island) for island in greedy_plan(fleet.nodes()).islands] == [count]


def test_reported_velocity_and_heading_are_those_of_the_motion(kind):
    fleet = kind(8, 2000)
    fleet.advance(40)
    before = fleet.nodes()
    fleet.advance(0.01)
    moved_mps = np.einsum("nij,nj->ni", level_axes(before), cartesian_m(fleet.nodes()) - cartesian_m(before)) / 0.01
    for node, (east, north, _) in zip(before, moved_mps, strict=True):
        assert (node.velocity.east_mps, node.velocity.north_mps) == pytest.approx((east, north), abs=0.1)
        assert np.cos(np.radians(node.heading_deg) - np.arctan2(east, north)) > 0.999


def test_the_seed_decides_the_fleet(kind):
    assert kind(5, 2000, 1).nodes() == kind(5, 2000, 1).nodes() != kind(5, 2000, 2).nodes()

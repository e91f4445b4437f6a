"""Noise is not motion."""

import math

import numpy as np
import pytest

from tests.support.networks import SETTINGS, aim_deg, at, links, node, pair, positions, reasons


@pytest.fixture
def recording(api, network):
    api.put_network(network=network, **SETTINGS, clock="reports")
    return network


def test_a_parked_truck_that_wobbles_and_falls_silent_is_not_predicted(api, recording):
    for seconds, y_m in (0, 0), (0.2, 3):
        api.report(network=recording, nodes=[node("a", 0, time=at(seconds)), node("b", 500, y_m, time=at(seconds))])
    for seconds in range(1, 13):
        plan = api.report(network=recording, nodes=[node("a", 0, time=at(seconds))])
    assert "velocity" not in positions(plan)["b"]
    assert aim_deg(plan, "a", "b") == pytest.approx(90, abs=0.5)


@pytest.mark.parametrize("timed", [True, False], ids=["timed", "untimed"])
def test_a_motionless_fleet_changes_no_link_once_settled(api, network, timed):
    api.put_network(network=network, radio={"max_range_m": 2000}, clock="reports" if timed else "wall")
    rng = np.random.default_rng(int(timed))
    poses = rng.uniform(0, [2500, 2500, 360], (14, 3))
    poses[1:3, :2] = poses[0, :2] + [(6, 0), (3, 25)]
    plans = []
    for step in range(70):
        noisy = rng.normal(poses, [2.5, 2.5, 3]).tolist()
        more = {"time": at(step / 2)} if timed else {}
        fixes = [node(f"n{i}", x, y, heading_deg=heading % 360, **more) for i, (x, y, heading) in enumerate(noisy)]
        plans.append(api.report(network=network, nodes=fixes))
    assert len({frozenset(links(plan)) for plan in plans[30:]}) == 1
    assert not any(plan["churn"]["slot_flips"] or "velocity" in plan["positions"][0] for plan in plans[31:])
    assert positions(plans[-1])["n0"]["x_m"] == fixes[0]["x_m"]  # A plan's links still describe the last fixes.


def test_commands_average_the_noise_away(api, recording):
    rng, errors_deg = np.random.default_rng(0), []
    for step in range(50):
        a, b = rng.normal([(0, 0), (4 * step, 120)], 2.5).tolist()
        plan = api.report(network=recording, nodes=[node("a", *a, time=at(step / 5)), node("b", *b, time=at(step / 5))])
        stated_deg, true_deg = (
            plan["links"][0]["a"]["azimuth_deg"],
            np.degrees(np.arctan2([4 * step, 4 * step + 2], 120)),
        )
        errors_deg.append([math.remainder(each, 360) for each in [stated_deg, aim_deg(plan, "a", "b")] - true_deg])
    of_fixes_deg, of_commands_deg = np.sqrt(np.square(errors_deg[15:]).mean(0))
    assert of_commands_deg < 0.7 * of_fixes_deg


@pytest.mark.parametrize(("accuracy_m", "east_mps"), [(0.02, pytest.approx(1, 0.01)), (None, None)])
def test_a_stated_accuracy_says_which_motion_is_real(api, recording, accuracy_m, east_mps):
    api.report(network=recording, nodes=[node("a", 0, time=at(0), accuracy_m=accuracy_m)])
    place = positions(api.report(network=recording, nodes=[node("a", 1, time=at(1))]))["a"]
    assert (place.get("velocity", {}).get("east_mps"), place.get("accuracy_m")) == (east_mps, accuracy_m)


def test_a_fixed_node_is_never_predicted_or_lost(api, recording):
    drift = {"east_mps": 0, "north_mps": 30}
    api.report(network=recording, nodes=[node("mast", 500, -40, time=at(0), fixed=True)])
    api.report(network=recording, nodes=[node("a", 0, time=at(1)), node("mast", 500, time=at(1), velocity=drift)])
    for seconds in range(2, 600, 40):
        plan = api.report(network=recording, nodes=[node("a", 0, time=at(seconds))])
        assert (plan["stale"], plan["lost"], aim_deg(plan, "a", "mast")) == ([], [], pytest.approx(90))
    assert plan["time"] > "2020-01-01T00:05"


@pytest.mark.parametrize("zeros_deg", [(1e-6, 1e-6), (-4e-4, 0)])
def test_a_booting_receiver_near_zero_has_no_fix(api, network, zeros_deg):
    api.report(network=network, nodes=[{"id": name, "lat_deg": 48, "lon_deg": 2} for name in "ab"])
    for _ in range(4):
        booting = [{"id": name, "lat_deg": zeros_deg[0], "lon_deg": zeros_deg[1]} for name in "ac"]
        assert reasons(api.report(network=network, nodes=booting)) == {"a": "no_fix", "c": "no_fix"}


def test_a_change_that_can_wait_does_until_the_pending_stages_are_done(api, network):
    def report(seconds, *link_reports):
        fleet = [node("a", 0), node("b", 1000), node("c", 1000, 1000), node("d", 0, 1000)]
        return api.report(network=network, nodes=[each | {"time": at(seconds)} for each in fleet], links=link_reports)

    slow = {"timing": {"stage_s": 20}, "retry": {"first_after_s": 1}, "options": {"stability": 0}}
    api.put_network(network=network, **SETTINGS | slow, clock="reports")
    assert links(report(0)) == links(report(200)) == {"ab", "bc", "cd", "ad"}
    assert "ab" not in links(report(201, pair("ab", up=False)))
    waiting = report(203)
    assert ("ab" in links(waiting), "retry_at" in waiting["link_states"][0]) == (False, False)
    assert "ab" in links(report(400))

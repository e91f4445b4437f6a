import math

import numpy as np
import pytest

from meshsteer.planning.options import Options
from meshsteer.radio.nodes import Node, Velocity
from meshsteer.simulation.layouts import displaced
from tests.planned import FAST, layout, links_of, plan, slots_of


def changed(nodes, **update):
    return [node.model_copy(update={name: f(node) for name, f in update.items()}) for node in nodes]


def updates(amplitude, options, count=12):
    for seed in range(count):
        nodes = layout(seed)
        first = plan(nodes, options)
        yield first, plan(displaced(np.random.default_rng(seed), nodes, amplitude), options, after=(nodes, first))


@pytest.mark.parametrize("seed", range(6))
def test_nothing_changes_when_nothing_has_moved(seed):
    nodes = layout(seed, 24, "clusters")
    first = plan(nodes)
    again = plan(nodes, Options(effort="best", seed=9, stability=0), after=(nodes, first))
    assert (again.mode, again.links, again.nodes) == ("reaim", first.links, first.nodes)


def test_travelling_in_formation_only_reaims():
    nodes = layout(2)
    first = plan(nodes)
    turned = changed(
        nodes, x_m=lambda n: n.y_m + 9e4, y_m=lambda n: -n.x_m, heading_deg=lambda n: (n.heading_deg + 90) % 360
    )
    second = plan(turned, after=(nodes, first))
    assert (second.mode, links_of(second)) == ("reaim", links_of(first))
    assert second.links[0].a.azimuth_deg == pytest.approx((first.links[0].a.azimuth_deg + 90) % 360)


def test_turning_on_the_spot_counts_as_movement():
    nodes = layout(2, 40)
    second = plan(changed(nodes, heading_deg=lambda n: (n.heading_deg + 50) % 360), after=(nodes, plan(nodes)))
    assert second.mode == "standard"


@pytest.mark.parametrize(
    ("amplitude", "modes", "least_kept"), [(0.01, {"reaim", "minor"}, 0.95), (0.3, {"standard"}, 0.42)]
)
def test_moves_are_served_by_partial_diffusion(amplitude, modes, least_kept):
    pairs = list(updates(amplitude, Options(), 50))
    assert sum(after.mode in modes for _, after in pairs) >= 47
    assert {after.method for _, after in pairs} == {"diffusion"}
    assert np.mean([len(links_of(a) & links_of(b)) / len(b.links) for a, b in pairs]) > least_kept
    for before, after in pairs:
        assert after.churn.links_added == len(links_of(after) - links_of(before))
        assert after.churn.links_removed == len(links_of(before) - links_of(after))
        assert after.churn.slot_flips == len(slots_of(after).items() - slots_of(before).items()) <= 8


def test_stability_trades_capacity_for_kept_links():
    def outcome(stability):
        plans = [after for _, after in updates(0.1, Options(stability=stability))]
        return sum(p.churn.links_added for p in plans), sum(p.estimated_capacity_mbps for p in plans)

    (loose_added, loose_mbps), (firm_added, firm_mbps) = outcome(0), outcome(0.95)
    assert loose_added > 1.5 * firm_added
    assert loose_mbps > firm_mbps


@pytest.mark.parametrize("seed", range(4))
def test_a_join_or_departure_changes_only_its_neighbourhood(seed):
    nodes = layout(seed, 120)
    guest = min(nodes, key=lambda node: math.hypot(node.x_m - 3300, node.y_m - 3300))
    others = [node for node in nodes if node is not guest]
    nearest = {n.id for n in sorted(nodes, key=lambda n: math.hypot(n.x_m - guest.x_m, n.y_m - guest.y_m))[:40]}
    for before, now in ((others, nodes), (nodes, others)):
        first = plan(before)
        second = plan(now, after=(before, first))
        touched = {node for link in links_of(first) ^ links_of(second) for node in link}
        assert guest.id in touched <= nearest


def test_joining_two_groups_flips_only_the_smaller():
    far = [Node(id=f"far{i}", x_m=7000 + 1500 * i, y_m=0) for i in range(2)]
    main = [Node(id=f"main{i}", x_m=1500 * -i, y_m=0) for i in range(7)]
    first = plan(main + far)
    for gap_m in (5200, 10_200):  # each of the two in turn comes into range
        moved = changed(far, x_m=lambda n, gap_m=gap_m: n.x_m - gap_m if gap_m < 6000 else gap_m + 100 - n.x_m)
        second = plan(main + moved, after=(main + far, first))
        assert len(second.islands) == 1
        assert all(slots_of(second)[node.id] == slots_of(first)[node.id] for node in main)


def test_a_forced_plan_does_not_invert_the_slots():
    for seed in range(6):
        nodes = layout(seed)
        forced = plan(nodes, Options(effort="fast", seed=1), after=(nodes, plan(nodes)), force_full=True)
        assert forced.mode == "full"
        assert forced.churn.slot_flips <= 8


def test_noise_on_a_sectors_edge_does_not_hand_over_for_ever():
    def wobbling(bearing_deg):
        east, north = math.sin(math.radians(bearing_deg)), math.cos(math.radians(bearing_deg))
        return [
            Node(id="a", x_m=0, y_m=0),
            Node(id="b", x_m=500 * east, y_m=500 * north, heading_deg=45),
            Node(id="c", x_m=900, y_m=0, heading_deg=62),
        ]

    nodes, handovers = wobbling(20), []
    made = plan(nodes, Options())
    assert ("a", "b") in links_of(made)
    for step in range(10):
        now = wobbling(45 + (-1) ** step)
        nodes, made = now, plan(now, Options(), after=(nodes, made))
        handovers.append(made.churn.handovers + made.churn.links_added)
    assert not any(handovers[5:])


def test_a_link_is_replaced_before_it_flies_out_of_range():
    def fleet(x_m, velocity=None):
        return [
            Node(id="a", x_m=0, y_m=0),
            Node(id="b", x_m=x_m, y_m=0, heading_deg=-30, velocity=velocity),
            Node(id="c", x_m=900, y_m=1500, heading_deg=45),
        ]

    before = fleet(1000)
    first = plan(before, Options())
    assert ("a", "b") in links_of(first)
    leaving = fleet(1800, Velocity(east_mps=25, north_mps=0))
    assert ("a", "b") in links_of(plan(leaving, Options(), after=(before, first)))
    assert ("a", "b") not in links_of(plan(leaving, Options(), after=(before, first), horizon_s=10))


def test_a_previous_plan_of_other_nodes_is_no_obstacle():
    strangers = changed(layout(1), id=lambda node: "x" + node.id)
    assert plan(layout(2), FAST, after=(strangers, plan(strangers))).mode == "full"

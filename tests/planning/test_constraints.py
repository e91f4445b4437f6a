from collections import Counter

import numpy as np
import pytest

from benchmarks.flow import concurrent_flow_mbps
from meshsteer.planning.constraints import Ban, Constraints, NodeAntenna, NodeSlot, Pair
from meshsteer.planning.contradictions import check_constraints
from meshsteer.planning.options import Options
from meshsteer.planning.problem import Running, RunningLink
from meshsteer.radio.nodes import Antenna, Node
from meshsteer.simulation.layouts import displaced
from tests.planned import layout, links_of, plan, slots_of

ROW = [Node(id=name, x_m=1500 * i, y_m=0) for i, name in enumerate("abcd")]


def pairs(*names, kind=Pair):
    return [kind(a=a, b=b) for a, b in names]


def random_constraints(rng, nodes):
    ids = [node.id for node in nodes]
    while True:
        some = [rng.choice(ids, 2, replace=False).tolist() for _ in range(16)]
        constraints = Constraints(
            pinned=pairs(*some[: rng.integers(5)]),
            banned=pairs(*some[5 : rng.integers(5, 12)], kind=Ban),
            locked_slots=[NodeSlot(id=node, slot=int(rng.integers(2))) for node in rng.choice(ids, rng.integers(4))],
            disabled_antennas=[NodeAntenna(node=node, antenna=0) for node in rng.choice(ids, rng.integers(4))],
            drained=rng.choice(ids, rng.integers(3)).tolist(),
        )
        try:
            check_constraints(constraints, nodes)
        except ValueError:
            continue
        return constraints, pairs(*some[12 : rng.integers(12, 16)])


@pytest.mark.parametrize("seed", range(60))
def test_constraints_hold_as_they_and_the_nodes_change(seed):
    rng = np.random.default_rng(seed)
    nodes, after = layout(seed, rng.integers(5, 20), "uniform" if seed % 4 else "clusters"), None
    fitted = [Antenna(mount_deg=120 * k, scan_limit_deg=rng.choice([40, 60, 150])) for k in range(3)]
    nodes = [node.model_copy(update={"antennas": fitted}) if rng.random() < 0.25 else node for node in nodes]
    options = Options(method=("diffusion", "search", "greedy")[seed % 3], effort="fast")
    for _ in range(3):
        constraints, failed = random_constraints(rng, nodes)
        made = plan(nodes, options, after=after, constraints=constraints, failed=failed, settings_changed=True)
        links, ends = links_of(made), [end for link in made.links for end in (link.a, link.b)]
        assert not links & {pair.key for pair in (*constraints.banned, *failed)}
        assert {pin.key for pin in constraints.pinned} - links == {dropped.key for dropped in made.dropped}
        assert all(dropped.reason != "same_slot" for dropped in made.dropped)
        assert all(slots_of(made)[lock.id] == lock.slot for lock in constraints.locked_slots)
        assert not {(e.node, e.antenna) for e in ends} & {(d.node, d.antenna) for d in constraints.disabled_antennas}
        assert all(Counter(end.node for end in ends)[node] <= 1 for node in constraints.drained)
        assert all(split.causes for split in made.splits)
        again = plan(nodes, options, after=(nodes, made), constraints=constraints, failed=failed)
        assert (links_of(again), again.nodes) == (links, made.nodes)
        after, nodes = (nodes, made), displaced(rng, nodes, rng.choice([0, 0.02, 0.2]))


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ({"constraints": Constraints(banned=pairs("cb", kind=Ban))}, "banned"),
        ({"failed": pairs("bc")}, "failed"),
        ({"constraints": Constraints(disabled_antennas=[NodeAntenna(node="b", antenna=1)])}, "antennas"),
        ({"constraints": Constraints(locked_slots=[NodeSlot(id="a", slot=0), NodeSlot(id="d", slot=0)])}, "slots"),
        ({"constraints": Constraints(drained=["b"])}, "drained"),
    ],
)
def test_a_split_is_named_with_its_cause(rest, cause):
    (split,) = plan(ROW, **rest).splits
    assert (len(split.parts), split.causes) == (2, [cause])


def test_a_pin_that_drifts_out_of_range_is_flagged_and_comes_back():
    constraints = Constraints(pinned=pairs("ca"))
    far = plan(ROW, constraints=constraints)
    assert [(d.key, d.asked_by, d.reason) for d in far.dropped] == [(("a", "c"), "pin", "out_of_range")]
    nearer = [node.model_copy(update={"x_m": node.x_m * 0.66}) for node in ROW]
    assert ("a", "c") in links_of(plan(nearer, constraints=constraints, after=(ROW, far)))


def test_a_frozen_network_only_reaims_and_drops_what_it_must():
    first = plan(ROW)
    stretched = [*ROW[:3], Node(id="d", x_m=1500, y_m=1900)]
    made = plan(stretched, constraints=Constraints(frozen=True), after=(ROW, first))
    assert (links_of(made), made.nodes) == (links_of(first) - {("c", "d")}, first.nodes)
    assert [(d.key, d.asked_by, d.reason) for d in made.dropped] == [(("c", "d"), "freeze", "out_of_range")]
    assert made.splits[0].causes == ["frozen"]


def test_an_adopted_network_stays_as_it_is():
    nodes = layout(5)
    theirs = plan(nodes, Options(method="greedy"))
    links = [RunningLink(a=b, b=a) for a, b in links_of(theirs)]
    adopted = plan(nodes, adopt=Running(nodes=theirs.nodes, links=links))
    later = plan(nodes, after=(nodes, adopted))
    for made in (adopted, later):
        assert (made.links, made.nodes, made.method, made.mode) == (theirs.links, theirs.nodes, "adopted", "reaim")


def test_adoption_drops_and_flags_what_breaks_a_rule():
    slots = [NodeSlot(id=node.id, slot=i % 2) for i, node in enumerate(ROW)]
    made = plan(ROW, adopt=Running(nodes=slots, links=pairs("ab", "bc", "ad", kind=RunningLink)))
    assert links_of(made) == {("a", "b"), ("b", "c"), ("c", "d")}
    assert [(d.key, d.asked_by, d.reason) for d in made.dropped] == [(("a", "d"), "adoption", "out_of_range")]


def test_planning_for_a_gateway_delivers_more_to_it():
    delivered = Counter()
    demand = np.zeros((16, 16))
    demand[0, 1:] = demand[1:, 0] = 1
    for seed in range(8):
        for traffic in ("all_pairs", "gateways"):
            made = plan(layout(seed), Options(), constraints=Constraints(gateways=["n0000"], traffic=traffic))
            ends = np.array([[int(node[1:]) for node in link.key] for link in made.links])
            rates = np.array([(link.a.tx_rate_mbps, link.b.tx_rate_mbps) for link in made.links])
            delivered[traffic] += concurrent_flow_mbps(16, ends, rates, demand)
    assert delivered["gateways"] > 1.15 * delivered["all_pairs"]


@pytest.mark.parametrize(
    ("constraints", "words"),
    [
        ({"pinned": pairs("xa", "ab", "bc", "ca")}, "'a'-'[bc]'-'[bc]'-'a' form an odd ring"),
        ({"pinned": pairs("ab"), "banned": pairs("ba", kind=Ban)}, "'a'-'b' is both pinned and banned"),
        ({"pinned": pairs("aa")}, "cannot link to itself"),
        ({"pinned": pairs("ab", "bc"), "drained": ["b"]}, "'b' is drained"),
        ({"pinned": pairs("ab"), "locked_slots": [NodeSlot(id=n, slot=1) for n in "ab"]}, "contradict the slots"),
        ({"locked_slots": [NodeSlot(id="a", slot=slot) for slot in (0, 1)]}, "locked to both"),
        ({"disabled_antennas": [NodeAntenna(node="a", antenna=4)]}, "no antenna 4"),
        ({"pinned": pairs("ab"), "disabled_antennas": [NodeAntenna(node="a", antenna=k) for k in range(4)]}, "all its"),
        ({"traffic": "gateways"}, "no node is marked"),
    ],
)
def test_a_contradiction_is_named(constraints, words):
    with pytest.raises(ValueError, match=words):
        check_constraints(Constraints(**constraints), ROW)

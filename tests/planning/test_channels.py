import numpy as np
import pytest

from meshsteer.planning.constraints import Constraints, NodeSlot
from meshsteer.planning.options import Options
from meshsteer.planning.problem import Running, RunningLink
from meshsteer.radio.nodes import Node
from meshsteer.radio.settings import Radio
from meshsteer.simulation.layouts import displaced
from tests.planned import channels_of, layout, links_of, plan, running_of

ONE, TWO, THREE = (Radio(max_range_m=2000, channels=count) for count in (1, 2, 3))


def test_each_channel_raises_capacity():
    one, two, three = (
        sum(plan(layout(seed, 32), Options(), radio).estimated_capacity_mbps for seed in range(6))
        for radio in (ONE, TWO, THREE)
    )
    assert three > 1.1 * two > 1.1 * 1.2 * one


@pytest.mark.parametrize("method", ["diffusion", "search", "greedy"])
def test_a_fresh_plan_keeps_off_disabled_channels(method):
    made = plan(layout(0), Options(method=method, effort="fast"), THREE, constraints=Constraints(disabled_channels=[0]))
    assert set(channels_of(made).values()) == ({1} if method == "greedy" else {1, 2})


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize(("radio", "disabled", "left"), [(THREE, [0], {1, 2}), (TWO, [], {0, 1}), (ONE, [], {0})])
@pytest.mark.parametrize("seed", range(3))
def test_links_leave_a_channel_that_is_disabled_or_gone(seed, radio, disabled, left, frozen):
    nodes, constraints = layout(seed, 24), Constraints(disabled_channels=disabled, frozen=frozen)
    first = plan(nodes, radio=THREE)
    second = plan(nodes, radio=radio, after=(nodes, first), constraints=constraints, settings_changed=True)
    before, now = channels_of(first), channels_of(second)
    assert (set(before.values()), set(now.values())) == ({0, 1, 2}, left)
    retuned = {link for link in before.keys() & now.keys() if before[link] != now[link]}
    assert second.churn.retunes == len(retuned)
    if frozen:
        assert (now.keys(), second.nodes) == (before.keys(), first.nodes)
        assert retuned == {link for link in before if before[link] not in left}
    else:
        assert second.estimated_capacity_mbps > 0


@pytest.mark.parametrize("frozen", [False, True])
def test_adopted_channels_and_powers_are_kept(frozen):
    nodes, constraints = layout(5, 24), Constraints(frozen=frozen)
    theirs = plan(nodes, radio=THREE)
    adopted = plan(nodes, radio=THREE, adopt=running_of(theirs), constraints=constraints)
    later = plan(nodes, radio=THREE, after=(nodes, adopted), constraints=constraints)
    assert theirs.links == adopted.links == later.links


@pytest.mark.parametrize("frozen", [False, True])
def test_a_handover_onto_a_busy_antenna_leaves_it_on_one_channel(frozen):
    def fleet(heading_deg):
        hub = Node(id="a", x_m=0, y_m=0, heading_deg=heading_deg)
        return [hub, Node(id="b", x_m=-1100, y_m=1500), Node(id="c", x_m=1100, y_m=1500)]

    slots = [NodeSlot(id=name, slot=int(name == "a")) for name in "abc"]
    links = [RunningLink(a="a", b="b", channel=1), RunningLink(a="a", b="c", channel=2)]
    first = plan(fleet(30), radio=THREE, adopt=Running(nodes=slots, links=links))
    assert list(channels_of(first).values()) == [1, 2]
    second = plan(fleet(0), radio=THREE, after=(fleet(30), first), constraints=Constraints(frozen=frozen))
    assert (links_of(second), len(second.risks.shared_antennas)) == (links_of(first), 1)
    assert set(channels_of(second).values()) in ({1}, {2})
    assert (second.churn.handovers, second.churn.retunes) == (1, 1)


def test_a_small_move_retunes_few_links():
    retunes = links = 0
    for seed in range(30):
        nodes = layout(seed)
        first, moved = plan(nodes, Options(), THREE), displaced(np.random.default_rng(seed), nodes, 0.01)
        second = plan(moved, Options(), THREE, after=(nodes, first))
        retunes, links = retunes + second.churn.retunes, links + len(links_of(first) & links_of(second))
    assert retunes < 0.02 * links


def test_disabling_a_channel_that_the_radio_lacks_is_flagged():
    made = plan(layout(0), radio=TWO, constraints=Constraints(disabled_channels=[0, 2]))
    assert [(entry.constraint, entry.reason) for entry in made.unmet] == [("disabled_channels", "no_such_channel")]

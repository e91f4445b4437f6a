"""A long link's full power swamps a tight group's short links, so that few topologies work at all."""

import numpy as np
import pytest

from meshsteer.graphs import parts
from meshsteer.planning.constraints import Ban, Constraints, NodeSlot, Pair
from meshsteer.planning.options import Options
from meshsteer.simulation.layouts import nodes_at
from meshsteer.solver.edits import NOW
from meshsteer.solver.greedy import plan_greedily
from tests.planned import FIXED_POWERS, RADIO, instance_of, links_of, plan, slots_of
from tests.quick_plans import local
from tests.solver.tight_groups import can_be_connected, tight_groups
from tests.solver.walks import walk_from

FOUR = local(a=(24, 10), b=(1806, 29), c=(17, 4), d=(1827, 12))
FIVE = local(a=(19, 20), b=(1828, 30), c=(19, 5), d=(1816, 1), e=(22, 30))


@pytest.fixture(params=[RADIO, FIXED_POWERS], ids=["trimmed", "fixed"])
def radio(request):
    return request.param


@pytest.mark.parametrize("effort", ["fast", "balanced", "best"])
@pytest.mark.parametrize("method", ["diffusion", "search"])
def test_a_cure_that_needs_a_shared_antenna_is_found(method, effort, radio):
    options = Options(method=method, effort=effort)
    # Trimming gives up a per cent of capacity here, for a third more sum rate.
    assert plan(FOUR, options, radio).estimated_capacity_mbps > (33.4 if radio.power_trim_db else 33.8)
    assert plan(FIVE, options, radio).estimated_capacity_mbps > 0


@pytest.mark.parametrize("seed", range(36))
def test_plans_and_updates_are_connected_wherever_that_is_possible(seed, radio):
    rng = np.random.default_rng(seed)
    options = Options(method=("diffusion", "search")[seed % 2], effort=("fast", "balanced")[seed // 2 % 2])
    (points_m, headings_deg), after = tight_groups(rng, 4 + seed % 9, 2 + seed // 18), None
    for _ in range(2):
        nodes = nodes_at(points_m, headings_deg)
        made = plan(nodes, options, radio, after=after)
        assert made.estimated_capacity_mbps > 0 or not can_be_connected(points_m, headings_deg)
        points_m, after = points_m + rng.normal(0, 8, points_m.shape), (nodes, made)


@pytest.mark.parametrize(("seed", "count"), [(3, 32), (6, 20), (7, 24)])
def test_larger_groups_are_connected(seed, count, radio):
    assert plan(nodes_at(*tight_groups(np.random.default_rng(seed), count, 2)), radio=radio).estimated_capacity_mbps > 0


@pytest.mark.parametrize("seed", range(12))
def test_a_cure_keeps_to_the_constraints(seed, radio):
    nodes = nodes_at(*tight_groups(np.random.default_rng(seed), 8, 2))
    ids = [node.id for node in nodes]
    pin, ban = Pair(a=ids[0], b=ids[2]), Ban(a=ids[1], b=ids[4])
    constraints = Constraints(pinned=[pin], banned=[ban], drained=[ids[3]], locked_slots=[NodeSlot(id=ids[5], slot=1)])
    made = plan(nodes, radio=radio, constraints=constraints)
    assert links_of(made) & {pin.key, ban.key} == {pin.key}
    assert (sum(ids[3] in link for link in links_of(made)), slots_of(made)[ids[5]], made.splits) == (1, 1, [])


def test_the_exhaustive_search_tells_both_ways():
    assert can_be_connected(np.array([(node.x_m, node.y_m) for node in FOUR]), np.zeros(4))
    assert not all(can_be_connected(*tight_groups(np.random.default_rng(seed), 4, 2)) for seed in range(0, 270, 9))


@pytest.mark.parametrize("seed", range(4))
def test_no_error_in_the_resistances_lets_the_search_split_a_network(seed, radio):
    instance = instance_of(nodes_at(*tight_groups(np.random.default_rng(seed), 8, 2)), radio)
    _, walk = walk_from(instance, plan_greedily(instance), seed=seed)
    for _ in range(20):
        walk.state.resistance.matrices[:] = 0  # as if no link mattered
        walk.anneal(50, 5.0, 5.0)
        for chosen in (walk.state.edit.chosen[NOW], walk.best().chosen):
            assert not parts(8, instance.candidates.ends[chosen]).any()

"""The planner's choice of powers, and the margin that it seeks with them."""

import networkx as nx
import numpy as np
import pytest

from meshsteer.planning.constraints import Constraints
from meshsteer.planning.options import Options
from meshsteer.radio.settings import Radio
from meshsteer.simulation.layouts import displaced
from meshsteer.solver.params import PowerParams
from tests.planned import FIXED_POWERS, RADIO, backoffs_of, layout, least_backoff_db, links_of, plan, running_of

DEADBAND_DB = PowerParams().deadband_db
FROZEN = Constraints(frozen=True)
HOLDS = pytest.mark.parametrize("constraints", [Constraints(), FROZEN], ids=["free", "frozen"])


def trims_db(made):
    ends = [(link, end) for link in made.links for end in (link.a, link.b)]
    return np.array([end.power_backoff_db - least_backoff_db(RADIO, link.distance_m) for link, end in ends])


def bridge_sinrs_db(made):
    working = {link.key: min(link.a.tx_sinr_db, link.b.tx_sinr_db) for link in made.links if link.a.tx_rate_mbps}
    return {key: working[key] for key in (tuple(sorted(pair)) for pair in nx.bridges(nx.Graph(list(working))))}


@pytest.mark.parametrize("trim_db", [0, 4])
def test_the_trim_is_used_up_to_its_limit(trim_db):
    trims = trims_db(plan(layout(0, 32), radio=Radio(max_range_m=2000, power_trim_db=trim_db)))
    assert (trims.min(), trims.max()) == pytest.approx((0, trim_db), abs=1e-3)


def test_choosing_powers_raises_capacity():
    trimmed, fixed = (
        sum(plan(layout(seed), Options(), radio).estimated_capacity_mbps for seed in range(12))
        for radio in (RADIO, FIXED_POWERS)
    )
    assert trimmed > 1.15 * fixed


@HOLDS
def test_no_power_changes_by_less_than_the_deadband(constraints):
    steady = changed = 0
    for seed in range(20):
        nodes = layout(seed)
        first = plan(nodes, Options())
        moved = displaced(np.random.default_rng(seed), nodes, 0.01)
        second = plan(moved, Options(), after=(nodes, first), constraints=constraints)
        before, trim_db = backoffs_of(first), dict(zip(backoffs_of(second), trims_db(second), strict=True))
        for end, backoff_db in backoffs_of(second).items():
            if end in before and 1e-3 < trim_db[end] < RADIO.power_trim_db - 1e-3:  # or else its limit moves it
                change_db = abs(backoff_db - before[end])
                assert not 0 < change_db < DEADBAND_DB - 1e-3, (seed, end)
                steady, changed = steady + (change_db == 0), changed + (change_db > 0)
    assert steady > changed > 0


@pytest.mark.parametrize("hold", [{"constraints": FROZEN}, {"hold_below_movement": 2.0}], ids=["frozen", "held"])
def test_powers_follow_a_move_while_links_stay(hold):
    followed_mbps = stale_mbps = kept = 0
    for seed in range(16):
        nodes = layout(seed)
        first, moved = plan(nodes, Options()), displaced(np.random.default_rng(seed), nodes, 0.03)
        followed = plan(moved, Options(), after=(nodes, first), **hold)
        stale = plan(moved, adopt=running_of(first))
        if links_of(followed) == links_of(stale) == links_of(first):
            assert (followed.mode, followed.nodes) == ("reaim", first.nodes)
            kept += 1
            followed_mbps += followed.estimated_capacity_mbps
            stale_mbps += stale.estimated_capacity_mbps
    assert kept >= 4
    assert followed_mbps > 1.02 * stale_mbps


def test_thin_margins_are_the_bridges_that_lack_the_margin():
    radio, thin, ample = Radio(max_range_m=2000, min_sinr_db=1, fade_margin_db=9), 0, 0
    for seed in range(16):
        made = plan(layout(seed, 10), Options(method=("greedy", "search")[seed % 2], effort="fast"), radio)
        sinr_db = bridge_sinrs_db(made)
        lacking = sorted(key for key in sinr_db if sinr_db[key] < 10)
        assert [pair.key for pair in made.risks.thin_margins] == lacking
        thin, ample = thin + len(lacking), ample + len(sinr_db) - len(lacking)
    assert min(thin, ample) > 3


def test_a_larger_fade_margin_strengthens_the_bridges():
    def weakest_db(margin_db):
        radio = Radio(max_range_m=2000, fade_margin_db=margin_db)
        found = [bridge_sinrs_db(plan(layout(seed, 12), Options(), radio)) for seed in range(24)]
        return np.mean([min(sinr_db.values()) for sinr_db in found if sinr_db])

    assert weakest_db(9) > weakest_db(0) + 1

"""What the annealer keeps up move by move must equal what is worked out from scratch."""

import numpy as np
import pytest

from meshsteer.problem.cuts import DEMAND, STRAIN
from meshsteer.problem.evaluation import evaluate
from meshsteer.problem.interference import BEAM
from meshsteer.radio.settings import Radio
from meshsteer.solver import annealing, scoring
from meshsteer.solver.correction import on_usable_channels
from meshsteer.solver.edits import BEFORE, NOW, PLACED, SHARED
from meshsteer.solver.greedy import plan_greedily
from meshsteer.solver.walk import Walk
from tests.planned import instance_of, layout
from tests.solver.walks import PARAMS, walk_from


def two_islands():
    """Out of range, but near enough to hear each other."""
    nodes = layout(3, 40)
    return [node.model_copy(update={"x_m": node.x_m + 2100 * (node.x_m > 1900)}) for node in nodes]


# Nodes, channels, and the size of the patch.
CASES = {
    "small": (layout(12, 12), 1, None),
    "whole": (layout(40, 40), 1, None),
    "clusters on channels": (layout(5, 32, "clusters"), 3, None),
    "islands": (two_islands(), 2, None),
    "patch": (layout(130, 130), 1, 60),
    "patch on channels": (layout(130, 130), 3, 60),
}


class Annealed:
    """A walk after many moves, and its last accepted selection, which need not be its best."""

    def __init__(self, nodes, channels, patch_size):
        rng = np.random.default_rng(0)
        instance = instance_of(nodes, Radio(max_range_m=2000, channels=channels))
        start = plan_greedily(instance)
        start = start._replace(
            channels=rng.integers(channels, size=len(start.chosen)),
            backoff_db=rng.uniform(0, 6, start.backoff_db.shape),
        )
        start = on_usable_channels(instance, start)
        prices = instance.prices._replace(
            link=rng.normal(0, 0.01, len(start.chosen)),
            slot=rng.normal(0, 0.01, instance.size),
            channel=np.where(start.chosen, start.channels, -1),
            retune=0.01,
        )
        self.instance = instance._replace(prices=prices)
        self.site, walk = walk_from(self.instance, start, patch_size)
        walk.anneal(5000, 0.2, 0.02)
        self.state, edit, links = walk.state, walk.state.edit, self.site.links
        self.count = edit.counts[PLACED]
        self.placed = links[edit.placed[: self.count]]
        self.sides = (self.state.wiring[BEAM : BEAM + 2, : self.count] % 2).astype(int)  # [slot, place]
        now = self.selection = start.copy()
        now.chosen[links], now.channels[links] = edit.chosen[NOW], edit.channels[NOW]
        now.slots[self.site.nodes] = edit.slots[NOW]
        now.backoff_db[self.placed, self.sides] = -10 * np.log10(self.state.accepted[scoring.SENT, :, : self.count])
        assert (now.chosen != start.chosen).any()
        self.state.table[: scoring.CHANGING_ROWS] = self.state.accepted

    def rate(self, squarings=PARAMS.powers.squarings):
        all_current = self.state.standing[annealing.ALL_CURRENT]
        return annealing._rate(self.state, self.site.weights, self.count, all_current, squarings)


@pytest.fixture(params=CASES)
def annealed(request):
    return Annealed(*CASES[request.param])


def test_the_cases_have_what_they_claim():
    site = Annealed(*CASES["islands"]).site
    assert 10 < len(site.part) < 30
    assert (site.patch.background[..., 0] > 1.01).any()
    spread = Annealed(*CASES["patch on channels"])
    assert not spread.site.is_whole
    assert set(spread.selection.channels[spread.placed]) == {0, 1, 2}


def test_signals_agree_with_the_evaluation_of_the_whole_network(annealed):
    annealed.rate()
    instance, selection, table = annealed.instance, annealed.selection, annealed.state.table[..., : annealed.count]
    heard = evaluate(instance.budget, instance.candidates.solution(selection))
    rows = np.searchsorted(np.flatnonzero(selection.chosen), annealed.placed), annealed.sides
    assert table[scoring.SINR] == pytest.approx(heard.sinr[rows], rel=1e-3, abs=1e-5)
    works = (heard.sinr[rows] > 1.001 * annealed.site.weights.least_sinr).all(0)
    rate_mbps = table[scoring.RATE] * instance.budget.bandwidth_mhz / 2
    assert rate_mbps[:, works] == pytest.approx(heard.rate_mbps[rows][:, works], rel=1e-3)


def test_tables_agree_with_those_of_a_new_walk(annealed):
    old, count = annealed.state, annealed.count
    new = Walk(annealed.site, annealed.selection, np.random.default_rng(0), lambda: None).state
    order = np.argsort(annealed.placed)
    assert new.edit.counts[[PLACED, SHARED]].tolist() == [count, old.edit.counts[SHARED]]
    assert (old.edit.load == new.edit.load).all()
    assert (old.edit.chosen[NOW] == old.edit.chosen[BEFORE]).all()
    assert (old.edit.place[old.edit.placed[:count]] == np.arange(count)).all()
    assert (old.wiring[:, order] == new.wiring[:, :count]).all()
    assert old.coupling[np.ix_(order, order)] == pytest.approx(new.coupling[:count, :count], rel=1e-5)
    for row in range(scoring.RATE):
        assert old.table[row][:, order] == pytest.approx(new.table[row, :, :count], rel=1e-3, abs=1e-5), row
    assert old.resistance.matrices == pytest.approx(new.resistance.matrices, abs=1e-6)
    if annealed.site.is_whole:  # in a patch, these two are kept only up to a constant
        totals = [annealing.PRICED, annealing.ALL_CURRENT]
        assert old.standing[totals] == pytest.approx(new.standing[totals], abs=1e-4)


def test_the_score_is_that_of_the_accepted_tables(annealed):
    standing = annealed.state.standing
    assert annealed.rate().score + standing[annealing.PRICED] == pytest.approx(standing[annealing.SCORE], abs=1e-3)


def test_each_cut_in_the_pool_has_its_true_strain():
    annealed = Annealed(*CASES["whole"])
    annealed.rate()
    cuts, rates = annealed.state.cuts, annealed.state.table[scoring.RATE, :, : annealed.count]
    senders = annealed.instance.candidates.ends[annealed.placed, annealed.sides]
    assert np.count_nonzero(cuts.name) > 10
    for cut in np.flatnonzero(cuts.name):
        inside = cuts.inside[:, cut] > 0
        leaving = inside[senders] & ~inside[senders[::-1]]
        demand = inside.sum() * (~inside).sum() / (40 * 39)
        strain = demand / min(rates[leaving].sum(), rates[leaving[::-1]].sum())
        assert cuts.figures[[DEMAND, STRAIN], cut] == pytest.approx([demand, strain], rel=1e-3)


def test_the_power_steps_slope_agrees_with_finite_differences(annealed):
    state, count, table, nudge = annealed.state, annealed.count, annealed.state.table, 0.02
    rating, sent = annealed.rate(), table[scoring.SENT].copy()
    # The score jumps at the threshold, and has no slope there.
    brink = np.abs(np.log(table[scoring.SINR, :, :count] / annealed.site.weights.least_sinr)) < 0.2
    is_weak = table[scoring.SINR, :, :count] < annealed.site.weights.least_sinr
    annealing._step(state, annealed.site.weights, count, rating, 0.0)
    slope = (table[scoring.VALUE] - sent * (table[scoring.COST] + table[scoring.HARM]))[:, :count]
    touches = ((brink | is_weak) * table[scoring.FRAGILITY, ::-1, :count])[::-1]
    coupling = state.coupling[:count, :count]
    upsets = sent[:, :count] * np.array([coupling @ touches[1], coupling.T @ touches[0]])
    smooth = np.argwhere(~brink & ~is_weak & (upsets < 2e-4))
    assert len(smooth) > count / 3
    for slot, place in smooth:
        scores = []
        for sign in (1, -1):
            table[scoring.SENT] = sent
            table[scoring.SENT, slot, place] *= np.exp(sign * nudge)
            scores.append(annealed.rate().score)
        assert slope[slot, place] == pytest.approx((scores[0] - scores[1]) / (2 * nudge), rel=0.03, abs=5e-4)

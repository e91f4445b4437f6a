"""The solver's one entry point: proposals, correction, search, and a rescue of any nodes left on weak links."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Bools, Floats
from meshsteer.problem.instance import Instance, Selection
from meshsteer.solver.budget import Budget
from meshsteer.solver.correction import correct, find_weak_links, on_usable_channels
from meshsteer.solver.greedy import plan_greedily
from meshsteer.solver.joining import join_parts
from meshsteer.solver.params import SolveParams
from meshsteer.solver.search import Search
from meshsteer.solver.stopwatch import Stopwatch


class Proposal(NamedTuple):
    raw: Selection  # need not be valid
    trust: Floats  # [candidates]: where links compete, the more trusted wins


# Gives selections to start from, if it can, and how much each candidate deserves to be tried.
Proposer = Callable[[Instance, np.random.Generator], tuple[list[Proposal], Floats]]


class Solved(NamedTuple):
    selection: Selection
    corrections: dict[str, int]  # what the correction changed in the first proposal


def solve(
    instance: Instance,
    start: Selection | None,
    stop: Budget,
    seed: int,
    params: SolveParams,
    proposer: Proposer | None = None,
    watch: Stopwatch | None = None,
) -> Solved:
    """The best selection found from a valid `start` and from the proposals. With neither, it starts from greedy's."""
    rng, watch = np.random.default_rng(seed), watch or Stopwatch(lambda: None)
    proposals, chances = proposer(instance, rng) if proposer else ([], instance.prior)
    corrected = []
    for raw, trust in proposals:
        corrected.append(correct(instance, raw, trust, raw.chosen & ~instance.is_free))
        watch.lap("correction")
    starts = ([start] if start else []) + [each.selection for each in corrected] or [plan_greedily(instance)]
    search = Search(instance, chances, stop, params, rng, watch.checkpoint)
    selection = _rescued(search, search.improve([on_usable_channels(instance, each) for each in starts]))
    watch.lap("search")
    return Solved(selection, corrected[0].counts if corrected else {})


def tune_powers(instance: Instance, start: Selection, params: SolveParams, watch: Stopwatch) -> Selection:
    """Only the powers change, in the parts or the patches that have a movable node."""
    if not instance.budget.power_trim_db:
        return start
    return Search(instance, instance.prior, Budget(0), params, np.random.default_rng(0), watch.checkpoint).improve(
        [start]
    )


def _rescued(search: Search, selection: Selection) -> Selection:
    """A weak link that cannot be shed cuts nodes off, which is worth more search, and wider and bolder changes."""
    instance, params = search.instance, search.params
    bold = params._replace(
        search=params.search._replace(hot=params.search.rescue_hot, cold=params.search.hot),
        moves=params.moves._replace(share=params.search.rescue_share, rejoin=1.0, most_flips=instance.size),
    )
    selection, weak = _shed(search, selection)
    for reach in params.search.rescue_nodes:
        if not weak.any():
            break
        near = np.zeros(instance.size, bool)
        near[instance.nearest[instance.candidates.ends[weak].ravel(), :reach]] = True
        budget = Budget(params.search.rescue_moves * min(1.0, near.sum() / 12))
        again = replace(search, instance=instance._replace(movable=near), chances=instance.prior, budget=budget)
        found, still_weak = _shed(again, replace(again, params=bold).improve([selection]))
        if still_weak.sum() < weak.sum():
            selection, weak = found, still_weak
    return selection


def _shed(search: Search, selection: Selection) -> tuple[Selection, Bools]:
    """Drop the weak links that only interfere. Also returns those that are needed to hold the network together."""
    instance, candidates = search.instance, search.instance.candidates
    weak = find_weak_links(instance, selection) & instance.is_free
    if weak.any():
        lean = selection.copy()
        lean.chosen[weak] = False
        join_parts(candidates, lean, np.flatnonzero(weak))
        if (lean.chosen != selection.chosen).any():
            selection = replace(search, budget=Budget(0)).improve([lean])
        weak &= find_weak_links(instance, selection)
    return selection, weak

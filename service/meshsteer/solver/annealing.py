"""The annealing loop. A move is judged after a few steps of all the powers, since those are worth as much as links."""

import math
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints, Singles
from meshsteer.jit import inlined, inner, kernel
from meshsteer.problem.cuts import MEMORY, STRAIN, Cuts, climb_and_offer, sweep
from meshsteer.problem.interference import BEAM, Wiring
from meshsteer.solver.edits import BEFORE, FLIPPED, NOW, PLACED, SHARED, TOUCHED, Edit, settle
from meshsteer.solver.moves import make_move
from meshsteer.solver.params import MoveParams, PowerParams
from meshsteer.solver.patch import Patch, Weights
from meshsteer.solver.placing import close_gaps, place_link, place_trial, share_airtime
from meshsteer.solver.randomness import Generator, below, uniform
from meshsteer.solver.resistance import MOST_CHANGES, Resistance, accept_changes, try_change, update_links
from meshsteer.solver.scoring import CHANGING_ROWS, CURRENT, RATE, SENT, SHARE, USE, rate_cuts, rate_links, step_powers

# Entries of `State.standing`. PRICED is what does not depend on the powers. A record goes by the tightest cut alone,
# since the soft minimum sinks as the pool fills.
STANDING = SCORE, PRICED, ALL_CURRENT, RECORD = range(4)
_FORGETTING = np.float32(0.98)


class Best(NamedTuple):
    """The state at the record, by candidate."""

    chosen: Bools
    channels: Ints
    sent: Floats  # [candidates, 2]
    rates: Floats  # [candidates, 2]
    slots: Ints


class State(NamedTuple):
    edit: Edit
    resistance: Resistance
    cuts: Cuts
    table: Singles  # see `scoring`
    accepted: Singles  # its rows that a trial changes
    wiring: Wiring
    coupling: Singles
    potential: Floats  # [nodes], scratch
    standing: Floats
    best: Best
    rng: Generator


class Rating(NamedTuple):
    """Of the table as it stands."""

    score: float
    by_tightest: float
    total: float
    resistance: float


@kernel
def place_all(patch: Patch, state: State, weights: Weights, outside_share: float) -> None:
    """Begin from `state.best`."""
    edit, table, standing = state.edit, state.table, state.standing
    for place in range(edit.counts[PLACED]):
        place_link(patch, edit, state.resistance, table, state.wiring, state.coupling, place)
        link = edit.placed[place]
        for slot in range(2):
            table[SENT, slot, place] = state.best.sent[link, state.wiring[BEAM + slot, place] % 2]
        standing[ALL_CURRENT] += (1 + outside_share) * table[USE, CURRENT, place]
        standing[PRICED] += _link_price(patch, edit, weights, link, NOW)
    for node in range(len(patch.locked)):
        standing[PRICED] += patch.slot_price[node] * edit.slots[NOW, node]
    standing[PRICED] -= weights.shared_antenna * edit.counts[SHARED]
    share_airtime(edit, table, state.wiring, edit.counts[PLACED])
    _copy_rows(table, state.accepted, edit.counts[PLACED])


@kernel
def tune(patch: Patch, state: State, weights: Weights, params: PowerParams, steps: int, sharpening: int) -> None:
    """Step the powers alone, ever more finely and toward an ever harder minimum. The result is the new record."""
    count, nodes, all_current = state.edit.counts[PLACED], len(patch.locked), state.standing[ALL_CURRENT]
    _copy_rows(state.accepted, state.table, count)
    rating = Rating(0.0, 0.0, 0.0, 0.0)
    for step in range(steps + 1):
        left = 1 - step / max(steps, 1)
        squarings = params.squarings + int((sharpening + 0.99) * (1 - left)) * (step < steps)
        rating = _rate(state, weights, count, all_current, squarings)
        tries = 2 * nodes if step in (0, steps) else nodes // 2 * (step % 4 == 0)
        if _find_cuts(state, weights, count, 0, tries):
            rating = _rate(state, weights, count, all_current, squarings)
        _remember_cuts(state.cuts)
        if step < steps:
            _step(state, weights, count, rating, params.step * left / (1 << (squarings - params.squarings)) ** 0.5)
    _copy_rows(state.table, state.accepted, count)
    state.standing[SCORE] = rating.score + state.standing[PRICED]
    _record(state, rating.by_tightest + state.standing[PRICED])


@kernel
def anneal(
    patch: Patch,
    state: State,
    weights: Weights,
    moves: MoveParams,
    powers: PowerParams,
    start: int,
    stop: int,
    hot: float,
    cooling: float,
) -> None:
    """Make these moves of a run whose temperature falls by `cooling` at each."""
    for move in range(start, stop):
        needed = state.standing[SCORE] + hot * cooling**move * math.log(1 - uniform(state.rng))
        shared = state.edit.counts[SHARED]
        if not (make_move(patch, state.edit, moves, state.rng) and _try(patch, state, weights, powers, needed, shared)):
            settle(patch, state.edit, False)


@inlined
def _try(patch: Patch, state: State, weights: Weights, params: PowerParams, needed: float, shared_before: int) -> bool:
    """Accept the edit if its score can be brought up to what is needed."""
    edit, table, wiring, standing, resistance = state.edit, state.table, state.wiring, state.standing, state.resistance
    _copy_rows(state.accepted, table, edit.counts[PLACED])
    count = place_trial(
        patch, edit, resistance, table, wiring, state.coupling, params.first_sinr, weights.least_share, state.rng
    )
    if not count:
        return False
    priced, all_current, changes = standing[PRICED], standing[ALL_CURRENT], 0
    for sign in (1, -1):  # New links come first, so that the network is never in parts.
        for entry in range(edit.counts[TOUCHED]):
            link = edit.touched[entry]
            priced += sign * _link_price(patch, edit, weights, link, NOW if sign > 0 else BEFORE)
            if int(edit.chosen[NOW, link]) - int(edit.chosen[BEFORE, link]) == sign:
                if changes == MOST_CHANGES:
                    return False
                current, log_trees = try_change(resistance, changes, patch.ends[link, 0], patch.ends[link, 1], sign)
                priced, all_current, changes = priced + weights.rings * log_trees, all_current + current, changes + 1
    for entry in range(edit.counts[FLIPPED]):
        node = edit.flipped[entry]
        priced += patch.slot_price[node] * (edit.slots[NOW, node] - edit.slots[BEFORE, node])
    update_links(resistance, changes, wiring, count, table[USE, CURRENT], table[USE, SHARE])
    share_airtime(edit, table, wiring, count)
    priced -= weights.shared_antenna * (edit.counts[SHARED] - shared_before)

    rating, hope = _rate(state, weights, count, all_current, params.squarings), weights.hope
    for step in range(params.steps_a_move if weights.least_share < 1 else 0):
        if rating.score + priced + hope < needed or (step and rating.score + priced > needed):
            break
        _step(state, weights, count, rating, params.step)
        before, rating = rating.score, _rate(state, weights, count, all_current, params.squarings)
        hope = params.patience * (rating.score - before)
    if not rating.score + priced > needed:
        return False
    # A record is checked harder, or it would tend to be a state whose bottleneck went unseen.
    is_record = rating.by_tightest + priced > standing[RECORD]
    if _find_cuts(state, weights, count, changes, 4 + len(patch.locked) // 4 if is_record else 1):
        rating = _rate(state, weights, count, all_current, params.squarings)
        if rating.score + priced <= needed:
            _rate_accepted(state, weights, params.squarings)
            return False
    _remember_cuts(state.cuts)
    accept_changes(resistance, changes)
    close_gaps(edit, table, wiring, state.coupling, count)
    _copy_rows(table, state.accepted, edit.counts[PLACED])
    settle(patch, edit, True)
    standing[SCORE], standing[PRICED], standing[ALL_CURRENT] = rating.score + priced, priced, all_current
    if rating.by_tightest + priced > standing[RECORD]:
        _record(state, rating.by_tightest + priced)
    return True


@inlined
def _rate_accepted(state: State, weights: Weights, squarings: int) -> None:
    """The pool has changed under the accepted state too."""
    count = state.edit.counts[PLACED]
    _copy_rows(state.accepted, state.table, count)
    rating = _rate(state, weights, count, state.standing[ALL_CURRENT], squarings)
    state.standing[SCORE] = rating.score + state.standing[PRICED]


@inlined
def _rate(state: State, weights: Weights, count: int, all_current: float, squarings: int) -> Rating:
    score, total, resistance = rate_links(state.table, state.coupling, count, weights, all_current)
    soft, hard = rate_cuts(state.cuts, state.table, state.wiring, count, squarings)
    return Rating(score + weights.cuts * soft, score + weights.cuts * hard, total, resistance)


@inlined
def _step(state: State, weights: Weights, count: int, rating: Rating, step: float) -> None:
    step_powers(
        state.table, state.coupling, state.cuts, state.wiring, count, weights, rating.total, rating.resistance, step
    )


@inner
def _find_cuts(state: State, weights: Weights, count: int, changes: int, tries: int) -> bool:
    """Look across each link that the trial drops, then at random. True if the pool has changed."""
    cuts, resistance, potential, rng, found = state.cuts, state.resistance, state.potential, state.rng, False
    nodes, pool, rates = len(potential), len(cuts.name), state.table[RATE]
    for turn in range(changes + tries if weights.finds_cuts else 0):
        cut = below(rng, pool)
        if turn < changes and resistance.steps[turn] > 0:
            continue
        if turn >= changes and below(rng, 2) and cuts.name[cut]:  # start from one that is tight already
            for _ in range(3):
                other = below(rng, pool)
                cut = other if cuts.figures[STRAIN, other] > cuts.figures[STRAIN, cut] else cut
            for node in range(nodes):
                cuts.side[node] = int(cuts.inside[node, cut])
        else:
            kind, source, sink = below(rng, 2), below(rng, nodes), below(rng, nodes)
            for node in range(nodes):
                at_random = resistance.matrices[kind, source, node] - resistance.matrices[kind, sink, node]
                potential[node] = (resistance.vectors[turn, kind, node] if turn < changes else at_random) + 1e-13 * node
            sweep(cuts, state.wiring, rates, count, potential)
        found |= climb_and_offer(cuts, state.wiring, rates, count)
    return found


@inlined
def _remember_cuts(cuts: Cuts) -> None:
    """A cut stays a while after it was last tight, since it is what keeps itself from coming back."""
    for cut in range(len(cuts.name)):
        cuts.figures[MEMORY, cut] = max(cuts.figures[STRAIN, cut], _FORGETTING * cuts.figures[MEMORY, cut])


@inlined
def _link_price(patch: Patch, edit: Edit, weights: Weights, link: int, when: int) -> float:
    is_retuned = patch.old_channel[link] >= 0 and patch.old_channel[link] != edit.channels[when, link]
    return float(edit.chosen[when, link] * (patch.link_price[link] - weights.retune * is_retuned))


@inlined
def _copy_rows(source: Singles, target: Singles, count: int) -> None:
    for row in range(CHANGING_ROWS):
        for line in range(2):
            for place in range(count):
                target[row, line, place] = source[row, line, place]


@inner
def _record(state: State, record: float) -> None:
    edit, best = state.edit, state.best
    state.standing[RECORD] = record
    for link in range(len(best.chosen)):
        best.chosen[link] = edit.chosen[NOW, link]
    for node in range(len(best.slots)):
        best.slots[node] = edit.slots[NOW, node]
    for place in range(edit.counts[PLACED]):
        link = edit.placed[place]
        best.channels[link] = edit.channels[NOW, link]
        for slot in range(2):
            side = state.wiring[BEAM + slot, place] % 2
            best.sent[link, side], best.rates[link, side] = (
                state.table[SENT, slot, place],
                state.table[RATE, slot, place],
            )

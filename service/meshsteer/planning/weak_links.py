"""Links that interference has pushed under the threshold: finding them, dropping them, and clearing the air."""

from collections.abc import Callable

import numpy as np

from meshsteer.arrays import Bools, Ints
from meshsteer.planning.candidates import Candidates, Selection
from meshsteer.planning.joining import join_parts
from meshsteer.planning.permits import Permits
from meshsteer.radio.budget import loudness, signals
from meshsteer.radio.topology import parts

_MOST_SILENCED = 64


def shed_weak_links(
    permits: Permits, candidates: Candidates, valid: Selection, droppable: Bools, checkpoint: Callable[[], None]
) -> tuple[Selection, Bools]:
    """Drop the weak links that only interfere. Also returns those that are needed to hold the network together."""
    checkpoint()
    weak = find_weak_links(permits, candidates, valid) & droppable
    selection = Selection(valid.chosen & ~weak, valid.slots.copy())
    if not weak.any():
        return selection, weak
    join_parts(candidates, selection, np.flatnonzero(weak))
    checkpoint()
    return selection, weak & find_weak_links(permits, candidates, selection)


def find_weak_links(permits: Permits, candidates: Candidates, selection: Selection) -> Bools:
    weak = np.zeros_like(selection.chosen)
    weak[selection.chosen] = signals(permits.scene.channel, candidates.topology(selection)).rate_mbps[:, 0] == 0
    return weak


def loudest_links(permits: Permits, candidates: Candidates, selection: Selection, weak: Bools) -> Ints:
    """The chosen links, starting with the one that the weak ones hear most."""
    heard = loudness(permits.scene.channel, candidates.topology(selection), np.flatnonzero(weak[selection.chosen]))
    return np.flatnonzero(selection.chosen)[np.argsort(-heard, kind="stable")]


def quieten(
    permits: Permits,
    candidates: Candidates,
    selection: Selection,
    weak: Bools,
    checkpoint: Callable[[], None] = lambda: None,
) -> Selection:
    """Give up spare links, loudest first, if that gets a weak one working.

    At the edge of a large network the interference comes from so many links that no one change pays by itself.
    """
    size, trial, mended = permits.scene.size, selection.copy(), selection
    joined = parts(size, candidates.ends[selection.chosen])
    for turn, link in enumerate(loudest_links(permits, candidates, selection, weak)[:_MOST_SILENCED], 1):
        trial.chosen[link] = candidates.pinned[link]
        if not np.array_equal(parts(size, candidates.ends[trial.chosen]), joined):
            trial.chosen[link] = True
        if turn % (1 + size // 256) == 0:  # measuring takes the square of the links
            checkpoint()
            still_weak = weak & find_weak_links(permits, candidates, trial)
            if still_weak.sum() < weak.sum():
                mended, weak = trial.copy(), still_weak
            if not weak.any():
                break
    return mended

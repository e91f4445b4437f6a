"""The hard rules that every plan meets before it leaves."""

from collections import Counter

import numpy as np

from meshsteer.arrays import Bools
from meshsteer.graphs import parts
from meshsteer.planning.restrictions import Restrictions
from meshsteer.problem.solution import Solution
from meshsteer.radio.nodes import MOST_ANTENNAS


class BrokenRuleError(Exception):
    """A topology breaks a hard rule. This is a fault in the planner, never in its input."""


def check_rules(restrictions: Restrictions, solution: Solution, must_join: bool = True) -> None:
    """Raise at the first broken rule. Powers are kept within their limits by the evaluation that states them."""
    scene, (ends, antennas, channels, _, slots) = restrictions.scene, solution
    a, b = ends.T

    def require(holds: Bools | np.bool_, fault: str) -> None:
        if not holds.all():
            link = int(np.argmin(holds))
            raise BrokenRuleError(f"link {scene.ids[a[link]]!r}-{scene.ids[b[link]]!r} {fault}")

    require(scene.in_range[a, b], "is out of range")
    pairs = list(map(frozenset, ends.tolist()))
    repeats = Counter(pairs)
    require(np.array([repeats[pair] == 1 for pair in pairs], bool), "is listed twice")
    require(slots[a] + slots[b] == 1, "joins nodes of one slot")
    require((scene.serving[ends, ends[:, ::-1]] >> antennas & 1).all(1), "is outside its sector")
    channel_of = np.zeros(scene.size * MOST_ANTENNAS, np.int64)
    channel_of[solution.ports] = channels[:, None]
    require((channel_of[solution.ports] == channels[:, None]).all(1), "shares an antenna with another channel")
    require((channels[:, None] == restrictions.channels).any(1), "is on a channel that it may not use")
    part = parts(scene.size, ends)
    apart = restrictions.must_join() & (part[:, None] != part) & must_join
    if apart.any():
        first, second = np.argwhere(apart)[0]
        raise BrokenRuleError(f"{scene.ids[first]!r} and {scene.ids[second]!r} can be joined, and are not")

"""The hard rules that every plan meets before it leaves."""

from collections import Counter

import numpy as np

from meshsteer.arrays import Bools
from meshsteer.radio.scene import Scene
from meshsteer.radio.topology import Topology, parts

_SECTOR_TOLERANCE_DEG = 1e-3


class BrokenRuleError(Exception):
    """A topology breaks a hard rule. This is a fault in the planner, never in its input."""


def check_rules(scene: Scene, topology: Topology, must_join: Bools) -> None:
    """Raise at the first broken rule. `must_join` [nodes, nodes] marks the pairs that the links have to connect."""
    ends, antennas, slots = topology
    a, b = ends.T

    def require(holds: Bools, fault: str) -> None:
        if not holds.all():
            link = int(np.argmin(holds))
            raise BrokenRuleError(f"link {scene.ids[a[link]]!r}-{scene.ids[b[link]]!r} {fault}")

    require(scene.in_range[a, b], "is out of range")
    pairs = list(map(frozenset, ends.tolist()))
    repeats = Counter(pairs)
    require(np.array([repeats[pair] == 1 for pair in pairs], bool), "is listed twice")
    require(slots[a] + slots[b] == 1, "joins nodes of one slot")
    require(scene.pointing(ends, antennas).margin_deg.min(1) >= -_SECTOR_TOLERANCE_DEG, "is outside its sector")
    part = parts(scene.size, ends)
    apart = must_join & (part[:, None] != part)
    if apart.any():
        first, second = np.argwhere(apart)[0]
        raise BrokenRuleError(f"{scene.ids[first]!r} and {scene.ids[second]!r} can be joined, and are not")

"""The operator's constraints and the failed links, by node index."""

from collections.abc import Iterable, Sequence

import numpy as np

from meshsteer.arrays import Bools
from meshsteer.planning.constraints import Constraints, Pair
from meshsteer.planning.plan import DropReason
from meshsteer.problem.instance import UNLOCKED
from meshsteer.radio.scene import Scene


class Restrictions:
    """What a plan may use, and what it must have."""

    def __init__(self, scene: Scene, constraints: Constraints, failed: Sequence[Pair] = ()) -> None:
        self.scene = scene
        self.banned = set(self._indexed(constraints.banned))
        self.failed = set(self._indexed(failed))
        self.drained = self.marked(constraints.drained)
        self.gateways = self.marked(constraints.gateways if constraints.traffic == "gateways" else ())
        self.locked_slot = np.full(scene.size, UNLOCKED)
        for lock in constraints.locked_slots:
            if lock.id in scene.index:
                self.locked_slot[scene.index[lock.id]] = lock.slot
        self.serving = scene.serving.copy()
        for disabled in constraints.disabled_antennas:
            if disabled.node in scene.index:
                self.serving[scene.index[disabled.node]] &= ~np.uint8(1 << disabled.antenna)
        self.allowed: Bools = (self.serving > 0) & (self.serving.T > 0)  # [nodes, nodes]
        for a, b in self.banned | self.failed:
            self.allowed[a, b] = self.allowed[b, a] = False
        locked = np.flatnonzero(self.locked_slot != UNLOCKED)
        self.allowed[np.ix_(locked, locked)] &= self.locked_slot[locked, None] != self.locked_slot[locked]
        self.channels = np.array(
            [each for each in range(scene.radio.channels) if each not in constraints.disabled_channels]
        )
        self.asked_pins = self._indexed(constraints.pinned)
        self.pins = [pin for pin in self.asked_pins if self.allowed[pin]]

    def why_not(self, a: int, b: int) -> DropReason:
        """Why a plan lacks a link that was asked for, with `a` the lesser node."""
        if not self.scene.in_range[a, b]:
            return "out_of_range"
        if (a, b) in self.failed:
            return "failed"
        if (a, b) in self.banned:
            return "banned"
        return "same_slot" if self.serving[a, b] and self.serving[b, a] else "no_antenna"

    def must_join(self) -> Bools:
        """In-range pairs that a plan can always connect, whatever else it chooses [nodes, nodes]."""
        if (self.locked_slot != UNLOCKED).sum() > 1:
            return np.zeros_like(self.allowed)  # whether two locks leave a way round depends on the whole colouring
        return self.allowed & ~self.drained & ~self.drained[:, None]

    def _indexed(self, pairs: Iterable[Pair]) -> list[tuple[int, int]]:
        index = self.scene.index
        return sorted({(index[a], index[b]) for a, b in (pair.key for pair in pairs) if a in index and b in index})

    def marked(self, ids: Iterable[str]) -> Bools:
        marked = np.zeros(self.scene.size, bool)
        marked[[self.scene.index[node] for node in ids if node in self.scene.index]] = True
        return marked

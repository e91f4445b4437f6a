"""A choice of links, slots, channels and powers, by node index."""

from typing import NamedTuple, Self

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.graphs import parts
from meshsteer.radio.nodes import MOST_ANTENNAS


class Solution(NamedTuple):
    ends: Ints  # [links, 2] nodes, the lesser first
    antennas: Ints  # [links, 2]
    channels: Ints  # [links]
    backoff_db: Floats  # [links, 2], below full power; anything under the least allowed stands for that
    slots: Ints  # [nodes]

    @classmethod
    def untuned(cls, ends: Ints, antennas: Ints, slots: Ints) -> Self:
        """On channel 0, with no trim."""
        return cls(ends, antennas, np.zeros(len(ends), np.int64), np.zeros(ends.shape), slots)

    def only(self, links: Bools | Ints) -> "Solution":
        return Solution(
            self.ends[links], self.antennas[links], self.channels[links], self.backoff_db[links], self.slots
        )

    @property
    def ports(self) -> Ints:
        """Each end's antenna, numbered across the network [links, 2]."""
        return self.ends * MOST_ANTENNAS + self.antennas

    def antenna_load(self) -> Ints:
        """How many links use the antenna at each end [links, 2]."""
        ports = self.ports
        return np.bincount(ports.ravel()).take(ports)

    def on_channels(self, usable: Ints) -> "Solution":
        """With the fewest retunes that put each antenna on one usable channel."""
        if len(usable) == 1:
            return self._replace(channels=np.full(len(self.ends), usable[0]))
        group = parts(len(self.slots) * MOST_ANTENNAS, self.ports)[self.ports[:, 0]]
        votes = np.zeros((len(self.slots) * MOST_ANTENNAS, len(usable)))
        np.add.at(votes, group, self.channels[:, None] == usable)
        # Links that have no usable channel are spread over them all.
        votes[group, group // MOST_ANTENNAS % len(usable)] += 0.5
        return self._replace(channels=usable[votes[group].argmax(1)])

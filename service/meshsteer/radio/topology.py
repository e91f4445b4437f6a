"""Who links to whom, by node index."""

from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Ints
from meshsteer.jit import inlined, kernel
from meshsteer.radio.nodes import MOST_ANTENNAS


class Topology(NamedTuple):
    ends: Ints  # [links, 2] nodes
    antennas: Ints  # [links, 2]
    slots: Ints  # [nodes]

    def antenna_load(self) -> Ints:
        """How many links use the antenna at each end [links, 2]."""
        antenna = self.ends * MOST_ANTENNAS + self.antennas
        return np.bincount(antenna.ravel())[antenna]


def parts(node_count: int, ends: Ints) -> Ints:
    """Label each node with the least node that these links join it to."""
    label = np.arange(node_count)
    _label_parts(np.ascontiguousarray(ends), label)
    return label


def members_by_label(label: Ints) -> list[Ints]:
    """The nodes of each label, in rising order."""
    order = np.argsort(label, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(label[order])) + 1) if len(label) else []


@inlined
def root_of(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def _label_parts(ends: Ints, parent: Ints) -> None:
    for link in range(len(ends)):
        a, b = root_of(parent, ends[link, 0]), root_of(parent, ends[link, 1])
        parent[max(a, b)] = min(a, b)
    for node in range(len(parent)):
        parent[node] = root_of(parent, node)

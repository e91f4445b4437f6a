"""Which nodes a set of links joins, by node index."""

from collections import defaultdict

import numpy as np

from meshsteer.arrays import Bools, Ints
from meshsteer.jit import inlined, kernel


def parts(node_count: int, ends: Ints) -> Ints:
    """Label each node with the least node that these links join it to."""
    label = np.arange(node_count)
    _label_parts(np.ascontiguousarray(ends), label)
    return label


def upper_pairs(marked: Bools) -> Ints:
    """The marked entries of a symmetric table as ends [pairs, 2], the lesser node first."""
    pairs = np.transpose(marked.nonzero())
    return pairs[pairs[:, 0] < pairs[:, 1]]


def members_by_label(label: Ints) -> list[Ints]:
    """The nodes of each label, in rising order."""
    members = defaultdict(list)
    for node, name in enumerate(label.tolist()):
        members[name].append(node)
    return [np.array(nodes) for nodes in members.values()]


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

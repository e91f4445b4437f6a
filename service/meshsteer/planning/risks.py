"""Where a topology is fragile, and why it leaves an island in parts."""

from collections import Counter
from functools import lru_cache

import networkx as nx
import numpy as np

from meshsteer.arrays import Bools, Ints
from meshsteer.planning.constraints import NodeAntenna, Pair
from meshsteer.planning.permits import Permits
from meshsteer.planning.plan import DropReason, Risks, Split, SplitCause
from meshsteer.radio.scene import Scene
from meshsteer.radio.topology import Topology, members_by_label, parts, upper_pairs

_CAUSES: dict[DropReason, SplitCause] = {
    "banned": "banned",
    "failed": "failed",
    "no_antenna": "antennas",
    "same_slot": "slots",
}


def find_risks(scene: Scene, topology: Topology, works: Bools) -> Risks:
    ids = scene.ids
    bridges, cut_nodes = _single_points(topology.ends[works].tobytes())
    shared = topology.antenna_load() > 1
    return Risks(
        bridges=[Pair(a=ids[a], b=ids[b]) for a, b in bridges],
        cut_nodes=[ids[node] for node in cut_nodes],
        weak_links=[Pair(a=ids[a], b=ids[b]) for a, b in topology.ends[~works]],
        shared_antennas=[
            NodeAntenna(node=ids[node], antenna=antenna)
            for node, antenna in sorted({*zip(topology.ends[shared], topology.antennas[shared].tolist(), strict=True)})
        ],
    )


@lru_cache(maxsize=512)  # most updates keep their links
def _single_points(ends: bytes) -> tuple[list[list[int]], list[int]]:
    blocks = list(nx.biconnected_components(nx.Graph(np.frombuffer(ends, np.int64).reshape(-1, 2).tolist())))
    block_count = Counter(node for block in blocks for node in block)
    bridges = sorted(sorted(block) for block in blocks if len(block) == 2)
    return bridges, sorted(node for node, count in block_count.items() if count > 1)


def find_splits(permits: Permits, topology: Topology, frozen: bool) -> list[Split]:
    scene = permits.scene
    part = parts(scene.size, topology.ends)
    splits = []
    for island in sorted(set(scene.island[part != scene.island])):
        members = np.flatnonzero(scene.island == island)
        across = scene.in_range[np.ix_(members, members)] & (part[members, None] != part[members])
        groups = [[scene.ids[node] for node in members[group]] for group in members_by_label(part[members])]
        splits.append(Split(parts=groups, causes=_causes(permits, members[upper_pairs(across)], frozen)))
    return splits


def _causes(permits: Permits, unused: Ints, frozen: bool) -> list[SplitCause]:
    causes: set[SplitCause] = set()
    for a, b in unused.tolist():
        if not permits.allowed[a, b]:
            causes.add(_CAUSES[permits.why_not(a, b)])
        elif frozen:
            causes.add("frozen")
        else:
            causes.add("drained" if permits.drained[a] or permits.drained[b] else "slots")
    return sorted(causes)

"""Where a topology is fragile, and why it leaves an island in parts."""

from collections import Counter
from functools import lru_cache

import networkx as nx
import numpy as np

from meshsteer.arrays import Ints
from meshsteer.graphs import members_by_label, parts, upper_pairs
from meshsteer.planning.constraints import NodeAntenna, Pair
from meshsteer.planning.plan import DropReason, Risks, Split, SplitCause
from meshsteer.planning.restrictions import Restrictions
from meshsteer.problem.evaluation import Evaluation
from meshsteer.problem.solution import Solution
from meshsteer.radio.scene import Scene

_CAUSES: dict[DropReason, SplitCause] = {
    "banned": "banned",
    "failed": "failed",
    "no_antenna": "antennas",
    "same_slot": "slots",
}


def find_risks(scene: Scene, solution: Solution, heard: Evaluation) -> Risks:
    ids, works = scene.ids, heard.works
    is_thin = heard.sinr.min(1) < scene.budget.threshold * 10 ** (scene.budget.fade_margin_db / 10)
    thin = solution.ends[is_thin].tolist()
    bridges, cut_nodes = _single_points(solution.ends[works].tobytes())
    shared = solution.antenna_load() > 1
    return Risks(
        bridges=[Pair(a=ids[a], b=ids[b]) for a, b in bridges],
        cut_nodes=[ids[node] for node in cut_nodes],
        weak_links=[Pair(a=ids[a], b=ids[b]) for a, b in solution.ends[~works]],
        thin_margins=[Pair(a=ids[a], b=ids[b]) for a, b in bridges if [a, b] in thin],
        shared_antennas=[
            NodeAntenna(node=ids[node], antenna=antenna)
            for node, antenna in sorted({*zip(solution.ends[shared], solution.antennas[shared].tolist(), strict=True)})
        ],
    )


@lru_cache(maxsize=512)  # most updates keep their links
def _single_points(ends: bytes) -> tuple[list[list[int]], list[int]]:
    blocks = list(nx.biconnected_components(nx.Graph(np.frombuffer(ends, np.int64).reshape(-1, 2).tolist())))
    block_count = Counter(node for block in blocks for node in block)
    bridges = sorted(sorted(block) for block in blocks if len(block) == 2)
    return bridges, sorted(node for node, count in block_count.items() if count > 1)


def find_splits(restrictions: Restrictions, solution: Solution, frozen: bool) -> list[Split]:
    scene = restrictions.scene
    part = parts(scene.size, solution.ends)
    splits = []
    for island in sorted(set(scene.island[part != scene.island])):
        members = np.flatnonzero(scene.island == island)
        across = scene.in_range[np.ix_(members, members)] & (part[members, None] != part[members])
        groups = [[scene.ids[node] for node in members[group]] for group in members_by_label(part[members])]
        splits.append(Split(parts=groups, causes=_causes(restrictions, members[upper_pairs(across)], frozen)))
    return splits


def _causes(restrictions: Restrictions, unused: Ints, frozen: bool) -> list[SplitCause]:
    causes: set[SplitCause] = set()
    for a, b in unused.tolist():
        if not restrictions.allowed[a, b]:
            causes.add(_CAUSES[restrictions.why_not(a, b)])
        elif frozen:
            causes.add("frozen")
        else:
            causes.add("drained" if restrictions.drained[a] or restrictions.drained[b] else "slots")
    return sorted(causes)

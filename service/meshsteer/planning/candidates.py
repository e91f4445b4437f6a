"""The few links worth considering, so that work grows with the nodes and not with their pairs."""

from typing import Literal

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.graphs import upper_pairs
from meshsteer.jit import kernel
from meshsteer.planning.restrictions import Restrictions
from meshsteer.problem.instance import Candidates
from meshsteer.problem.solution import Solution
from meshsteer.radio.budget import NEAREST_M
from meshsteer.radio.nodes import MOST_ANTENNAS
from meshsteer.radio.scene import AntennaSets

# Which of an antenna's peers, nearest first, it may link to. The far ones matter with narrow beams, and in clusters.
PEER_RANKS = (0, 1, 2, 4, 8)
_MOST_ANTENNA_CHOICES = 4

Breadth = Literal["running", "sparse", "all"]


def find_candidates(
    restrictions: Restrictions, running: Solution | None = None, breadth: Breadth = "sparse"
) -> Candidates:
    """The pins and the running links; and near and far peers of each antenna with a spanning forest, or all pairs."""
    scene = restrictions.scene
    wanted = _sparse_pairs(restrictions) if breadth == "sparse" else restrictions.allowed & (breadth == "all")
    in_use = np.zeros_like(restrictions.serving)
    if running is not None:
        wanted[tuple(running.ends.T)] = True
        in_use[running.ends, running.ends[:, ::-1]] = 1 << running.antennas
    for pin in restrictions.pins:
        wanted[pin] = True
    pairs = upper_pairs((wanted | wanted.T) & restrictions.allowed)
    pairs = pairs[np.argsort(np.maximum(scene.distance_m[tuple(pairs.T)], NEAREST_M), kind="stable")]
    most = np.bitwise_count(restrictions.serving[pairs, pairs[:, ::-1]]).prod(1).clip(max=_MOST_ANTENNA_CHOICES).sum()
    ends, antennas, pair = np.empty((most, 2), np.int64), np.empty((most, 2), np.int64), np.empty(most, np.int64)
    count = _choose_antennas(pairs, restrictions.serving, in_use, ends, antennas, pair)
    ends, antennas, pair = ends[:count], antennas[:count], pair[:count]
    ports = ends * MOST_ANTENNAS + antennas * ~restrictions.drained[ends]
    pinned = np.zeros(count, bool)
    for pin in restrictions.pins:
        choices = np.flatnonzero((ends == pin).all(1))
        pinned[choices[np.isin(ports[choices], ports[pinned]).sum(1).argmin()]] = True
    return Candidates(ends, antennas, ports, pair, pinned, restrictions.drained, restrictions.locked_slot)


def _sparse_pairs(restrictions: Restrictions) -> Bools:
    scene, size = restrictions.scene, restrictions.scene.size
    wanted = np.zeros_like(restrictions.allowed)
    is_wanted_rank = np.zeros(size + max(PEER_RANKS) + 1, bool)
    is_wanted_rank[list(PEER_RANKS)] = True
    seen = np.empty(2**MOST_ANTENNAS, np.int64)
    _mark_peers(scene.nearest, restrictions.allowed, restrictions.serving, is_wanted_rank, seen, wanted)
    length_m = np.where(restrictions.allowed, scene.distance_m + 1e-9 * scene.rank, np.inf)
    _mark_forest(length_m, np.full(size, np.inf), np.arange(size), restrictions.drained.copy(), wanted)
    return wanted


@kernel
def _mark_peers(
    nearest: Ints, allowed: Bools, serving: AntennaSets, is_wanted_rank: Bools, seen: Ints, wanted: Bools
) -> None:
    for node in range(len(nearest)):
        for antennas in range(len(seen)):
            seen[antennas] = 0
        for peer in nearest[node]:
            if allowed[node, peer]:
                wanted[node, peer] = is_wanted_rank[seen[serving[node, peer]]]
                seen[serving[node, peer]] += 1


@kernel
def _mark_forest(length_m: Floats, gap_m: Floats, via: Ints, done: Bools, wanted: Bools) -> None:
    """Prim's shortest spanning forest of the nodes not yet done."""
    for _ in range(len(done)):
        node = -1
        for other in range(len(done)):
            if not done[other] and (node < 0 or gap_m[other] < gap_m[node]):
                node = other
        if node < 0:
            break
        done[node] = wanted[via[node], node] = True
        for other in range(len(done)):
            if not done[other] and length_m[node, other] < gap_m[other]:
                gap_m[other], via[other] = length_m[node, other], node


@kernel
def _choose_antennas(
    pairs: Ints, serving: AntennaSets, in_use: AntennaSets, ends: Ints, antennas: Ints, pair: Ints
) -> int:
    """List up to a few choices for each pair, starting with the one in use, and varying both ends."""
    count = 0
    for row in range(len(pairs)):
        a, b, first = pairs[row, 0], pairs[row, 1], count
        start_a = start_b = 0
        while in_use[a, b] >> start_a > 1:
            start_a += 1
        while in_use[b, a] >> start_b > 1:
            start_b += 1
        for skew in range(MOST_ANTENNAS):
            for step in range(MOST_ANTENNAS):
                at_a, at_b = (start_a + step) % MOST_ANTENNAS, (start_b + step + skew) % MOST_ANTENNAS
                if serving[a, b] >> at_a & serving[b, a] >> at_b & 1 and count - first < _MOST_ANTENNA_CHOICES:
                    ends[count, 0], ends[count, 1], pair[count] = a, b, first
                    antennas[count, 0], antennas[count, 1] = at_a, at_b
                    count += 1
    return count

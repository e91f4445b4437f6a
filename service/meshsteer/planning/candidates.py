"""The few links worth considering, so that work grows with the nodes and not with their pairs."""

from typing import Literal, NamedTuple

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.jit import kernel
from meshsteer.planning.permits import Permits
from meshsteer.radio.budget import NEAREST_M
from meshsteer.radio.nodes import MOST_ANTENNAS
from meshsteer.radio.scene import AntennaSets
from meshsteer.radio.topology import Topology, upper_pairs

# Which of an antenna's peers, nearest first, it may link to. The far ones matter with narrow beams, and in clusters.
PEER_RANKS = (0, 1, 2, 4, 8)
_MOST_ANTENNA_CHOICES = 4

Breadth = Literal["running", "sparse", "all"]


class Selection(NamedTuple):
    """A topology made of candidates."""

    chosen: Bools  # [candidates]
    slots: Ints  # [nodes]

    def copy(self) -> "Selection":
        return Selection(self.chosen.copy(), self.slots.copy())


class Candidates(NamedTuple):
    """Shortest first. A pair with a choice of antennas has a candidate for each choice, and may use one."""

    ends: Ints  # [candidates, 2], the lesser node first
    antennas: Ints  # [candidates, 2]
    ports: Ints  # [candidates, 2], numbered across the network: one an antenna, but one in all for a drained node
    pair: Ints  # [candidates], the first candidate with the same ends
    pinned: Bools  # [candidates]
    drained: Bools  # [nodes]
    locked: Bools  # [nodes], whose slot may not change

    def topology(self, selection: Selection) -> Topology:
        return Topology(self.ends[selection.chosen], self.antennas[selection.chosen], selection.slots)

    def matching(self, links: Topology) -> Ints:
        """For each candidate, which of these links has the same ends, or -1."""
        table = np.full((len(self.locked),) * 2, -1, np.int32)
        table[links.ends[:, 0], links.ends[:, 1]] = np.arange(len(links.ends))
        return table[self.ends[:, 0], self.ends[:, 1]].astype(np.int64)

    def one_of_each_pair(self, preferred: Bools) -> Bools:
        """Of the candidates with the same ends, the preferred one, or else the first."""
        chosen: Bools = self.pair == np.arange(len(self.pair))
        chosen[self.pair[preferred]] = False
        return chosen | preferred


def find_candidates(permits: Permits, running: Topology | None = None, breadth: Breadth = "sparse") -> Candidates:
    """The pins and the running links; and near and far peers of each antenna with a spanning forest, or all pairs."""
    wanted = _sparse_pairs(permits) if breadth == "sparse" else permits.allowed & (breadth == "all")
    return _list_candidates(permits, running, wanted)


def candidates_among(permits: Permits, running: Topology, nodes: Bools) -> tuple[Candidates, Selection]:
    """The pins, the running links and all pairs of these nodes; and the running links as a selection of those."""
    candidates = _list_candidates(permits, running, nodes & nodes[:, None])
    chosen = candidates.one_of_each_pair(candidates.pinned) & (candidates.matching(running) >= 0)
    return candidates, Selection(chosen, running.slots.copy())


def _list_candidates(permits: Permits, running: Topology | None, wanted: Bools) -> Candidates:
    scene = permits.scene
    in_use = np.zeros_like(permits.serving)
    if running is not None:
        wanted[tuple(running.ends.T)] = True
        in_use[running.ends, running.ends[:, ::-1]] = 1 << running.antennas
    for pin in permits.pins:
        wanted[pin] = True
    pairs = upper_pairs((wanted | wanted.T) & permits.allowed)
    pairs = pairs[np.argsort(np.maximum(scene.distance_m[tuple(pairs.T)], NEAREST_M), kind="stable")]
    most = np.bitwise_count(permits.serving[pairs, pairs[:, ::-1]]).prod(1).clip(max=_MOST_ANTENNA_CHOICES).sum()
    ends, antennas, pair = np.empty((most, 2), np.int64), np.empty((most, 2), np.int64), np.empty(most, np.int64)
    count = _choose_antennas(pairs, permits.serving, in_use, ends, antennas, pair)
    ends, antennas, pair = ends[:count], antennas[:count], pair[:count]
    ports = ends * MOST_ANTENNAS + antennas * ~permits.drained[ends]
    pinned = np.zeros(count, bool)
    for pin in permits.pins:
        choices = np.flatnonzero((ends == pin).all(1))
        pinned[choices[np.isin(ports[choices], ports[pinned]).sum(1).argmin()]] = True
    return Candidates(ends, antennas, ports, pair, pinned, permits.drained, permits.locked_slot >= 0)


def _sparse_pairs(permits: Permits) -> Bools:
    scene, size = permits.scene, permits.scene.size
    wanted = np.zeros_like(permits.allowed)
    is_wanted_rank = np.zeros(size + max(PEER_RANKS) + 1, bool)
    is_wanted_rank[list(PEER_RANKS)] = True
    seen = np.empty(2**MOST_ANTENNAS, np.int64)
    _mark_peers(scene.nearest, permits.allowed, permits.serving, is_wanted_rank, seen, wanted)
    length_m = np.where(permits.allowed, scene.distance_m + 1e-9 * scene.rank, np.inf)
    _mark_forest(length_m, np.full(size, np.inf), np.arange(size), permits.drained.copy(), wanted)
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

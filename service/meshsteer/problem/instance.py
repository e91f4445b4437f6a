"""All that the solver knows of a network."""

from typing import NamedTuple

import networkx as nx
import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.problem.solution import Solution
from meshsteer.radio.budget import LinkBudget
from meshsteer.radio.nodes import MOST_ANTENNAS

UNLOCKED = -1


class Selection(NamedTuple):
    """A solution as the solver edits it: by candidate, whether chosen or not."""

    chosen: Bools  # [candidates]
    channels: Ints  # [candidates]
    backoff_db: Floats  # [candidates, 2]
    slots: Ints  # [nodes]

    @classmethod
    def untuned(cls, chosen: Bools, slots: Ints) -> "Selection":
        return cls(chosen, np.zeros(len(chosen), np.int64), np.zeros((len(chosen), 2)), slots)

    def copy(self) -> "Selection":
        return Selection(self.chosen.copy(), self.channels.copy(), self.backoff_db.copy(), self.slots.copy())


class Candidates(NamedTuple):
    """The links worth considering, strongest first. A pair has one for each choice of antennas, and may use one."""

    ends: Ints  # [candidates, 2], the lesser node first
    antennas: Ints  # [candidates, 2]
    ports: Ints  # [candidates, 2], numbered across the network: one an antenna, but one in all for a drained node
    pair: Ints  # [candidates], the first candidate with the same ends
    pinned: Bools  # [candidates]
    drained: Bools  # [nodes]
    locked_slot: Ints  # [nodes], or UNLOCKED

    def solution(self, selection: Selection) -> Solution:
        return Solution(self.ends, self.antennas, *selection[1:]).only(selection.chosen)

    def matching(self, links: Solution) -> Ints:
        """For each candidate, which of these links has the same ends, or -1."""
        table = np.full((len(self.drained),) * 2, -1, np.int16 if len(links.ends) < 2**15 else np.int32)
        table[links.ends[:, 0], links.ends[:, 1]] = np.arange(len(links.ends))
        return table[self.ends[:, 0], self.ends[:, 1]].astype(np.int64)

    def one_of_each_pair(self, preferred: Bools) -> Bools:
        """Of the candidates with the same ends, the preferred one, or else the first."""
        chosen: Bools = self.pair == np.arange(len(self.pair))
        chosen[self.pair[preferred]] = False
        return chosen | preferred

    def port_load(self, chosen: Bools) -> Ints:
        return np.bincount(self.ports[chosen].ravel(), minlength=len(self.drained) * MOST_ANTENNAS)

    def fit_slots(self, slots: Ints) -> Ints:
        """The slots nearest to these that honour every lock and let every pin link."""
        slots = np.where(self.locked_slot == UNLOCKED, slots, self.locked_slot)
        if not self.pinned.any():
            return slots
        graph = nx.Graph(self.ends[self.pinned].tolist())
        for group in nx.connected_components(graph):
            hops = nx.single_source_shortest_path_length(graph, min(group))
            nodes, colour = np.array(list(hops)), np.array(list(hops.values())) % 2
            free = self.locked_slot[nodes] == UNLOCKED
            weight = np.where(free, 1, len(nodes))
            colour ^= 2 * weight @ (colour != slots[nodes]) > weight.sum()
            slots[nodes[free]] = colour[free]
        return slots


class Prices(NamedTuple):
    """What is added to the score for reasons other than capacity: risks, and the cost of change."""

    link: Floats  # [candidates], for having it
    slot: Floats  # [nodes], for being in slot 1
    channel: Ints  # [candidates], the channel that it is on now, or -1
    retune: float = 0.0  # taken off for leaving that channel
    stickiness: float = 0.0  # about 1 where these hold links in place as firmly as by default

    @classmethod
    def none(cls, candidates: Candidates) -> "Prices":
        count = len(candidates.ends)
        return cls(np.zeros(count), np.zeros(len(candidates.drained)), np.full(count, -1))


class Instance(NamedTuple):
    budget: LinkBudget
    candidates: Candidates
    channels: Ints  # those that may be used
    is_gateway: Bools  # [nodes]: traffic is to and from these, or among all pairs if there are none
    nearest: Ints  # [nodes, nodes], for each node all the nodes, from itself to the faintest
    prior: Floats  # [candidates], a rough chance that a good solution has each
    prices: Prices
    movable: Bools  # [nodes]: links change only between these

    @property
    def size(self) -> int:
        return len(self.movable)

    @property
    def is_free(self) -> Bools:
        """The candidates that may be added or dropped."""
        return np.asarray(self.movable[self.candidates.ends].all(1) & ~self.candidates.pinned)

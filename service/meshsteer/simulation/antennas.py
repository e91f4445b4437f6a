"""Radios that obey a schedule, and know nothing of the plan behind it."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count, product

import numpy as np

from meshsteer.radio.frames import bearing_deg, body_axes, cartesian_m, level_axes, signed_turn_deg
from meshsteer.radio.nodes import DEFAULT_ANTENNAS, Node
from meshsteer.steering import BeamCommand, Schedule, Stage
from meshsteer.steering.build import DEFAULT_TIMING
from meshsteer.steering.paths import Key


@dataclass
class _Part:
    """One node's commands in one stage."""

    stage: Stage
    beams: list[BeamCommand] = field(default_factory=list)
    slot: int | None = None


class SimulatedAntennas:
    """A link is up when two radios in different slots and in range each hold a beam on the other, on one channel.

    An antenna is on the channel of its latest command, and is deaf to any peer that it holds on another. Finding a new
    peer, a retune and a slot flip each take one stage. Interference is not simulated. Either `obey` each whole
    schedule at once, or follow a clock with `receive` and `advance`, where a stage lasts `stage_s`.
    """

    def __init__(self, max_range_m: float, stage_s: float = DEFAULT_TIMING.stage_s, beamwidth_deg: float = 0) -> None:
        self.slots: dict[str, int] = {}
        self.beams: defaultdict[str, dict[str, BeamCommand]] = defaultdict(dict)
        """By node, then by peer: the last command."""
        self.channels: defaultdict[str, dict[int, int]] = defaultdict(dict)
        """By node, then by antenna."""
        self._max_range_m = max_range_m
        self._overreach_deg = beamwidth_deg / 2 + 1e-6  # a beam at its scan limit still covers this much more
        self._stage = timedelta(seconds=stage_s)
        self._now = datetime.min.replace(tzinfo=UTC)
        self._revisions = count()
        self._in_transit: list[tuple[datetime, int, Schedule, Collection[str] | None]] = []
        self._newest: dict[str, int] = {}
        self._pending: dict[str, list[_Part]] = {}
        self._busy_until: dict[Key, datetime] = {}
        """By node and the peer that it is finding or retuning to, or by the node twice while it flips."""
        self.move([])

    def move(self, nodes: Sequence[Node]) -> None:
        """Put the nodes where they now are. Those left out are switched off, and forget their beams and commands."""
        self._nodes = {node.id: (index, node) for index, node in enumerate(nodes)}
        self._position_m = cartesian_m(nodes)
        self._axes = body_axes(nodes) @ level_axes(nodes)
        for memory in self.slots, self.beams, self.channels, self._pending:
            for gone in memory.keys() - self._nodes.keys():
                del memory[gone]

    def obey(self, schedule: Schedule) -> list[set[Key]]:
        """Carry out the stages in order. Returns the links that were up all through each."""
        lasted = []
        for stage in schedule.stages:
            busy = {task for node, parts in _by_node([stage]).items() for task in self._carry_out(node, parts)}
            lasted.append(self._links_without(busy))
        named = _by_node(schedule.stages)
        for node in self.beams:
            self._drop_unnamed(node, named[node])
        return lasted

    def receive(self, schedule: Schedule, at: datetime, nodes: Collection[str] | None = None) -> None:
        """Have a schedule reach these nodes, or all, at this time. One that a later call's overtakes is ignored."""
        heapq.heappush(self._in_transit, (at, next(self._revisions), schedule, nodes))

    def advance(self, to: datetime) -> None:
        """Let time pass: take each schedule as it arrives, and carry out each stage when it is due."""
        while self._in_transit and self._in_transit[0][0] <= to:
            at, revision, schedule, nodes = heapq.heappop(self._in_transit)
            self._run_until(at)
            parts = _by_node(schedule.stages)
            for node in self._nodes if nodes is None else self._nodes.keys() & nodes:
                if revision > self._newest.get(node, -1):
                    self._newest[node] = revision
                    self._take(node, parts[node])
        self._run_until(to)

    def links(self) -> set[Key]:
        """The links that are up, each with the lesser id first."""
        return self._links_without({task for task, until in self._busy_until.items() if until > self._now})

    def _take(self, node: str, parts: list[_Part]) -> None:
        self._drop_unnamed(node, parts)
        overdue = [part for part in parts if part.stage.takes_effect <= self._now <= part.stage.expires]
        self._start(node, overdue, self._now)
        self._pending[node] = [part for part in parts if part.stage.takes_effect > self._now]

    def _run_until(self, time: datetime) -> None:
        self._now = max(self._now, time)
        for node, parts in self._pending.items():
            while parts and parts[0].stage.takes_effect <= time:
                part = parts.pop(0)
                self._start(node, [part], part.stage.takes_effect)

    def _start(self, node: str, parts: list[_Part], at: datetime) -> None:
        self._busy_until.update(dict.fromkeys(self._carry_out(node, parts), at + self._stage))

    def _carry_out(self, node: str, parts: list[_Part]) -> set[Key]:
        """Take the last command for each peer and for the slot. Returns what keeps the radio busy for a stage."""
        busy, beams = set(), [beam for part in parts for beam in part.beams]
        self.channels[node].update((beam.antenna, beam.channel) for beam in beams if beam.action != "release")
        for peer, beam in {beam.peer: beam for beam in beams}.items():
            if beam.action == "release":
                self.beams[node].pop(peer, None)
                continue
            if peer not in self.beams[node] or self.beams[node][peer].channel != beam.channel:
                busy.add((node, peer))
            self.beams[node][peer] = beam
        slots = [part.slot for part in parts if part.slot is not None]
        if slots and slots[-1] != self.slots.get(node):
            self.slots[node] = slots[-1]
            busy.add((node, node))
        return busy

    def _drop_unnamed(self, node: str, parts: list[_Part]) -> None:
        named = {beam.peer for part in parts for beam in part.beams}
        self.beams[node] = {peer: beam for peer, beam in self.beams[node].items() if peer in named}

    def _links_without(self, busy: set[Key]) -> set[Key]:
        return {
            (node, peer)
            for node in self._nodes
            for peer in self.beams[node]
            if node < peer
            and busy.isdisjoint(product((node, peer), repeat=2))
            and self._hears(node, peer)
            and self._hears(peer, node)
        }

    def _hears(self, node_id: str, peer_id: str) -> bool:
        beam, back = self.beams[node_id].get(peer_id), self.beams[peer_id].get(node_id)
        if beam is None or back is None or {self.slots.get(node_id), self.slots.get(peer_id)} != {0, 1}:
            return False
        if not beam.channel == back.channel == self.channels[node_id].get(beam.antenna):
            return False
        (index, node), (peer_index, _) = self._nodes[node_id], self._nodes[peer_id]
        antennas = node.antennas or DEFAULT_ANTENNAS
        offset_m = self._axes[index] @ (self._position_m[peer_index] - self._position_m[index])
        if beam.antenna >= len(antennas) or np.linalg.norm(offset_m) > self._max_range_m:
            return False
        azimuth_deg, elevation_deg = bearing_deg(offset_m)
        antenna = antennas[beam.antenna]
        past_limit_deg = abs(signed_turn_deg(azimuth_deg - antenna.mount_deg)) - antenna.scan_limit_deg
        overhead = np.hypot(*offset_m[:2]) < 1
        return bool(overhead or past_limit_deg * np.cos(np.radians(elevation_deg)) <= self._overreach_deg)


def _by_node(stages: Iterable[Stage]) -> defaultdict[str, list[_Part]]:
    by_node = defaultdict(list)
    for stage in stages:
        parts = {change.id: _Part(stage, slot=change.slot) for change in stage.slots}
        for beam in stage.beams:
            parts.setdefault(beam.node, _Part(stage)).beams.append(beam)
        for node, part in parts.items():
            by_node[node].append(part)
    return by_node

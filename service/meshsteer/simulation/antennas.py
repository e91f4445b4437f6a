"""Radios that obey a schedule, and know nothing of the plan behind it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from meshsteer.radio.frames import bearing_deg, body_axes, cartesian_m, level_axes, signed_turn_deg
from meshsteer.radio.nodes import DEFAULT_ANTENNAS, Node
from meshsteer.steering import BeamCommand, Schedule, Stage

Key = tuple[str, str]


class SimulatedAntennas:
    """A link is up when two radios in different slots and in range each hold a beam on the other.

    Finding a new peer and retuning each take one stage. Interference is not simulated.
    """

    def __init__(self, max_range_m: float) -> None:
        self.slots: dict[str, int] = {}
        self.beams: defaultdict[str, dict[str, BeamCommand]] = defaultdict(dict)
        """By node, then by peer: the last command."""
        self._max_range_m = max_range_m
        self.move([])

    def move(self, nodes: Sequence[Node]) -> None:
        """Put the nodes where they now are. Those left out are switched off, and forget their beams."""
        self._nodes = {node.id: (index, node) for index, node in enumerate(nodes)}
        self._position_m = cartesian_m(nodes)
        self._axes = body_axes(nodes) @ level_axes(nodes)
        for gone in self.slots.keys() - self._nodes.keys():
            del self.slots[gone]
            self.beams.pop(gone, None)

    def obey(self, schedule: Schedule) -> list[set[Key]]:
        """Carry out the stages in order. Returns the links that were up all through each."""
        lasted = [self._obey_stage(stage) for stage in schedule.stages]
        named = {(beam.node, beam.peer) for stage in schedule.stages for beam in stage.beams}
        for node, beams in self.beams.items():
            self.beams[node] = {peer: beam for peer, beam in beams.items() if (node, peer) in named}
        return lasted

    def links(self) -> set[Key]:
        """The links that are up, each with the lesser id first."""
        return {
            (node, peer)
            for node in self._nodes
            for peer in self.beams[node]
            if node < peer and self._hears(node, peer) and self._hears(peer, node)
        }

    def _obey_stage(self, stage: Stage) -> set[Key]:
        interrupted = {change.id for change in stage.slots}
        searching = {(beam.node, beam.peer) for beam in stage.beams if beam.peer not in self.beams[beam.node]}
        self.slots.update((change.id, change.slot) for change in stage.slots)
        for beam in stage.beams:
            if beam.action == "release":
                self.beams[beam.node].pop(beam.peer, None)
            else:
                self.beams[beam.node][beam.peer] = beam
        return {key for key in self.links() if interrupted.isdisjoint(key) and searching.isdisjoint([key, key[::-1]])}

    def _hears(self, node_id: str, peer_id: str) -> bool:
        beam = self.beams[node_id].get(peer_id)
        if beam is None or {self.slots.get(node_id), self.slots.get(peer_id)} != {0, 1}:
            return False
        (index, node), (peer_index, _) = self._nodes[node_id], self._nodes[peer_id]
        antennas = node.antennas or DEFAULT_ANTENNAS
        offset_m = self._axes[index] @ (self._position_m[peer_index] - self._position_m[index])
        if beam.antenna >= len(antennas) or np.linalg.norm(offset_m) > self._max_range_m:
            return False
        steer_deg = signed_turn_deg(bearing_deg(offset_m)[0] - antennas[beam.antenna].mount_deg)
        overhead = np.hypot(*offset_m[:2]) < 1
        return bool(overhead or abs(steer_deg) <= antennas[beam.antenna].scan_limit_deg + 1e-6)

"""Where antennas must point a moment from now."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Floats, Ints
from meshsteer.radio.frames import bearing_deg, body_axes, cartesian_m, level_axes, signed_turn_deg, velocities_mps
from meshsteer.radio.nodes import DEFAULT_ANTENNAS, MOST_ANTENNAS, Node
from meshsteer.steering.timeline import End

# Past this, a straight line says less about a node than its last fix does.
LONGEST_PREDICTION_S = 10.0


class Aim(NamedTuple):
    azimuth_deg: float
    elevation_deg: float
    body_azimuth_deg: float
    body_elevation_deg: float
    off_boresight_deg: float


class Predictor:
    """Carries each node on in a straight line from its last fix, at its last attitude."""

    def __init__(self, nodes: Sequence[Node], fix_ages_s: Mapping[str, float]) -> None:
        self._nodes = nodes
        self._fix_ages_s = fix_ages_s
        self._index = {node.id: index for index, node in enumerate(nodes)}

    def holds(self, ends: Sequence[End], max_range_m: float) -> list[bool]:
        """Whether each antenna could still serve its peer, at the last fixes."""
        if not ends:
            return []
        angles_deg, limit_deg, distance_m = self._aim(ends, None)
        return list((np.abs(angles_deg[:, -1]) <= limit_deg + 1e-7) & (distance_m <= max_range_m))

    def facing(self, node: str, peer: str) -> int:
        """The first antenna that can serve the peer, or else 0."""
        return int(np.argmax(self.holds([End(node, antenna, peer) for antenna in range(MOST_ANTENNAS)], np.inf)))

    def predict(self, ends: Sequence[End], delays_s: Sequence[float]) -> list[Aim]:
        """Where each peer is after its delay. Only `off_boresight_deg` stops at the scan limit."""
        if not ends:
            return []
        angles_deg, limit_deg, _ = self._aim(ends, np.array(delays_s))
        angles_deg = angles_deg.round(4) + 0.0  # As in a plan, and with no negative zero.
        angles_deg[:, [0, 2]] %= 360
        angles_deg[:, -1] = angles_deg[:, -1].clip(-limit_deg, limit_deg)
        return list(map(Aim._make, angles_deg.tolist()))

    @cached_property
    def _frames(self) -> tuple[Floats, Floats, Floats]:
        return cartesian_m(self._nodes), level_axes(self._nodes), body_axes(self._nodes)

    def _aim(self, beams: Sequence[End], delays_s: Floats | None) -> tuple[Floats, Floats, Floats]:
        """The fields of `Aim` [beam, 5], the scan limits and the distances."""
        position_m, level, body = self._frames
        ends = np.array([(self._index[beam.node], self._index[beam.peer]) for beam in beams]).T  # [2, beam]
        ends_m = position_m[ends] if delays_s is None else position_m[ends] + self._travel_m(level, ends, delays_s)
        offset_m = np.einsum("bij,bj->bi", level[ends[0]], ends_m[1] - ends_m[0])
        in_body_m = np.einsum("bij,bj->bi", body[ends[0]], offset_m)
        (azimuth, body_azimuth), (elevation, body_elevation) = bearing_deg(np.stack([offset_m, in_body_m]))
        mount_deg, limit_deg = np.array([self._sector_deg(beam) for beam in beams]).T
        overhead = np.hypot(in_body_m[:, 0], in_body_m[:, 1]) < 1  # Any antenna serves such a peer.
        steer_deg = np.where(overhead, 0.0, signed_turn_deg(body_azimuth - mount_deg))
        angles_deg = np.stack([azimuth, elevation, body_azimuth, body_elevation, steer_deg], -1)
        return angles_deg, limit_deg, np.linalg.norm(offset_m, axis=-1)

    def _travel_m(self, level: Floats, ends: Ints, delays_s: Floats) -> Floats:
        ages_s = np.array([self._fix_ages_s.get(node.id, 0.0) for node in self._nodes])
        ahead_s = np.minimum(ages_s[ends] + delays_s, LONGEST_PREDICTION_S)
        travel_m: Floats = velocities_mps(self._nodes, level)[ends] * ahead_s[..., None]
        return travel_m

    def _sector_deg(self, beam: End) -> tuple[float, float]:
        antennas = self._nodes[self._index[beam.node]].antennas or DEFAULT_ANTENNAS
        if beam.antenna >= len(antennas):  # The node has lost this antenna since the previous plan.
            return 0.0, -1.0
        return antennas[beam.antenna].mount_deg, antennas[beam.antenna].scan_limit_deg

"""All nodes at one instant: distances, bearings, and which antennas can serve which peers."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.graphs import parts, upper_pairs
from meshsteer.jit import kernel
from meshsteer.radio import frames
from meshsteer.radio.budget import NEAREST_M, free_space_budget
from meshsteer.radio.heights import NEAREST_HORIZON_M, guess_heights_m, horizons_m, with_heights
from meshsteer.radio.nodes import DEFAULT_ANTENNAS, MOST_ANTENNAS, Node
from meshsteer.radio.settings import Radio

AntennaSets = NDArray[np.uint8]  # one bit an antenna

_ROUNDING_DEG = 1e-7  # so that no bearing falls between two sectors that meet


class Pointing(NamedTuple):
    """From each end of some links to the other, each [links, 2]."""

    azimuth_deg: Floats
    elevation_deg: Floats
    body_azimuth_deg: Floats
    body_elevation_deg: Floats
    off_boresight_deg: Floats
    margin_deg: Floats  # left to the sector's edge; negative outside it


class Scene:
    """Nodes are indexed in the order of their ids, so that the order of a request changes nothing."""

    def __init__(self, nodes: Sequence[Node], radio: Radio) -> None:
        self.radio = radio
        stated = sorted(nodes, key=lambda node: node.id)
        self.guessed_heights_m = guess_heights_m(stated)
        self.nodes = with_heights(stated, self.guessed_heights_m)
        self.horizon_m = horizons_m(stated) if radio.max_range_m > NEAREST_HORIZON_M else np.full(len(stated), np.inf)
        self.ids = [node.id for node in self.nodes]
        self.index = {node_id: i for i, node_id in enumerate(self.ids)}
        self.size = len(self.nodes)
        self.points_m = frames.cartesian_m(self.nodes)
        self.level_axes = frames.level_axes(self.nodes)
        self.body_axes = frames.body_axes(self.nodes) @ self.level_axes  # rows are Cartesian
        self.mount_deg, self.scan_limit_deg = _antenna_tables(self.nodes)
        self.distance_m = np.empty((self.size, self.size))
        self.in_range: Bools = np.zeros((self.size, self.size), bool)
        self.serving: AntennaSets = np.zeros((self.size, self.size), np.uint8)  # of i toward j; none out of range
        _survey(
            self.points_m,
            self.body_axes,
            self.mount_deg,
            self.scan_limit_deg,
            float(radio.max_range_m),
            self.horizon_m,
            self.distance_m,
            self.in_range,
            self.serving,
        )
        self.budget = free_space_budget(radio, self.points_m, self.distance_m)

    def range_m(self, ends: Ints) -> Floats:
        """How long each of these links may be."""
        return np.asarray(np.minimum(self.radio.max_range_m, self.horizon_m[ends].sum(1)))

    @cached_property
    def island(self) -> Ints:
        """Each node's island, labelled by its least node."""
        return parts(self.size, upper_pairs(self.in_range))

    @cached_property
    def nearest(self) -> Ints:
        """For each node, all nodes from itself outward [nodes, nodes]."""
        # Nodes at one point would all pick the same peers, so ties go to the next in order.
        apart = np.abs(np.arange(self.size)[:, None] - np.arange(self.size))
        return np.argsort(np.maximum(self.distance_m, NEAREST_M) + 1e-9 * apart, 1)

    @cached_property
    def rank(self) -> Ints:
        """Where j stands among i's neighbours [nodes, nodes]: 1 for the nearest."""
        rank = np.empty_like(self.nearest)
        np.put_along_axis(rank, self.nearest, np.arange(self.size), 1)
        return rank

    def pointing(self, ends: Ints, antennas: Ints, ahead_s: float = 0.0) -> Pointing:
        offset_m = self.offset_m(ends, ahead_s)[..., None]
        in_body_m = (self.body_axes[ends] @ offset_m)[..., 0]
        body_azimuth_deg, body_elevation_deg = frames.bearing_deg(in_body_m)
        has_bearing = np.hypot(in_body_m[..., 0], in_body_m[..., 1]) >= NEAREST_M
        off_boresight_deg = frames.signed_turn_deg(body_azimuth_deg - self.mount_deg[ends, antennas]) * has_bearing
        return Pointing(
            *frames.bearing_deg((self.level_axes[ends] @ offset_m)[..., 0]),
            body_azimuth_deg,
            body_elevation_deg,
            off_boresight_deg,
            self.scan_limit_deg[ends, antennas] - np.abs(off_boresight_deg),
        )

    def offset_m(self, ends: Ints, ahead_s: float = 0.0) -> Floats:
        """From each end to the other [links, 2, 3], once the nodes have flown straight for a while."""
        points_m = self.points_m + ahead_s * self.velocity_mps if ahead_s else self.points_m
        return points_m[ends[:, ::-1]] - points_m[ends]

    @cached_property
    def accuracy_m(self) -> Floats:
        """Of each node's position; zero where it is taken as exact."""
        return np.array([node.accuracy_m or 0.0 for node in self.nodes])

    @cached_property
    def heading_accuracy_deg(self) -> Floats:
        return np.array([node.heading_accuracy_deg or 0.0 for node in self.nodes])

    @cached_property
    def velocity_mps(self) -> Floats:
        return frames.velocities_mps(self.nodes, self.level_axes)


def _antenna_tables(nodes: Sequence[Node]) -> tuple[Floats, Floats]:
    """Mounts and scan limits [nodes, antennas]. An antenna that a node lacks has a negative limit."""
    tables = np.full((2, len(nodes), MOST_ANTENNAS), -1.0)
    fitted = [(slice(i, i + 1), node.antennas) for i, node in enumerate(nodes) if node.antennas]
    for rows, antennas in [(slice(None), list(DEFAULT_ANTENNAS)), *fitted]:
        padding = [-1.0] * (MOST_ANTENNAS - len(antennas))
        tables[0, rows] = [antenna.mount_deg for antenna in antennas] + padding
        tables[1, rows] = [antenna.scan_limit_deg for antenna in antennas] + padding
    return tables[0], tables[1]


@kernel
def _survey(
    points_m: Floats,
    body_axes: Floats,
    mount_deg: Floats,
    scan_limit_deg: Floats,
    range_m: float,
    horizon_m: Floats,
    distance_m: Floats,
    in_range: Bools,
    serving: AntennaSets,
) -> None:
    for node in range(len(points_m)):
        for peer in range(len(points_m)):
            square = right = ahead = 0.0
            for axis in range(3):
                offset = points_m[peer, axis] - points_m[node, axis]
                square += offset * offset
                right += offset * body_axes[node, 0, axis]
                ahead += offset * body_axes[node, 1, axis]
            distance_m[node, peer] = math.sqrt(square)
            if peer == node or distance_m[node, peer] > min(range_m, horizon_m[node] + horizon_m[peer]):
                continue
            in_range[node, peer] = True
            azimuth_deg = math.degrees(math.atan2(right, ahead))
            has_bearing = right * right + ahead * ahead >= NEAREST_M**2
            for antenna in range(MOST_ANTENNAS):
                limit_deg = scan_limit_deg[node, antenna]
                if limit_deg < 0:
                    break
                turn_deg = azimuth_deg - mount_deg[node, antenna]
                turn_deg = abs(turn_deg - 360 * math.floor(turn_deg / 360 + 0.5))
                if turn_deg <= limit_deg + _ROUNDING_DEG or not has_bearing:
                    serving[node, peer] |= 1 << antenna

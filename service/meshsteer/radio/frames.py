"""Coordinate frames: Cartesian, each node's east-north-up, and its body."""

from collections.abc import Sequence

import numpy as np
import pymap3d

from meshsteer.arrays import Floats
from meshsteer.radio.nodes import Node

FAR_IN_RANGES = 10  # no network reaches this far from its nearest node
_BOOTING_DEG = 0.001


def cartesian_m(nodes: Sequence[Node], with_height: bool = True) -> Floats:
    """Positions [n, 3]: as given if local, Earth-centred if WGS84."""
    if nodes and nodes[0].is_geodetic:
        lat, lon, alt = np.array([(node.lat_deg, node.lon_deg, node.alt_m or 0.0) for node in nodes]).T
        return np.stack(pymap3d.geodetic2ecef(lat, lon, alt * with_height), -1)
    return np.array([(node.x_m, node.y_m, (node.z_m or 0.0) * with_height) for node in nodes], float).reshape(-1, 3)


def placed_at(nodes: Sequence[Node], points_m: Floats) -> list[Node]:
    """The nodes straight above or below other Cartesian points, each at the height that it has."""
    names = "x_m", "y_m"
    if nodes and nodes[0].is_geodetic:
        names, points_m = ("lat_deg", "lon_deg"), np.column_stack(pymap3d.ecef2geodetic(*points_m.T))
    return [
        node.model_copy(update=dict(zip(names, place, strict=True)))
        for node, place in zip(nodes, points_m[:, :2].tolist(), strict=True)
    ]


def is_at_zeros(node: Node) -> bool:
    """Within about 100 m of (0, 0), which is what a receiver reports while it has no fix."""
    return node.is_geodetic and max(abs(node.lat_deg or 0), abs(node.lon_deg or 0)) <= _BOOTING_DEG


def lacks_fix(nodes: Sequence[Node], max_range_m: float) -> list[bool]:
    """Which nodes are at (0, 0) while all the others are far from there."""
    at_zeros = [is_at_zeros(node) for node in nodes]
    if any(at_zeros) and not all(at_zeros):
        points_m = cartesian_m(nodes)
        apart_m = np.linalg.norm(points_m[np.logical_not(at_zeros)] - points_m[at_zeros.index(True)], axis=1)
        if apart_m.min() > FAR_IN_RANGES * max_range_m:
            return at_zeros
    return [False] * len(nodes)


def level_axes(nodes: Sequence[Node]) -> Floats:
    """Each node's east, north and up, as rows of Cartesian unit vectors [n, 3, 3]."""
    if not (nodes and nodes[0].is_geodetic):
        return np.tile(np.eye(3), (len(nodes), 1, 1))
    lat, lon = np.array([(node.lat_deg, node.lon_deg) for node in nodes]).T[:, :, None]
    return np.stack(pymap3d.enu2uvw(*np.eye(3), lat, lon), -1)


def body_axes(nodes: Sequence[Node]) -> Floats:
    """Each node's right, nose and top, as rows of east-north-up unit vectors [n, 3, 3]."""
    attitude = [(node.heading_deg or 0.0, node.pitch_deg or 0.0, node.roll_deg or 0.0) for node in nodes]
    angles = np.radians(attitude).reshape(-1, 3).T
    (sin_h, sin_p, sin_r), (cos_h, cos_p, cos_r) = np.sin(angles), np.cos(angles)
    nose = [sin_h * cos_p, cos_h * cos_p, sin_p]
    wing, top = np.array([[cos_h, -sin_h, 0 * sin_h], [-sin_h * sin_p, -cos_h * sin_p, cos_p]])  # before the roll
    return np.array([cos_r * wing - sin_r * top, nose, sin_r * wing + cos_r * top]).transpose(2, 0, 1)


def velocities_mps(nodes: Sequence[Node], level: Floats) -> Floats:
    """Cartesian [n, 3], from the nodes' `level_axes`. Zero where unknown, and for a fixed node."""
    stated = [None if node.fixed else node.velocity for node in nodes]
    level_mps = np.array([(v.east_mps, v.north_mps, v.up_mps) if v else (0.0, 0.0, 0.0) for v in stated])
    return np.asarray((level_mps.reshape(-1, 1, 3) @ level)[:, 0])


def bearing_deg(offset: Floats) -> tuple[Floats, Floats]:
    """Azimuth in [0, 360) and elevation of vectors [..., 3] given as right, ahead and up."""
    right, ahead, up = offset[..., 0], offset[..., 1], offset[..., 2]
    # Twice, because a tiny negative angle rounds up to 360.
    azimuth = np.degrees(np.arctan2(right, ahead)) % 360 % 360
    return azimuth, np.degrees(np.arctan2(up, np.hypot(right, ahead)))


def signed_turn_deg(angle_deg: Floats) -> Floats:
    """The same angle, in [-180, 180)."""
    return (angle_deg + 180) % 360 - 180

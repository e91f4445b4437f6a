"""Coordinate frames: Cartesian, each node's east-north-up, and its body."""

from collections.abc import Sequence

import numpy as np
import pymap3d

from meshsteer.arrays import Floats
from meshsteer.radio.nodes import Node


def cartesian_m(nodes: Sequence[Node]) -> Floats:
    """Positions [n, 3]: as given if local, Earth-centred if WGS84."""
    if nodes and nodes[0].is_geodetic:
        lat, lon, alt = np.array([(node.lat_deg, node.lon_deg, node.alt_m or 0.0) for node in nodes]).T
        return np.stack(pymap3d.geodetic2ecef(lat, lon, alt), -1)
    return np.array([(node.x_m, node.y_m, node.z_m or 0.0) for node in nodes], float).reshape(-1, 3)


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


def bearing_deg(offset: Floats) -> tuple[Floats, Floats]:
    """Azimuth in [0, 360) and elevation of vectors [..., 3] given as right, ahead and up."""
    right, ahead, up = offset[..., 0], offset[..., 1], offset[..., 2]
    # Twice, because a tiny negative angle rounds up to 360.
    azimuth = np.degrees(np.arctan2(right, ahead)) % 360 % 360
    return azimuth, np.degrees(np.arctan2(up, np.hypot(right, ahead)))


def signed_turn_deg(angle_deg: Floats) -> Floats:
    """The same angle, in [-180, 180)."""
    return (angle_deg + 180) % 360 - 180

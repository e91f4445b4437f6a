"""Fleets that move for ever within a bounded area. Distances and speeds scale with the radio's range."""

from abc import ABC, abstractmethod

import numpy as np
import pymap3d

from meshsteer.arrays import Floats
from meshsteer.radio.frames import bearing_deg, signed_turn_deg
from meshsteer.radio.nodes import Node, Velocity

ORIGIN_DEG = (44.2, 3.4)
FASTEST_MPS = 250.0


class Fleet(ABC):
    """Positions [n, 3] and velocities [n, 3] are east, north and up from the origin."""

    position_m: Floats
    velocity_mps: Floats

    def __init__(self, prefix: str, count: int, max_range_m: float, seed: int) -> None:
        self.ids = [f"{prefix}-{number:0{len(str(count))}}" for number in range(1, count + 1)]
        self._range_m = max_range_m
        self._speed_mps = min(max_range_m / 100, FASTEST_MPS)
        self._rng = np.random.default_rng(seed)

    @abstractmethod
    def advance(self, seconds: float) -> None: ...

    def nodes(self) -> list[Node]:
        """What each node would report now, in WGS84."""
        east, north, height = self.position_m.T
        lat, lon, _ = pymap3d.enu2geodetic(east, north, 0.0, *ORIGIN_DEG, 0.0)
        fixes = np.column_stack([lat, lon, height, bearing_deg(self.velocity_mps)[0], self.velocity_mps[:, :2]])
        return [
            Node(
                id=name,
                lat_deg=lat_deg,
                lon_deg=lon_deg,
                alt_m=alt_m,
                heading_deg=heading_deg,
                velocity=Velocity(east_mps=east_mps, north_mps=north_mps),
            )
            for name, (lat_deg, lon_deg, alt_m, heading_deg, east_mps, north_mps) in zip(
                self.ids, fixes.tolist(), strict=True
            )
        ]


class Swarm(Fleet):
    """Aircraft that each patrol round their own station, from one random waypoint to the next."""

    TURN_DEG_PER_S = 6.0

    def __init__(self, count: int, max_range_m: float, seed: int = 0) -> None:
        super().__init__("uav", count, max_range_m, seed)
        # A sunflower's spiral spreads any number of stations evenly.
        rank = np.arange(count, dtype=np.float64)
        spiral = _unit(137.508 * rank) * np.sqrt(rank + 0.5)[:, None] * 0.27 * max_range_m
        self._station_m = spiral * [1.15, 0.85, 0]
        self._station_m[:, 2] = self._rng.uniform(0.04, 0.1, count) * min(max_range_m, 50_000)
        self._waypoint_m = self._near_stations()
        self._heading_deg = self._rng.uniform(0, 360, count)
        self.position_m = (self._station_m + self._near_stations()) / 2
        self.velocity_mps = _unit(self._heading_deg) * self._speed_mps

    def advance(self, seconds: float) -> None:
        for _ in range(steps := int(np.ceil(seconds))):
            self._fly(seconds / steps)

    def _fly(self, seconds: float) -> None:
        # Wider than the turning circle, or an aircraft could orbit its waypoint for ever.
        arrival_m = 1.2 * self._speed_mps / np.radians(self.TURN_DEG_PER_S)
        arrived = np.linalg.norm(self._waypoint_m - self.position_m, axis=-1) < arrival_m
        self._waypoint_m[arrived] = self._near_stations()[arrived]
        turn_deg = signed_turn_deg(bearing_deg(self._waypoint_m - self.position_m)[0] - self._heading_deg)
        self._heading_deg += np.clip(turn_deg, -self.TURN_DEG_PER_S * seconds, self.TURN_DEG_PER_S * seconds)
        self.velocity_mps = _unit(self._heading_deg) * self._speed_mps
        self.position_m = self.position_m + self.velocity_mps * seconds

    def _near_stations(self) -> Floats:
        offset_m: Floats = _unit(self._rng.uniform(0, 360, len(self.ids))) * 0.25 * self._range_m
        return self._station_m + offset_m


class Convoy(Fleet):
    """Vehicles on a winding ring road, whose gaps stretch and close."""

    def __init__(self, count: int, max_range_m: float, seed: int = 0) -> None:
        super().__init__("truck", count, max_range_m, seed)
        self._phase = self._rng.uniform(0, 2 * np.pi, count)
        self._radius_m = max(count / 12, 1) * max_range_m
        self._elapsed_s = 0.0
        self.advance(0.0)

    def advance(self, seconds: float) -> None:
        self._elapsed_s += seconds
        self.position_m = self._at(self._elapsed_s)
        self.velocity_mps = (self._at(self._elapsed_s + 0.01) - self.position_m) / 0.01

    def _at(self, elapsed_s: float) -> Floats:
        lead = 0.6 * self._speed_mps * elapsed_s / self._range_m
        along_m = (lead - 0.28 * np.arange(len(self.ids)) + 0.08 * np.sin(3 * lead + self._phase)) * self._range_m
        radius_m = self._radius_m + 0.18 * self._range_m * np.sin(4 * along_m / self._range_m)
        return _unit(np.degrees(along_m / self._radius_m)) * radius_m[:, None]


def _unit(azimuth_deg: Floats) -> Floats:
    angle = np.radians(azimuth_deg)
    return np.stack([np.sin(angle), np.cos(angle), np.zeros_like(angle)], -1)

"""A node at one instant: where it is, which way it faces and what antennas it has."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from meshsteer.fields import Flag, Integer, Message, NodeId, Number

MOST_ANTENNAS = 8

AntennaIndex = Annotated[Integer, Field(ge=0, lt=MOST_ANTENNAS)]
Coordinate = Annotated[Number, Field(ge=-1e7, le=1e7)]
Height = Annotated[Number, Field(ge=-1e6, le=1e6)]
Angle = Annotated[Number, Field(ge=-360, le=360)]
Speed = Annotated[Number, Field(ge=-2e4, le=2e4)]


class Antenna(Message):
    """One steerable antenna. It reaches any elevation."""

    mount_deg: Angle
    """Where it faces, clockwise from the node's nose."""
    scan_limit_deg: Number = Field(45.0, gt=0, le=180)
    """How far it steers to either side."""


DEFAULT_ANTENNAS = tuple(Antenna(mount_deg=90.0 * k) for k in range(4))


class Velocity(Message):
    """Metres a second in the node's own east-north-up frame."""

    east_mps: Speed
    north_mps: Speed
    up_mps: Speed = 0.0


class Node(Message):
    """A position is either local (`x_m`, `y_m`, `z_m`) or WGS84 (`lat_deg`, `lon_deg`, `alt_m`)."""

    id: NodeId
    x_m: Coordinate | None = None
    """East."""
    y_m: Coordinate | None = None
    """North."""
    z_m: Height | None = None
    """Up."""
    lat_deg: Number | None = Field(None, ge=-90, le=90)
    lon_deg: Number | None = Field(None, ge=-180, le=180)
    alt_m: Height | None = None
    """Height above the ellipsoid."""
    heading_deg: Angle | None = None
    """Where the nose points, clockwise from true north."""
    pitch_deg: Number | None = Field(None, ge=-90, le=90)
    """Nose up is positive."""
    roll_deg: Number | None = Field(None, ge=-180, le=180)
    """Right wing down is positive."""
    velocity: Velocity | None = None
    antennas: list[Antenna] | None = Field(None, min_length=1, max_length=MOST_ANTENNAS)
    """Front, right, back and left, each steering 45 degrees to either side, unless given."""
    accuracy_m: Number | None = Field(None, ge=0, le=1e4)
    """The position's typical error: its root mean square, as a receiver's horizontal accuracy gives it."""
    heading_accuracy_deg: Number | None = Field(None, ge=0, le=180)
    """The heading's typical error, likewise."""
    fixed: Flag | None = None
    """It does not move, as a mast does not. It is never predicted, and silence never makes it stale or lost."""

    @model_validator(mode="after")
    def _has_one_kind_of_position(self) -> Self:
        local, geodetic = (self.x_m, self.y_m, self.z_m), (self.lat_deg, self.lon_deg, self.alt_m)
        if local.count(None) < 3 and geodetic.count(None) < 3:
            raise ValueError("mixes local coordinates (x_m, y_m, z_m) with WGS84 ones (lat_deg, lon_deg, alt_m)")
        if None in local[:2] and None in geodetic[:2]:
            raise ValueError("needs both x_m and y_m, or both lat_deg and lon_deg")
        return self

    @property
    def is_geodetic(self) -> bool:
        return self.lat_deg is not None

    @property
    def height_m(self) -> float | None:
        return self.z_m if self.lat_deg is None else self.alt_m

    def at_height(self, height_m: float) -> Self:
        return self.model_copy(update={"alt_m" if self.is_geodetic else "z_m": height_m})


def check_together(nodes: Sequence[Node]) -> None:
    """Raise ValueError unless the nodes have distinct ids and one kind of coordinates."""
    seen: set[str] = set()
    for node in nodes:
        if node.id in seen:
            raise ValueError(f"node {node.id!r} is listed twice")
        if node.is_geodetic != nodes[0].is_geodetic:
            raise ValueError(f"mixed coordinate kinds: of {nodes[0].id!r} and {node.id!r}, one is local and one WGS84")
        seen.add(node.id)

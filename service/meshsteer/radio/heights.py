"""Heights: those that nodes leave out, the level of the sea, and the horizon."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from meshsteer.arrays import Floats
from meshsteer.radio.frames import cartesian_m
from meshsteer.radio.nodes import Node

GEOID_FILE = Path(__file__).with_name("egm96.npz")  # every half degree, from 90 S and 180 W
_HORIZON_M_A_ROOT_M = 4120.0  # on a smooth Earth, with the usual refraction
_LOWEST_ANTENNA_M = 2.0
NEAREST_HORIZON_M = 2 * _HORIZON_M_A_ROOT_M * _LOWEST_ANTENNA_M**0.5


def guess_heights_m(nodes: Sequence[Node]) -> dict[str, float]:
    """A height for each node that states none, if any other does: theirs, weighted steeply toward the nearest."""
    unknown = [node for node in nodes if node.height_m is None]
    if len(unknown) in (0, len(nodes)):
        return {}
    known = [node for node in nodes if node.height_m is not None]
    offset_m = cartesian_m(unknown)[:, None] - cartesian_m(known, with_height=False)
    weight = (1 + np.linalg.norm(offset_m, axis=-1)) ** -4
    heights_m = weight @ np.array([node.height_m for node in known]) / weight.sum(1)
    return dict(zip((node.id for node in unknown), heights_m.round(2).tolist(), strict=True))


def with_heights(nodes: Sequence[Node], guessed_m: dict[str, float] | None = None) -> list[Node]:
    """The nodes, with guesses for the heights that they leave out."""
    guessed_m = guess_heights_m(nodes) if guessed_m is None else guessed_m
    return [node.at_height(guessed_m[node.id]) if node.id in guessed_m else node for node in nodes]


def sea_level_m(lat_deg: Floats, lon_deg: Floats) -> Floats:
    """Mean sea level above the WGS84 ellipsoid, by the EGM96 geoid."""
    grid_m = _geoid_m()
    (north, east), (row, column) = np.modf([2 * (lat_deg + 90), 2 * (lon_deg + 180)])
    rows, columns = np.minimum([row, row + 1], len(grid_m) - 1), np.mod([column, column + 1], grid_m.shape[1])
    corners_m = grid_m[rows.astype(int)[:, None], columns.astype(int)]
    return np.asarray(np.einsum("ijn,in,jn->n", corners_m, [1 - north, north], [1 - east, east]))


def horizons_m(nodes: Sequence[Node]) -> Floats:
    """How far each node sees. A pair sees as far as its two together; without a WGS84 height there is no limit."""
    reach_m = np.full(len(nodes), np.inf)
    if stated := [index for index, node in enumerate(nodes) if node.alt_m is not None]:
        lat_deg, lon_deg, alt_m = np.array([(nodes[i].lat_deg, nodes[i].lon_deg, nodes[i].alt_m) for i in stated]).T
        above_sea_m = alt_m - sea_level_m(lat_deg, lon_deg)
        above_ground_m = above_sea_m - min(0.0, above_sea_m.min())  # some land lies below the sea
        reach_m[stated] = _HORIZON_M_A_ROOT_M * np.sqrt(np.maximum(above_ground_m, _LOWEST_ANTENNA_M))
    return reach_m


@cache
def _geoid_m() -> Floats:
    with np.load(GEOID_FILE) as grids:
        return np.asarray(grids["decimetres"] / 10)

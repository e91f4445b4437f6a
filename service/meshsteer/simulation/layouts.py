"""Random layouts, for training, benchmarks and trying things out."""

import math
from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from meshsteer.arrays import Floats
from meshsteer.radio.nodes import Node

Shape = Literal["uniform", "clusters", "convoy"]
SHAPES: tuple[Shape, ...] = get_args(Shape)
RANGE_M = 2000.0  # the radio range that the layouts are sized for


def zone_side_m(count: int) -> float:
    """Up to 32 nodes share one square, which gives link lengths like the paper's. More keep that density."""
    return RANGE_M * math.sqrt(3 * max(1, count / 32))


def random_layout(rng: np.random.Generator, count: int, shape: Shape = "uniform") -> list[Node]:
    heading_deg = rng.uniform(0, 360, count)
    if shape == "convoy":
        heading_deg = (rng.uniform(0, 360) + np.cumsum(rng.normal(0, 12, count))) % 360
        step_m = rng.uniform(100, 500, count) * 1j * np.exp(-1j * np.radians(heading_deg))
        road_m = np.cumsum(step_m)
        return nodes_at(rng.normal(np.stack([road_m.real, road_m.imag], 1), 60), heading_deg)
    if shape == "clusters":
        camps_m = rng.uniform(0, zone_side_m(count), (max(2, count // 6), 2))
        return nodes_at(rng.normal(rng.choice(camps_m, count), 200), heading_deg)
    return nodes_at(rng.uniform(0, zone_side_m(count), (count, 2)), heading_deg)


def nodes_at(points_m: Floats, heading_deg: Floats) -> list[Node]:
    """Nodes at local points [n, 2] or [n, 3]."""
    return [
        Node(id=f"n{i:04}", x_m=x, y_m=y, z_m=height[0] if height else None, heading_deg=heading)
        for i, ((x, y, *height), heading) in enumerate(zip(points_m.tolist(), heading_deg.tolist(), strict=True))
    ]


def displaced(rng: np.random.Generator, nodes: Sequence[Node], amplitude: float) -> list[Node]:
    """The paper's move: a Gaussian step, cut off at three sigma, of at most `amplitude` of the zone's diagonal."""
    steps = rng.normal(size=(len(nodes), 2))
    steps /= np.maximum(3, np.hypot(*steps.T))[:, None]
    steps_m = steps * amplitude * math.sqrt(2) * zone_side_m(len(nodes))
    return [
        node.model_copy(update={"x_m": node.x_m + east_m, "y_m": node.y_m + north_m})
        for node, (east_m, north_m) in zip(nodes, steps_m.tolist(), strict=True)
    ]

"""Cutting a large network into pieces that can be worked on one at a time."""

import numpy as np

from meshsteer.arrays import Floats, Ints


def tiles(points_m: Floats, nodes: Ints, most: int, rng: np.random.Generator) -> list[Ints]:
    """Cut the nodes into compact groups of at most this many, along random lines."""
    if len(nodes) <= most:
        return [np.sort(nodes)]
    centred_m = points_m[nodes] - points_m[nodes].mean(0)
    direction = centred_m.T @ (centred_m @ rng.normal(size=3))  # leans toward the long axis
    order = nodes[np.argsort(centred_m @ direction, kind="stable")]
    count = -(-len(nodes) // most)
    first = len(nodes) * int(rng.integers(max(1, count // 3), count // 2 + 1)) // count
    return tiles(points_m, order[:first], most, rng) + tiles(points_m, order[first:], most, rng)

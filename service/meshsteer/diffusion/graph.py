"""A network as the model reads it: what stays the same from one denoising step to the next."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from meshsteer.arrays import Ints
from meshsteer.jit import kernel
from meshsteer.radio.budget import NEAREST_M
from meshsteer.radio.closeness import closeness
from meshsteer.radio.scene import Scene

PEERS_A_PORT = 8
# Columns of `Graph.links`, `Graph.nodes` and `Graph.sides`.
IS_REAL, PRIOR, MARGINAL, POWER, SNR, ROOT_PATH, LENGTH = range(7)
POSE, PLACE = slice(1, 5), slice(5, 7)
ANGLES, SURROUNDINGS = slice(0, 2), slice(2, 9)
SETTINGS = 3


class Graph(NamedTuple):
    """Arrays or tensors, with a batch axis in front once stacked. A side is one end of one link.

    Link 0 is not real: padding and absent entries point to it.
    """

    nodes: Any  # [nodes, 7]
    links: Any  # [links, 7]
    sides: Any  # [links, 2, 9]
    settings: Any  # [SETTINGS]
    reach: Any  # [links, 2, nodes], of each side's beam toward every node but its target
    ends: Any  # [links, 2], each side's node
    antennas: Any  # [links, 2]
    port_sides: Any  # [nodes, antennas, peers], the nearest sides of each antenna, as 2 link + end
    link_between: Any  # [nodes, nodes]


def build_graph(scene: Scene, members: Ints, ends: Ints, antennas: Ints, peers: int = PEERS_A_PORT) -> Graph:
    """For some nodes in rising order, and links among them, shortest first, with no pair twice."""
    size, radio = len(members), scene.radio
    local = np.searchsorted(members, ends)
    offset_m = (scene.points_m[members] - scene.points_m[members].mean(0)) @ scene.level_axes[members[0]].T
    radius_m = np.linalg.norm(offset_m, axis=1)
    span_m = max(np.sqrt(np.mean(radius_m**2)), NEAREST_M)
    spacing_m = np.maximum(scene.distance_m[members, scene.nearest[members, min(3, scene.size - 1)]], NEAREST_M)
    heading = np.radians([scene.nodes[node].heading_deg or 0.0 for node in members])
    nodes = [np.ones(size), *offset_m.T[:2] / span_m, np.sin(heading), np.cos(heading), radius_m / span_m]
    nodes.append(np.log(spacing_m / span_m))

    links = np.zeros((len(ends) + 1, 7), np.float32)
    budget = scene.budget.among(members)
    reach, snr = budget.reach(local).reshape(-1, 2, size), budget.full_snr(local).min(1)
    reach[np.arange(len(ends))[:, None], :, local] = 0
    links[1:, SNR], links[1:, ROOT_PATH] = np.minimum(snr, budget.max_snr), np.sqrt(snr)
    links[1:, POWER] = np.minimum(1, budget.max_snr / snr)
    port_sides = np.zeros((size, antennas.max() + 1, peers), np.int64)
    port_size, port_rank = np.zeros(port_sides.shape[:2], np.int64), np.empty_like(ends)
    _list_sides(local, antennas, port_sides, port_size, port_rank)
    length_m = np.maximum(scene.distance_m[tuple(ends.T)], NEAREST_M)
    prior = closeness(scene, ends)
    links[1:, IS_REAL], links[1:, PRIOR], links[:, MARGINAL] = 1, prior, min(prior.mean(), 0.5)
    links[1:, LENGTH] = length_m / radio.max_range_m
    link_between = np.zeros((size, size), np.int64)
    link_between[local, local[:, ::-1]] = np.arange(1, len(links))[:, None]

    direction = (offset_m[local[:, ::-1]] - offset_m[local]) / length_m[:, None, None]
    sides = [
        direction[..., 0],
        direction[..., 1],
        np.abs(direction[..., 2]),
        (direction * offset_m[local]).sum(-1) / span_m,  # a beam that points outward meets fewer others
        np.log(scene.rank[ends, ends[:, ::-1]]) - 1.5,
        np.log(length_m[:, None] / spacing_m[local]).clip(-4, 4),
        np.log1p(port_rank),
        np.log(port_size[local, antennas]) - 1,
        np.log(length_m / span_m).clip(-6, 2)[:, None].repeat(2, 1) + 1,
    ]
    settings = np.log([size / 24, radio.beamwidth_deg / 60, 1.5 * span_m / radio.max_range_m])
    return Graph(
        np.stack(nodes, 1, dtype=np.float32),
        links,
        _after_blank(np.stack(sides, 2, dtype=np.float32)),
        settings.clip(-2, 1).astype(np.float32),
        _after_blank(reach),
        _after_blank(local),
        _after_blank(antennas),
        port_sides,
        link_between,
    )


def stack_padded(arrays: Sequence[Any], shape: Sequence[int] | None = None) -> Any:
    """Stack along a new first axis, with zeros up to this shape, or to the largest."""
    if len(arrays) == 1 and shape in (None, arrays[0].shape):
        return arrays[0][None]
    stacked = np.zeros((len(arrays), *(shape or np.max([array.shape for array in arrays], 0))), arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return stacked


def _after_blank(array: Any) -> Any:
    return np.concatenate([np.zeros_like(array[:1]), array])


@kernel
def _list_sides(ends: Ints, antennas: Ints, port_sides: Ints, port_size: Ints, port_rank: Ints) -> None:
    for link in range(len(ends)):
        for side in range(2):
            row, antenna = ends[link, side], antennas[link, side]
            port_rank[link, side] = port_size[row, antenna]
            if port_size[row, antenna] < port_sides.shape[2]:
                port_sides[row, antenna, port_size[row, antenna]] = 2 * (link + 1) + side
            port_size[row, antenna] += 1

"""What the model is told at each step. It is part of the exported graph, so training and serving cannot differ.

Slots appear only as agreement between two nodes, since inverting them all changes nothing.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from meshsteer.diffusion import graph as g
from meshsteer.diffusion.config import ModelConfig
from meshsteer.diffusion.net.wiring import Wiring, size_on

_DOUBLINGS = 9  # resistance follows walks of up to 2^9 hops


class Features(NamedTuple):
    nodes: Tensor  # [B, N, F]
    links: Tensor  # [B, M, F]
    sides: Tensor  # [B, M, 2, F]


def feature_widths(config: ModelConfig) -> tuple[int, int, int]:
    sectors = int(config.sector_features)
    return (4 + sectors, 13, 11 + 2 * sectors) if config.radio_features else (4 + sectors, 5, 4 + 4 * sectors)


def describe(
    config: ModelConfig, graph: g.Graph, wiring: Wiring, links: Tensor, belief: Tensor, slots: Tensor, level: Tensor
) -> Features:
    """From noisy `links` and the `belief` in them [B, M, 1], noisy `slots` [B, N, 1] and their `level` [B, 1, 1]."""
    spin = 2 * slots - 1
    agreement = wiring.own(spin).prod(2)
    by_node, by_side = [], []
    by_link = [links, belief, agreement, agreement * level**2, graph.links[..., g.LENGTH, None]]
    if config.sector_features:
        counts = wiring.port_sums(torch.cat([links, belief], -1))
        by_node.append(counts[..., 1:].sum(2) - 2)
        by_side.append(wiring.own_port(counts))
    if config.radio_features:
        heard = _heard(graph, wiring, belief, spin * level)
        snr = graph.links[..., g.SNR, None]
        bits = torch.log2(1 + snr / (1 + heard[..., 0] + heard[..., 2]).amax(2, keepdim=True))
        remoteness, resistance = _resistance(graph, wiring, belief * (bits / 4 + 0.05))
        by_node += [graph.nodes[..., g.PLACE], remoteness]
        by_link += [graph.links[..., g.PRIOR, None], torch.log1p(snr) / 2 - 2, bits / 2 - 1.5, resistance]
        by_link.append(torch.log(graph.links[..., g.POWER, None] + 0.01) / 2)
        by_side += [graph.sides[..., g.SURROUNDINGS], torch.log1p(heard) / 2 - 1]
        by_side.append(torch.log((1 + heard[..., :1]) / (1 + snr[:, :, None])).clamp(max=4) / 2)
    else:
        by_node.append(graph.nodes[..., g.POSE])
        by_side.append(wiring.own(graph.nodes[..., g.POSE]))
        if config.sector_features:
            by_side.append(graph.sides[..., g.ANGLES])
    return Features(torch.cat(by_node, -1), torch.cat(by_link, -1), torch.cat(by_side, -1))


def _between_nodes(graph: g.Graph, by_link: Tensor) -> Tensor:
    """[B, M, 1] to [B, N, N]."""
    return by_link[..., 0].gather(1, graph.link_between.flatten(1)).view_as(graph.link_between)


def _heard(graph: g.Graph, wiring: Wiring, belief: Tensor, spin: Tensor) -> Tensor:
    """What each side would hear of the believed links [B, M, 2, 3].

    That is: from other links as the slots stand, the same if its node flipped, and from its own node's peers.
    """
    sent = graph.reach * (belief * graph.links[..., g.POWER, None])[..., None]
    arriving = wiring.by_port(sent).flatten(2, 3).sum(2).transpose(1, 2)  # [B, receiver, sender]
    opposed = arriving * (0.5 - 0.5 * spin * spin.transpose(1, 2))
    wanted = _between_nodes(graph, belief * (graph.links[..., g.POWER] * graph.links[..., g.ROOT_PATH])[..., None])
    fields = (opposed, arriving - opposed, wanted)
    return torch.stack([(wiring.own(field) * graph.reach).sum(-1) for field in fields], -1).clamp(min=0)


def _resistance(graph: g.Graph, wiring: Wiring, weight: Tensor) -> tuple[Tensor, Tensor]:
    """How remote each node is [B, N, 2], and how much each link would shorten paths [B, M, 4]."""
    real = wiring.node_mask * wiring.node_mask.transpose(1, 2)
    adjacency = _between_nodes(graph, weight) + 1e-4 * real / wiring.node_count
    degree = adjacency.sum(2, keepdim=True) * (1 + 2**-_DOUBLINGS) + 2e-3
    # The Laplacian's inverse, as a sum over random walks: matrix products export, and solvers do not.
    walk = adjacency / degree
    inverse = torch.eye(walk.shape[1], device=walk.device) / degree
    for doubling in range(_DOUBLINGS):
        walk = walk @ walk if doubling else walk
        inverse = inverse + walk @ inverse
    for axis in (1, 2):
        inverse = (inverse - (inverse * real).sum(axis, keepdim=True) / wiring.node_count) * real
    # Higher powers single out the few tightest cuts. Each is scaled to a trace of 1.
    powers = [inverse]
    for _ in range(2):
        scaled = powers[-1] / (powers[-1].square().sum((1, 2), keepdim=True).sqrt() + 1e-9)
        powers.append(scaled @ scaled)
    flat = torch.stack(powers, -1).flatten(1, 2)  # [B, N N, 3]
    size, device = walk.shape[1], walk.device

    def entries(index: Tensor) -> Tensor:
        return flat.gather(1, index[..., None].expand(-1, -1, 3))

    diagonal = entries((torch.arange(size, device=device) * size_on(device, size + 1)).expand(len(walk), -1))
    between = entries(graph.ends[..., 0] * size_on(device, size) + graph.ends[..., 1])
    across = (wiring.own(diagonal).sum(2) - 2 * between).clamp(min=0)
    scale = torch.cat([torch.ones_like(wiring.node_count), wiring.node_count, wiring.node_count], -1)
    by_link = torch.cat([torch.log(across * scale + 0.02) / 2, (across[..., :1] * weight).clamp(max=1)], -1)
    return torch.log((diagonal * scale)[..., :2].clamp(min=0) + 0.05) / 2, by_link

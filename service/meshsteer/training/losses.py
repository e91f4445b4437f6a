"""The reconstruction loss, and the paper's three added ones, on predicted chances."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, relu

from meshsteer.diffusion.graph import ANGLES, Graph
from meshsteer.diffusion.net.denoiser import Prediction
from meshsteer.diffusion.net.wiring import Wiring


def reconstruction_losses(predicted: Prediction, links: Tensor, slots: Tensor, wiring: Wiring) -> dict[str, Tensor]:
    """Cross-entropies, in nats a node."""
    opposed = wiring.own(slots[..., None]).sum(2)[..., 0] % 2
    terms = {
        "links": (predicted.links, links, wiring.link_mask),
        "slots": (predicted.slots, slots, wiring.node_mask),
        "opposed": (predicted.opposed, opposed, wiring.link_mask),
    }
    return {
        name: binary_cross_entropy_with_logits(logits, target, mask[..., 0], reduction="sum") / wiring.node_mask.sum()
        for name, (logits, target, mask) in terms.items()
    }


def parity_loss(links: Tensor, slots: Tensor, wiring: Wiring) -> Tensor:
    """Equation 11: links [B, M, 1] between nodes whose slots [B, N, 1] are alike."""
    own, peer = wiring.own(slots).unbind(2)
    return ((links * (1 - (own - peer).abs())).sum(1) / (1 + links.sum(1))).mean()


def sector_loss(links: Tensor, wiring: Wiring) -> Tensor:
    """Equation 9: links beyond the first on an antenna, for each node."""
    return relu(wiring.port_sums(links) - 1).sum() / wiring.node_mask.sum()


def cosine_loss(links: Tensor, graph: Graph, wiring: Wiring) -> Tensor:
    """Equation 10: 1 plus the mean cosine between two links of a node, each pair weighted by its chance."""
    weight = links[:, :, None].expand(-1, -1, 2, -1)
    direction = graph.sides[..., ANGLES] * weight
    terms = torch.cat([direction, direction.square().sum(-1, keepdim=True), weight, weight.square()], -1)
    east, north, own_squares, total, squares = wiring.by_port(terms).sum((2, 3)).unbind(-1)
    mean_cosine = (east.square() + north.square() - own_squares) / (total.square() - squares + 0.1)
    return 1 + mean_cosine.sum() / wiring.node_mask.sum()

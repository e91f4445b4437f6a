"""The paper's two one-shot rivals, GraphVAE and GT-VAE. They are for comparison, and never served."""

import torch
from torch import Tensor, nn

from meshsteer.diffusion.config import ModelConfig
from meshsteer.diffusion.graph import LENGTH, POSE, Graph
from meshsteer.diffusion.net.denoiser import Prediction
from meshsteer.diffusion.net.features import Features
from meshsteer.diffusion.net.transformer import GraphTransformer, perceptron
from meshsteer.diffusion.net.wiring import Wiring

LATENT_WIDTH = 16


class Autoencoder(nn.Module):
    """Encodes a topology as one vector, and decodes that given the nodes: by perceptrons, or by a transformer."""

    def __init__(self, config: ModelConfig, with_transformer: bool) -> None:
        super().__init__()
        width = config.width
        self.encoder = GraphTransformer(config.model_copy(update={"blocks": 1}), (5, 2, 4), 1)
        self.moments = nn.Linear(width, 2 * LATENT_WIDTH)
        self.transformer = GraphTransformer(config, (4, 1, 4), LATENT_WIDTH) if with_transformer else None
        if not with_transformer:
            self.node_decoder = perceptron(4 + LATENT_WIDTH, 4 * width, width)
            self.link_decoder = perceptron(2 * width + 1, 4 * width, width)
        self.link_head, self.slot_head = perceptron(width, width, 2), perceptron(width, width, 1)

    def forward(self, graph: Graph, links: Tensor, slots: Tensor) -> tuple[Prediction, Tensor]:
        """The reconstruction, and the latent's divergence from its prior in nats a node."""
        wiring = Wiring(graph)
        pose, length, sides = _geometry(graph, wiring)
        seen = Features(torch.cat([pose, slots[..., None]], -1), torch.cat([length, links[..., None]], -1), sides)
        by_node, _ = self.encoder(seen, torch.zeros_like(wiring.node_count), wiring)
        pooled = (by_node * wiring.node_mask).sum(1, keepdim=True) / wiring.node_count
        mean, log_variance = self.moments(pooled).chunk(2, -1)
        latent = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        divergence = 0.5 * (mean.square() + log_variance.exp() - 1 - log_variance).sum() / wiring.node_mask.sum()
        return self.decode(graph, latent), divergence

    def decode(self, graph: Graph, latent: Tensor) -> Prediction:
        wiring = Wiring(graph)
        pose, length, sides = _geometry(graph, wiring)
        if self.transformer:
            by_node, by_link = self.transformer(Features(pose, length, sides), latent, wiring)
        else:
            by_node = self.node_decoder(torch.cat([pose, latent.expand(-1, pose.shape[1], -1)], -1))
            ends = wiring.own(by_node)
            by_link = self.link_decoder(torch.cat([ends.sum(2), ends.prod(2), length], -1))
        links, opposed = self.link_head(by_link).unbind(-1)
        return Prediction(links, self.slot_head(by_node)[..., 0], opposed)


def _geometry(graph: Graph, wiring: Wiring) -> Features:
    pose = graph.nodes[..., POSE]
    return Features(pose, graph.links[..., LENGTH, None], wiring.own(pose))

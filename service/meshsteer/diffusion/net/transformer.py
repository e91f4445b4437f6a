"""The graph transformer, with FiLM from a per-graph condition and CAM tokens on nodes and links."""

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, relu

from meshsteer.diffusion.config import ModelConfig
from meshsteer.diffusion.net.features import Features
from meshsteer.diffusion.net.wiring import Wiring


def perceptron(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class CamToken(nn.Module):
    """Equations 3 to 8: one token reads the whole graph, then scales and shifts each node and link."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width = config.width
        self.softmax = config.cam == "softmax"
        # Keys and values are linear, so they fold into the query and the update, and no link needs projecting.
        self.query = nn.Linear(width, 2 * width)
        self.update = perceptron(2 * width, width, width)
        self.affinity = nn.Linear(width, 2 * width)
        self.modulation = nn.Parameter(0.02 * torch.randn(2, 2, width))

    def forward(self, token: Tensor, nodes: Tensor, links: Tensor, wiring: Wiring) -> tuple[Tensor, Tensor, Tensor]:
        scale = token.shape[-1] ** -0.5
        read = []
        for query, items, mask in zip(
            (self.query(token) * scale).chunk(2, -1), (nodes, links), (wiring.node_mask, wiring.link_mask), strict=True
        ):
            score, real = query @ items.transpose(1, 2), mask.transpose(1, 2)
            # Without the softmax the token counts, and counts are per node so that they suit any size.
            weight = (score + 1e4 * (real - 1)).softmax(-1) if self.softmax else score * real / (4 * wiring.node_count)
            read.append(weight @ items)
        token = token + self.update(torch.cat(read, -1))
        changed = []
        for key, items, (gain, shift) in zip(
            (self.affinity(token) * scale).chunk(2, -1), (nodes, links), self.modulation, strict=True
        ):
            changed.append(items + (items @ key.transpose(1, 2)) * (items * gain + shift))
        return token, changed[0], changed[1]


class Block(nn.Module):
    """Each antenna attends to its candidate links; nodes gather their antennas; links hear back from both ends."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width = config.width
        self.cam = None if config.cam == "off" else CamToken(config)
        self.query, self.key, self.value, self.gate, self.shift = (nn.Linear(width, width) for _ in range(5))
        self.score = nn.Linear(width, config.heads, bias=False)
        self.merge = nn.Linear(config.heads * width, width, bias=False)
        self.node_update = perceptron(2 * width, 2 * width, width)
        self.answer = nn.Linear(width, width)
        self.link_update = perceptron(width, width, width)

    def forward(
        self, token: Tensor, nodes: Tensor, links: Tensor, sides: Tensor, film: tuple[Tensor, ...], wiring: Wiring
    ) -> tuple[Tensor, Tensor, Tensor]:
        h, e = (
            layer_norm(x, x.shape[-1:]) * gain + shift for x, gain, shift in ((nodes, *film[:2]), (links, *film[2:]))
        )
        if self.cam:
            token, h, e = self.cam(token, h, e, wiring)
        affinity = wiring.own(self.query(h)) * wiring.peer(self.key(h))
        message = relu(
            affinity + wiring.peer(self.value(h)) * self.gate(e)[:, :, None] + self.shift(e)[:, :, None] + sides
        )
        message = message * wiring.link_mask[..., None]  # [B, M, 2, D]
        offered = wiring.by_port(message)  # [B, N, A, K, D]; empty places score 0, so an antenna can attend to none
        attention = self.score(offered).transpose(3, 4).softmax(-1)
        ports = self.merge((attention @ offered).flatten(3))  # [B, N, A, D]
        nodes = nodes + self.node_update(torch.cat([h, relu(ports).sum(2)], -1))
        answer = relu(message + wiring.own_port(ports + self.answer(nodes)[:, :, None]))
        return token, nodes, links + self.link_update(answer.sum(2))


class GraphTransformer(nn.Module):
    def __init__(self, config: ModelConfig, feature_widths: tuple[int, int, int], condition_width: int) -> None:
        super().__init__()
        width = config.width
        self.embed_nodes, self.embed_links = (nn.Linear(inputs, width) for inputs in feature_widths[:2])
        self.embed_sides = nn.Linear(feature_widths[2], width)
        self.mix_links = nn.Linear(width, width)
        self.film = perceptron(condition_width, width, 4 * width * config.blocks)
        self.register_buffer(
            "neutral_film",
            torch.tensor([1.0, 0.0]).repeat(2 * config.blocks).repeat_interleave(width),
            persistent=False,
        )
        self.token = nn.Parameter(torch.randn(1, 1, width))
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.blocks))

    def forward(self, features: Features, condition: Tensor, wiring: Wiring) -> tuple[Tensor, Tensor]:
        """Embeddings of the nodes [B, N, D] and links [B, M, D], given a condition [B, 1, C]."""
        sides, links = self.embed_sides(features.sides), self.embed_links(features.links)
        links = links + self.mix_links(relu(sides + links[:, :, None]).sum(2))
        nodes, token = self.embed_nodes(features.nodes), self.token
        film = (self.film(condition) + self.neutral_film).chunk(4 * len(self.blocks), -1)
        for index, block in enumerate(self.blocks):
            token, nodes, links = block(token, nodes, links, sides, film[4 * index : 4 * index + 4], wiring)
        return layer_norm(nodes, nodes.shape[-1:]), layer_norm(links, links.shape[-1:])

"""The denoiser, and one step of the reverse process round it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from meshsteer.diffusion import schedule
from meshsteer.diffusion.config import ModelConfig
from meshsteer.diffusion.graph import MARGINAL, PRIOR, SETTINGS, Graph
from meshsteer.diffusion.net.features import describe, feature_widths
from meshsteer.diffusion.net.transformer import GraphTransformer, perceptron
from meshsteer.diffusion.net.wiring import Wiring


class Prediction(NamedTuple):
    """Logits of the clean topology."""

    links: Tensor  # [B, M]
    slots: Tensor  # [B, N]
    opposed: Tensor  # [B, M], that a candidate's ends are in different slots; only training uses it


class Denoiser(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.transformer = GraphTransformer(config, feature_widths(config), SETTINGS + 3)
        self.link_head = perceptron(config.width, config.width, 3)
        self.slot_head = perceptron(config.width, config.width, 1)

    def forward(self, graph: Graph, links: Tensor, slots: Tensor, level: Tensor) -> Prediction:
        """From noisy links [B, M] and slots [B, N] at a signal level [B, 1]."""
        wiring = Wiring(graph)
        marginal = graph.links[..., MARGINAL] * self.config.link_surplus
        prior = graph.links[..., PRIOR if self.config.radio_features else MARGINAL]
        belief = schedule.belief(links, prior, level, marginal)[..., None] * wiring.link_mask
        noisy = links[..., None] * wiring.link_mask
        features = describe(self.config, graph, wiring, noisy, belief, slots[..., None], level[..., None])
        condition = torch.cat([graph.settings, 2 * level - 1, level.sqrt(), torch.log(1.01 - level) / 2], -1)
        by_node, by_link = self.transformer(features, condition[:, None], wiring)
        # Each head corrects what the variable's own noisy value says.
        link, opposed, as_they_are = (3 * self.link_head(by_link)).unbind(-1)
        spin = 2 * slots - 1
        stays = 3 * self.slot_head(by_node)[..., 0] + _logit((1 + level) / 2)
        opposed = opposed - as_they_are * wiring.own(spin[..., None]).prod(2)[..., 0]
        return Prediction(link + _logit(belief[..., 0]), spin * stays, opposed)


class ReverseStep(nn.Module):
    """Predict, guide and draw: all of one step, so that sampling never leaves the device.

    Links and slots travel as one vector of M + N variables.
    """

    def __init__(self, denoiser: Denoiser) -> None:
        super().__init__()
        self.denoiser = denoiser

    def forward(
        self, graph: Graph, marginal: Tensor, guidance: Tensor, noisy: Tensor, levels: Tensor, noise: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`levels` [B, 3] holds this signal level, the next, and the sharpness. All else is [B, M + N].

        Returns the next noisy values, and the chance that each clean value is 1.
        """
        level, next_level, sharpness = levels[:, :1], levels[:, 1:2], levels[:, 2:]
        link_count = graph.links.shape[1]
        predicted = self.denoiser(graph, noisy[:, :link_count], noisy[:, link_count:], level)
        logits = torch.cat([predicted.links, predicted.slots], 1) + guidance
        chance = schedule.reverse_chance(noisy, (logits * sharpness).sigmoid(), level, next_level, marginal)
        return (noise < chance).to(noisy.dtype), logits.sigmoid()


def _logit(chance: Tensor) -> Tensor:
    return torch.log((chance + 0.01) / (1.01 - chance))

"""Everything that decides a training run, and the named ones."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from meshsteer.diffusion.config import ModelConfig


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    kind: Literal["diffusion", "graph_vae", "transformer_vae"] = "diffusion"
    model: ModelConfig = ModelConfig()
    updates: int = 32_000
    nodes_a_batch: int = 400
    first_rate: float = 4e-3
    last_rate: float = 3e-5
    optimiser: Literal["adamw", "muon"] = "muon"
    """Muon trains the hidden matrices, and AdamW the rest."""
    weight_decay: float = 0.03
    parity_weight: float = 0.1
    sector_weight: float = 0.1
    cosine_weight: float = 0.02
    stages: tuple[float, float] = (0.25, 0.5)
    """How far into the run the parity loss starts, and then the sector and cosine losses, which grow to the end."""
    only_size: int | None = None
    """Leave out the networks of other sizes."""
    seed: int = 0

    def loss_weights(self, progress: float) -> dict[str, float]:
        growth = max(0.0, progress - self.stages[1]) / (1 - self.stages[1])
        return {
            "links": 1.0,
            "slots": 1.0,
            "opposed": 0.2,
            "latent": 1.0,
            "parity": self.parity_weight * (progress >= self.stages[0]),
            "sector": self.sector_weight * growth,
            "cosine": self.cosine_weight * growth,
        }


SHIPPED = Recipe()

PAPER = Recipe(
    model=ModelConfig(width=128, blocks=10, heads=4, radio_features=False, all_pairs=True, link_surplus=1.5),
    updates=27_500,  # 30 epochs of 22,000 networks
    first_rate=1e-4,
    last_rate=1e-7,
    optimiser="adamw",
    weight_decay=0.1,
    parity_weight=1.0,
    sector_weight=1.0,
    cosine_weight=0.2,
    stages=(1 / 3, 2 / 3),
    only_size=16,
    nodes_a_batch=384,
)

RECIPES = {"shipped": SHIPPED, "paper": PAPER}

"""The training loop. It saves as it goes, and carries on from what it finds saved."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from meshsteer.diffusion import schedule
from meshsteer.diffusion.graph import MARGINAL
from meshsteer.diffusion.net.denoiser import Denoiser
from meshsteer.diffusion.net.wiring import Wiring
from meshsteer.training import losses
from meshsteer.training.autoencoders import Autoencoder
from meshsteer.training.data import LabelledNetwork
from meshsteer.training.examples import Batch, Example, collate, make_examples, plan_epoch
from meshsteer.training.muon import Muon
from meshsteer.training.recipes import Recipe

CHECKPOINT_FILE = "checkpoint.pt"
_SAVE_EVERY = 250
_WARM_UP_UPDATES = 100
_HELD_OUT = 0.02


def set_up_torch(device: str, threads: int) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise ValueError("device 'cuda' is not available: it needs an NVIDIA GPU and a CUDA build of torch")
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # they are many times slower, and too small to matter


def build_model(recipe: Recipe) -> Denoiser | Autoencoder:
    torch.manual_seed(recipe.seed)
    if recipe.kind == "diffusion":
        return Denoiser(recipe.model)
    return Autoencoder(recipe.model, with_transformer=recipe.kind == "transformer_vae")


def load_run(run_dir: Path) -> tuple[Recipe, Denoiser | Autoencoder, dict[str, Any]]:
    saved = torch.load(run_dir / CHECKPOINT_FILE, map_location="cpu")
    recipe = Recipe.model_validate(saved["recipe"])
    model = build_model(recipe)
    model.load_state_dict(saved["model"])
    return recipe, model.eval(), saved


def train(
    recipe: Recipe,
    networks: Sequence[LabelledNetwork],
    run_dir: Path,
    device: str = "cpu",
    report: Callable[[str], None] = print,
) -> None:
    model = build_model(recipe)
    saved: dict[str, Any] = {"update": 0, "seconds": 0.0, "optimisers": []}
    if (run_dir / CHECKPOINT_FILE).exists():
        saved_recipe, model, saved = load_run(run_dir)
        if saved_recipe != recipe:
            raise ValueError(f"{run_dir} holds a run with another recipe: give that one, or a new folder")
    if saved["update"] >= recipe.updates:
        return
    optimisers = _optimisers(recipe, model.to(device).train())
    for optimiser, state in zip(optimisers, saved["optimisers"], strict=False):
        optimiser.load_state_dict(state)
    examples = make_examples([one for one in networks if recipe.only_size in (None, len(one.nodes))], recipe.model)
    if len(examples) < 2:
        raise ValueError(f"training needs at least 2 networks with links, and the data has {len(examples)}")
    held_count = max(1, int(_HELD_OUT * len(examples)))
    held_out, examples = examples[:held_count], examples[held_count:]
    epoch_length = len(plan_epoch(examples, recipe.nodes_a_batch, np.random.default_rng(0)))
    epoch: list[Any] = []
    run_dir.mkdir(parents=True, exist_ok=True)
    began_s = time.perf_counter() - saved["seconds"]
    for update in range(saved["update"], recipe.updates):
        # Every draw follows from the update's number, so a resumed run is the same run.
        if update % epoch_length == 0 or not epoch:
            rng = np.random.default_rng([recipe.seed, update // epoch_length])
            epoch = plan_epoch(examples, recipe.nodes_a_batch, rng)
        torch.manual_seed(recipe.seed * 10**7 + update)
        batch = collate([examples[index] for index in epoch[update % epoch_length % len(epoch)]], device)
        weights = recipe.loss_weights(update / recipe.updates)
        model.zero_grad()
        torch.autograd.backward([weights[name] * loss for name, loss in _losses(model, batch, weights).items()])
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _learning_rate(recipe, update)
            optimiser.step()
        if (update + 1) % _SAVE_EVERY == 0 or update + 1 == recipe.updates:
            saved |= {
                "recipe": recipe.model_dump(mode="json"),
                "model": model.state_dict(),
                "optimisers": [optimiser.state_dict() for optimiser in optimisers],
                "update": update + 1,
                "seconds": time.perf_counter() - began_s,
                "networks": len(examples),
                "held_out": _held_out_losses(model, held_out, recipe, device),
            }
            torch.save(saved, run_dir / "checkpoint.part")
            (run_dir / "checkpoint.part").replace(run_dir / CHECKPOINT_FILE)
            shown = ", ".join(f"{name} {value:.4f}" for name, value in saved["held_out"].items())
            report(f"update {update + 1} of {recipe.updates}, {saved['seconds']:.0f} s; held-out loss: {shown}")


def record_of(saved: dict[str, Any]) -> dict[str, Any]:
    """A checkpoint without its tensors."""
    return {key: value for key, value in saved.items() if key not in ("model", "optimisers")}


def _optimisers(recipe: Recipe, model: nn.Module) -> list[torch.optim.Optimizer]:
    hidden = [p for p in model.parameters() if recipe.optimiser == "muon" and p.ndim == 2 and min(p.shape) >= 16]
    others = [p for p in model.parameters() if not any(p is matrix for matrix in hidden)]
    adamw = torch.optim.AdamW(others, weight_decay=recipe.weight_decay, fused=True)
    return [adamw, Muon(hidden, recipe.weight_decay)] if hidden else [adamw]


def _learning_rate(recipe: Recipe, update: int) -> float:
    fall = (1 + math.cos(math.pi * update / recipe.updates)) / 2
    return (recipe.last_rate + (recipe.first_rate - recipe.last_rate) * fall) * min(1, (update + 1) / _WARM_UP_UPDATES)


def _losses(model: Denoiser | Autoencoder, batch: Batch, weights: dict[str, float]) -> dict[str, Tensor]:
    graph, links, slots = batch
    wiring, terms = Wiring(graph), {}
    if isinstance(model, Autoencoder):
        predicted, terms["latent"] = model(graph, links, slots)
    else:
        # One time from each equal stretch, which steadies the gradient.
        times = (torch.randperm(len(links)) + torch.rand(len(links))) / len(links)
        level = torch.tensor(schedule.signal_level(times.numpy()[:, None]), dtype=links.dtype, device=links.device)
        marginal = graph.links[..., MARGINAL] * model.config.link_surplus
        noisy_links = torch.bernoulli(schedule.noised_chance(links, level, marginal))
        predicted = model(graph, noisy_links, torch.bernoulli(schedule.noised_chance(slots, level, 0.5)), level)
    terms |= losses.reconstruction_losses(predicted, links, slots, wiring)
    link_chance = predicted.links.sigmoid()[..., None] * wiring.link_mask
    if weights["parity"]:
        terms["parity"] = losses.parity_loss(link_chance, predicted.slots.sigmoid()[..., None], wiring)
    if weights["sector"]:
        terms["sector"] = losses.sector_loss(link_chance, wiring)
    if weights["cosine"]:
        terms["cosine"] = losses.cosine_loss(link_chance, graph, wiring)
    return terms


@torch.no_grad()
def _held_out_losses(
    model: Denoiser | Autoencoder, examples: list[Example], recipe: Recipe, device: str
) -> dict[str, float]:
    torch.manual_seed(0)
    seen = defaultdict(list)
    for indices in plan_epoch(examples, recipe.nodes_a_batch, np.random.default_rng(0)):
        batch = collate([examples[index] for index in indices], device)
        for name, loss in _losses(model, batch, recipe.loss_weights(1.0)).items():
            seen[name].append(float(loss))
    return {name: float(np.mean(values)) for name, values in seen.items()}

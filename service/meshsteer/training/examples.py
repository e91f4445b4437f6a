"""Labelled networks as the model reads them, in batches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from meshsteer.arrays import Ints, Singles
from meshsteer.diffusion.config import ModelConfig
from meshsteer.diffusion.graph import Graph, build_graph, stack_padded
from meshsteer.planning.candidates import find_candidates
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.restrictions import Restrictions
from meshsteer.radio.scene import Scene
from meshsteer.training.data import LabelledNetwork


class Example(NamedTuple):
    graph: Graph
    links: Singles  # [links]
    slots: Singles  # [nodes]


class Batch(NamedTuple):
    graph: Graph
    links: Tensor
    slots: Tensor


def model_pairs(scene: Scene, config: ModelConfig) -> tuple[Ints, Ints]:
    """The ends and antennas of the links that a model chooses among."""
    if config.all_pairs:
        scene = Scene(scene.nodes, scene.radio.model_copy(update={"max_range_m": 1e7}))
    candidates = find_candidates(Restrictions(scene, Constraints()), breadth="all" if config.all_pairs else "sparse")
    first = np.unique(candidates.pair)
    return candidates.ends[first], candidates.antennas[first]


def whole_graph(scene: Scene, ends: Ints, antennas: Ints, config: ModelConfig) -> Graph:
    return build_graph(scene, np.arange(scene.size), ends, antennas * config.sector_features, config.peers_a_port)


def make_examples(networks: Sequence[LabelledNetwork], config: ModelConfig) -> list[Example]:
    examples = []
    for network in networks:
        if network.links:
            scene = Scene(network.nodes, network.radio)
            graph = whole_graph(scene, *model_pairs(scene, config), config)
            links = np.zeros(len(graph.links), np.float32)
            links[graph.link_between[tuple(np.transpose(network.links))]] = 1
            links[0] = 0
            examples.append(Example(graph, links, np.array(network.slots, np.float32)))
    return examples


def plan_epoch(examples: Sequence[Example], nodes_a_batch: int, rng: np.random.Generator) -> list[Ints]:
    """Batches in random order, each of networks of like size, so that little is padding."""
    sizes = np.array([len(example.slots) for example in examples])
    link_counts = np.array([len(example.links) for example in examples])
    order = np.lexsort((link_counts * rng.uniform(0.9, 1.1, len(sizes)), np.round(8 * np.log(sizes))))
    batch_of = sizes[order].cumsum() // nodes_a_batch
    batches = np.split(order, np.flatnonzero(np.diff(batch_of)) + 1)
    return [batches[index] for index in rng.permutation(len(batches))]


def collate(examples: Sequence[Example], device: str) -> Batch:
    def tensor(arrays: Sequence[object]) -> Tensor:
        return torch.from_numpy(stack_padded(arrays)).to(device)

    graphs, links, slots = zip(*examples, strict=True)
    return Batch(Graph(*map(tensor, zip(*graphs, strict=True))), tensor(links), tensor(slots))

"""Jobs of different sizes as one batch, and the batch's results as samples again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Ints, Singles
from meshsteer.diffusion.graph import Graph, stack_padded
from meshsteer.diffusion.jobs import Job, Sample
from meshsteer.radio.nodes import DEFAULT_ANTENNAS, MOST_ANTENNAS

_LINKS_A_NODE = 8  # the candidates of most networks fit in this


class Size(NamedTuple):
    graphs: int
    nodes: int
    links: int
    antennas: int

    def rounded_up(self) -> "Size":
        """One of a few sizes, since a CUDA graph is recorded for each."""
        graphs, nodes, links = (1 << (count - 1).bit_length() for count in self[:3])
        nodes = max(16, nodes, links // (2 * _LINKS_A_NODE))
        antennas = len(DEFAULT_ANTENNAS) if self.antennas <= len(DEFAULT_ANTENNAS) else MOST_ANTENNAS
        return Size(graphs, nodes, max(links, _LINKS_A_NODE * nodes), antennas)


def size_of(jobs: Sequence[Job]) -> Size:
    shapes = [(len(job.graph.nodes), len(job.graph.links), job.graph.port_sides.shape[1]) for job in jobs]
    return Size(len(jobs), *map(max, zip(*shapes, strict=True)))


def pad(jobs: Sequence[Job], size: Size) -> Job:
    """Each array gains a batch axis: the first, or the second after the steps. Jobs must have as many steps."""
    jobs = [*jobs, *[jobs[0]] * (size.graphs - len(jobs))]
    n, m = size.nodes, size.links
    leading = Graph((n,), (m,), (m,), (), (m, 2, n), (m,), (m,), (n, size.antennas), (n, n))
    graph = Graph(
        *(
            stack_padded(arrays, axes + arrays[0].shape[len(axes) :])
            for axes, arrays in zip(leading, zip(*(job.graph for job in jobs), strict=True), strict=True)
        )
    )

    def variables(field: str) -> Singles:
        padded = np.zeros((*getattr(jobs[0], field).shape[:-1], len(jobs), m + n), np.float32)
        for row, job in enumerate(jobs):
            padded[..., row, _places(job, m)] = getattr(job, field)
        return padded

    levels = np.stack([job.levels for job in jobs], 1)
    return Job(graph, variables("marginal"), variables("guidance"), variables("start"), levels, variables("noise"))


def unpad(batch: Sample, jobs: Sequence[Job], size: Size) -> list[Sample]:
    return [Sample(*(steps[:, row, _places(job, size.links)] for steps in batch)) for row, job in enumerate(jobs)]


def _places(job: Job, padded_links: int) -> Ints:
    places = np.arange(len(job.start))
    places[len(job.graph.links) :] += padded_links - len(job.graph.links)
    return places

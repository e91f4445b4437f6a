"""Moving values between nodes, antennas and links. Only gathers are used, since scatters export badly."""

import torch
from torch import Tensor

from meshsteer.diffusion.graph import IS_REAL, Graph


class Wiring:
    """In the shapes: B graphs, N nodes, A antennas, K peers an antenna, M links, D channels."""

    def __init__(self, graph: Graph) -> None:
        batch, nodes, antennas, _ = graph.port_sides.shape
        device = graph.ends.device
        first = torch.arange(batch, device=device)[:, None, None]
        self.node_mask: Tensor = graph.nodes[..., IS_REAL, None]  # [B, N, 1]
        self.link_mask: Tensor = graph.links[..., IS_REAL, None]  # [B, M, 1]
        self.node_count: Tensor = self.node_mask.sum(1, keepdim=True)  # [B, 1, 1]
        self._own = graph.ends + first * size_on(device, nodes)
        self._peer = self._own.flip(2)
        self._port = self._own * size_on(device, antennas) + graph.antennas
        self._port_sides = graph.port_sides + first[..., None] * size_on(device, 2 * graph.ends.shape[1])

    def own(self, by_node: Tensor) -> Tensor:
        """[B, N, D] to [B, M, 2, D]."""
        return _rows(self._own, by_node.flatten(0, 1))

    def peer(self, by_node: Tensor) -> Tensor:
        """[B, N, D] to [B, M, 2, D], from the far end."""
        return _rows(self._peer, by_node.flatten(0, 1))

    def own_port(self, by_port: Tensor) -> Tensor:
        """[B, N, A, D] to [B, M, 2, D]."""
        return _rows(self._port, by_port.flatten(0, 2))

    def by_port(self, by_side: Tensor) -> Tensor:
        """[B, M, 2, D] to [B, N, A, K, D]. Links that are not real must hold zeros."""
        return _rows(self._port_sides, by_side.flatten(0, 2))

    def port_sums(self, by_link: Tensor) -> Tensor:
        """[B, M, D] to [B, N, A, D]."""
        return self.by_port(both_sides(by_link)).sum(3)


def size_on(device: torch.device, size: int) -> Tensor:
    """A size as a tensor [1], for arithmetic with other tensors.

    ONNX Runtime keeps sizes on the host and would copy them to the GPU, which a CUDA graph may not do. `Range` takes
    its bounds on the host and writes on the GPU.
    """
    return torch.arange(size, size + 1, device=device)


def both_sides(by_link: Tensor) -> Tensor:
    """[B, M, D] to [B, M, 2, D]."""
    return by_link[:, :, None].expand(-1, -1, 2, -1)


def _rows(index: Tensor, table: Tensor) -> Tensor:
    return table.index_select(0, index.flatten()).view(*index.shape, table.shape[-1])

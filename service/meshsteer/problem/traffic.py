"""The traffic to plan for: equal between all pairs, or between each gateway and each other node."""

from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Bools, Floats
from meshsteer.jit import inlined


class Traffic(NamedTuple):
    """Shares of the total. Each applies in both directions."""

    is_gateway: Bools  # [nodes]
    gateway_count: int
    pair_demand: float  # between any two nodes
    gateway_demand: float  # between a gateway and another node, on top of that

    @property
    def charge(self) -> Floats:
        """What each node sends to the gateways, negative for those [nodes]."""
        other_count = len(self.is_gateway) - self.gateway_count
        return self.gateway_demand * np.where(self.is_gateway, -other_count, self.gateway_count)


def make_traffic(is_gateway: Bools, pair_share: float = 0.0) -> Traffic:
    """A total of 1 to and from the gateways, and `pair_share` among all pairs.

    Where no node is a gateway, or every node is, it is 1 among all pairs.
    """
    size, count = len(is_gateway), int(is_gateway.sum())
    pair_demand = 1 / (size * (size - 1))
    if count in (0, size):
        return Traffic(is_gateway, count, pair_demand, 0.0)
    return Traffic(is_gateway, count, pair_share * pair_demand, 0.5 / (count * (size - count)))


@inlined
def cut_demand(traffic: Traffic, size: int, gateways: int) -> float:
    """What crosses a cut each way, with this many nodes on one side, of which this many are gateways."""
    far_size, far_gateways = len(traffic.is_gateway) - size, traffic.gateway_count - gateways
    gateway_pairs = gateways * (far_size - far_gateways) + far_gateways * (size - gateways)
    return traffic.pair_demand * size * far_size + traffic.gateway_demand * gateway_pairs

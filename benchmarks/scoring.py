"""What a plan delivers, worked out from its stated rates."""

import networkx as nx
import numpy as np

from benchmarks.flow import concurrent_flow_mbps
from meshsteer.planning.plan import Plan
from meshsteer.problem.laplacian import laplacian_solver

LARGEST_FOR_CAPACITY = 64  # the linear program takes seconds beyond this


def is_connected(plan: Plan) -> bool:
    """Whether working links join every island."""
    working = nx.empty_graph(node.id for node in plan.nodes)
    working.add_edges_from(link.key for link in plan.links if link.a.tx_rate_mbps)
    return bool(nx.number_connected_components(working) == len(plan.islands))


def delivered(plan: Plan) -> float:
    """Capacity in Mbit/s up to 64 nodes, and conductance above. Nothing, if the plan is not connected."""
    if not is_connected(plan):
        return 0.0
    capacity_mbps = resistance = pairs = 0.0
    for island in (island for island in plan.islands if len(island) > 1):
        size, index = len(island), {node: i for i, node in enumerate(island)}
        links = [link for link in plan.links if link.a.node in index and link.a.tx_rate_mbps]
        ends = np.array([(index[link.a.node], index[link.b.node]) for link in links])
        rate_mbps = np.array([(link.a.tx_rate_mbps, link.b.tx_rate_mbps) for link in links])
        if len(plan.nodes) <= LARGEST_FOR_CAPACITY:
            capacity_mbps += concurrent_flow_mbps(size, ends, rate_mbps)
        else:
            resistance += 2 * size * np.trace(laplacian_solver(size, ends, rate_mbps.min(1))(np.eye(size)))
            pairs += size * (size - 1)
    return pairs / resistance if pairs else capacity_mbps

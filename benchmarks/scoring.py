"""What a plan delivers, worked out from its stated rates."""

from collections.abc import Callable, Sequence

import networkx as nx
import numpy as np

from benchmarks.flow import concurrent_flow_mbps
from benchmarks.report import ratio
from meshsteer.graphs import parts
from meshsteer.planning.plan import Plan
from meshsteer.problem.laplacian import laplacian_solver

LARGEST_FOR_CAPACITY = 64  # the linear program takes seconds beyond this
FADE_SIGMA_DB = 2.0
_FADE_DRAWS = 200


def is_connected(plan: Plan) -> bool:
    """Whether working links join every island."""
    working = nx.empty_graph(node.id for node in plan.nodes)
    working.add_edges_from(link.key for link in plan.links if link.a.tx_rate_mbps)
    return bool(nx.number_connected_components(working) == len(plan.islands))


def connected_in_fades(plan: Plan, min_sinr_db: float, rng: np.random.Generator) -> float:
    """The chance that every island stays joined when each link's SINR moves by its own normal draw."""
    index = {node.id: i for i, node in enumerate(plan.nodes)}
    ends = np.array([[index[node] for node in link.key] for link in plan.links], np.int64).reshape(-1, 2)
    margin_db = np.array([min(link.a.tx_sinr_db, link.b.tx_sinr_db) - min_sinr_db for link in plan.links])
    draws = rng.normal(margin_db, FADE_SIGMA_DB, (_FADE_DRAWS, len(ends))) >= 0
    return float(np.mean([len(np.unique(parts(len(index), ends[works]))) == len(plan.islands) for works in draws]))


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


def ratio_over(plans: Sequence[Plan], baselines: Sequence[Plan], figure: Callable[[Plan], float] = delivered) -> str:
    """On the layouts that the baseline connects, since the others would inflate it."""
    pairs = [(figure(plan), figure(rival)) for plan, rival in zip(plans, baselines, strict=True) if is_connected(rival)]
    return ratio(*np.reshape(pairs, (-1, 2)).T)

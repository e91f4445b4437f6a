"""Delivered capacity, exactly: the maximum concurrent flow, by linear programming."""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from meshsteer.arrays import Floats, Ints


def concurrent_flow_mbps(size: int, ends: Ints, rate_mbps: Floats, demand: Floats | None = None) -> float:
    """The most that can be delivered in all, in proportion to `demand` [from, to], or equally between all pairs."""
    demand = 1 - np.eye(size) if demand is None else demand
    tails, heads = ends.ravel(), ends[:, ::-1].ravel()
    identity = sparse.eye_array(size, format="csc")
    leaving = identity[:, tails] - identity[:, heads]  # [nodes, arcs]
    surplus = np.diag(demand.sum(1)) - demand  # [source, node]: what leaves each node, of each source's traffic
    conservation = sparse.hstack([sparse.kron(identity, leaving), -surplus.reshape(-1, 1) / demand.sum()])
    load = sparse.hstack([sparse.kron(np.ones((1, size)), sparse.eye_array(len(tails))), np.zeros((len(tails), 1))])
    objective = np.append(np.zeros(size * len(tails)), -1)
    return float(-linprog(objective, load, rate_mbps.ravel(), conservation, np.zeros(size**2)).fun)

"""A walk of the annealer, set up as the search does it."""

import numpy as np

from meshsteer.graphs import parts
from meshsteer.solver.params import SolveParams
from meshsteer.solver.patch import outside_fragility
from meshsteer.solver.walk import Site, Walk

PARAMS = SolveParams()


def walk_from(instance, start, patch_size=None, seed=0):
    """In node 0's connected part, or among the `patch_size` of its nodes that are nearest to node 0."""
    part = np.flatnonzero(parts(instance.size, instance.candidates.ends[start.chosen]) == 0)
    nodes = np.intersect1d(part, instance.nearest[0, :patch_size])
    site = Site(instance, start, part, nodes, instance.prior, outside_fragility(instance, start, PARAMS), PARAMS)
    walk = Walk(site, start, np.random.default_rng(seed), lambda: None)
    walk.tune(4)
    return site, walk

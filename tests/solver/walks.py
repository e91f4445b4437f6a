"""A walk of the annealer, set up as the search does it."""

import numpy as np

from meshsteer.graphs import parts
from meshsteer.solver.params import SolveParams
from meshsteer.solver.surroundings import Surroundings
from meshsteer.solver.walk import Site, Walk, part_traffic

PARAMS = SolveParams()


def walk_from(instance, start, patch_size=None, seed=0):
    """In node 0's connected part, or among the `patch_size` of its nodes that are nearest to node 0."""
    part = np.flatnonzero(parts(instance.size, instance.candidates.ends[start.chosen]) == 0)
    nodes = np.intersect1d(part, instance.nearest[0, :patch_size])
    around, ends = Surroundings.of(instance, start, PARAMS), instance.candidates.ends
    links = start.chosen & np.isin(ends[:, 0], part)
    around = around.with_cuts(part, ends[links], around.rates[links], part_traffic(instance, part), around)
    site = Site(instance, start, part, nodes, instance.prior, around, PARAMS)
    walk = Walk(site, start, np.random.default_rng(seed), lambda: None)
    walk.tune(4)
    return site, walk

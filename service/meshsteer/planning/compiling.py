"""From a scene and the operator's restrictions to the arrays that the solver sees."""

import numpy as np

from meshsteer.arrays import Bools
from meshsteer.planning.candidates import find_candidates
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.restrictions import Restrictions
from meshsteer.problem.instance import Candidates, Instance, Prices
from meshsteer.radio.closeness import closeness
from meshsteer.radio.scene import Scene


def compile_instance(restrictions: Restrictions, candidates: Candidates, movable: Bools | None = None) -> Instance:
    """With no prices. Every node is movable, unless `movable` says otherwise."""
    scene = restrictions.scene
    return Instance(
        scene.budget,
        candidates,
        restrictions.channels,
        restrictions.gateways,
        scene.nearest,
        closeness(scene, candidates.ends),
        Prices.none(candidates),
        np.ones(scene.size, bool) if movable is None else movable,
    )


def free_instance(scene: Scene) -> Instance:
    """For a network with no constraints and no past."""
    restrictions = Restrictions(scene, Constraints())
    return compile_instance(restrictions, find_candidates(restrictions))

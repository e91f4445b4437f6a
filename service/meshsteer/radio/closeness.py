"""A first guess at which links are worth having, from nearness alone."""

import numpy as np

from meshsteer.arrays import Floats, Ints
from meshsteer.radio.scene import Scene

LINKS_A_NODE = 1.2  # in a good topology, with the default radio


def closeness(scene: Scene, ends: Ints) -> Floats:
    """A rough chance that a good topology has each of these links."""
    # Narrow beams leave room for longer links.
    decay = 0.25 * min(1.0, scene.radio.beamwidth_deg / 60) ** 0.5
    weight = np.exp(-decay * scene.rank[ends, ends[:, ::-1]].sum(1) / 2) + 0.01
    link_count = LINKS_A_NODE * np.count_nonzero(np.bincount(ends.ravel()))
    return np.asarray(np.minimum(0.9, weight * (link_count / max(weight.sum(), 1e-9))))

"""The paper's omnidirectional baseline, on our link budget."""

import numpy as np

from benchmarks.paper.figures import Figures
from meshsteer.arrays import Floats, Ints
from meshsteer.graphs import parts
from meshsteer.problem.capacity import estimate_capacity_mbps
from meshsteer.radio.scene import Scene

_GAIN = 0.5**2  # half a directional antenna's, at each end


def measure_omnidirectional(scene: Scene) -> Figures:
    """Nodes talk to all within a quarter of the network's span.

    The sum rate is that of the best instant found. Capacity needs every link, so links take turns in such instants.
    """
    ends = np.argwhere(np.triu(scene.distance_m <= scene.distance_m.max() / 4, 1))
    ends = ends[np.argsort(scene.distance_m[tuple(ends.T)])]
    arcs = np.stack([ends, ends[:, ::-1]], 1).reshape(-1, 2)
    path = _GAIN * np.square(scene.budget.root_path, dtype=float)  # the SNR, since full power and noise are both 1
    power = np.minimum(1, scene.budget.max_snr / path[tuple(arcs.T)])
    received = power[:, None] * path[np.ix_(arcs[:, 0], arcs[:, 1])]  # [sending arc, receiving arc]
    rate_mbps, waiting, instants = np.zeros(len(arcs)), list(range(len(arcs))), []
    while waiting:
        active, rates = _one_instant(scene, arcs, received, waiting)
        if not active:
            break
        rate_mbps[active], waiting = rates, [arc for arc in waiting if arc not in active]
        instants.append(rates.sum())
    rate_mbps = rate_mbps.reshape(-1, 2) / max(1, len(instants))
    return {
        "working": float(not parts(scene.size, ends[rate_mbps[:, 0] > 0]).any()),
        "sum_rate_mbps": float(max(instants, default=0)),
        "capacity_mbps": estimate_capacity_mbps(scene.island, ends, rate_mbps),
    }


def _one_instant(scene: Scene, arcs: Ints, received: Floats, waiting: list[int]) -> tuple[list[int], Floats]:
    """Shortest first, let each send unless that takes one under the threshold, or lowers the total."""
    active: list[int] = []
    rates = np.zeros(0)
    for arc in waiting:
        trial = [*active, arc]
        if len(set(arcs[trial].flat)) == 2 * len(trial):
            heard = received[np.ix_(trial, trial)]
            sinr = heard.diagonal() / (1 + heard.sum(0) - heard.diagonal())
            trial_rates = scene.budget.bandwidth_mhz * np.log2(1 + sinr)
            if sinr.min() >= scene.budget.threshold and trial_rates.sum() > rates.sum():
                active, rates = trial, trial_rates
    return active, rates

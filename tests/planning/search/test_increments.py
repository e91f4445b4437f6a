"""What the search keeps up move by move must equal what is worked out from scratch."""

import numpy as np
import pytest

from benchmarks.flow import concurrent_flow_mbps
from meshsteer.planning.candidates import find_candidates
from meshsteer.planning.capacity import estimate_capacity_mbps
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.greedy import plan_greedily
from meshsteer.planning.restrictions import Restrictions
from meshsteer.planning.search.interference import KNOWN
from meshsteer.planning.search.laplacian import resistance_kernels
from meshsteer.planning.search.walker import Patch, Terrain, Walker
from meshsteer.radio.budget import signals
from meshsteer.radio.closeness import closeness
from meshsteer.radio.scene import Scene
from tests.planned import RADIO, layout


def annealed(seed, count, rows):
    restrictions = Restrictions(Scene(layout(seed, count), RADIO), Constraints())
    candidates = find_candidates(restrictions)
    promise = closeness(restrictions.scene, candidates.ends)
    terrain = Terrain(restrictions, candidates, promise, 0 * promise, np.zeros(count), np.ones(count, bool))
    start = plan_greedily(restrictions, candidates)
    patch = Patch(Walker(terrain, start, np.random.default_rng(seed)), np.arange(count), rows)
    patch.anneal(5000, 0.2, 0.02)
    selection = patch.walker.selection
    assert (selection.chosen != start.chosen).any()
    topology = candidates.topology(selection)
    return (
        patch,
        topology,
        terrain.mesh.place[selection.chosen],
        signals(restrictions.scene.channel, topology).rate_mbps,
    )


@pytest.mark.parametrize(("count", "rows"), [(12, 12), (40, 40), (130, 70)])
def test_rates_and_resistances(count, rows):
    patch, topology, places, rate_mbps = annealed(count, count, np.arange(rows))
    mesh, works = patch.walker.terrain.mesh, rate_mbps[:, 0] > 0
    assert np.sort(mesh.accepted_mbps[:, places].T)[works] == pytest.approx(np.sort(rate_mbps)[works], rel=1e-3)
    weight = mesh.accepted[KNOWN, places]
    kernels, *sums = resistance_kernels(topology.ends, weight, np.arange(rows), np.zeros(count), 1 / (count - 1))
    assert patch.resistance.kernels == pytest.approx(kernels, abs=1e-7)
    if rows == count:
        assert patch.resistance.known == pytest.approx(sums)


def test_the_tightest_cut_is_close_above_the_true_capacity():
    ratios = []
    for seed in range(10):
        patch, topology, _, rate_mbps = annealed(seed, 24, np.arange(24))
        if rate_mbps.all():
            estimate_mbps = estimate_capacity_mbps(
                patch.walker.terrain.restrictions.scene.island, topology.ends, rate_mbps
            )
            ratios.append(estimate_mbps / concurrent_flow_mbps(24, topology.ends, rate_mbps))
    assert len(ratios) > 5
    assert min(ratios) > 0.9999
    assert np.mean(ratios) < 1.03

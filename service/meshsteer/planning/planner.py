"""The planner's one entry point."""

import numpy as np

from meshsteer.diffusion.loading import Sampler
from meshsteer.planning.candidates import find_candidates
from meshsteer.planning.greedy import plan_greedily
from meshsteer.planning.permits import Permits
from meshsteer.planning.plan import Plan
from meshsteer.planning.problem import Outcome, Problem
from meshsteer.planning.risks import find_risks, find_splits
from meshsteer.planning.steering import steer_links
from meshsteer.radio.budget import signals
from meshsteer.radio.nodes import Node
from meshsteer.radio.rules import check_rules
from meshsteer.radio.scene import Scene
from meshsteer.radio.settings import Radio
from meshsteer.radio.topology import Topology, members_by_label


class Planner:
    def __init__(self, sampler: Sampler | None) -> None:
        self.sampler = sampler

    def warm_up(self) -> None:
        self.plan(Problem(Radio(max_range_m=2000), [Node(id=str(i), x_m=500 * i, y_m=0) for i in range(4)]))

    def plan(self, problem: Problem) -> Outcome:
        scene = Scene(problem.nodes, problem.radio)
        permits = Permits(scene, problem.constraints, problem.failed)
        candidates = find_candidates(permits, every_pair=True)
        ends, antennas, slots = candidates.topology(plan_greedily(permits, candidates))
        order = np.argsort(ends @ (scene.size, 1))
        topology = Topology(ends[order], antennas[order], slots)
        check_rules(scene, topology, permits.must_join())
        heard = signals(scene.channel, topology)
        plan = Plan.model_validate(
            {
                "mode": "full",
                "method": "greedy",
                "nodes": [{"id": node, "slot": slot} for node, slot in zip(scene.ids, slots.tolist(), strict=True)],
                "links": steer_links(scene, topology, heard),
                "islands": [[scene.ids[node] for node in island] for island in members_by_label(scene.island)],
                "sum_rate_mbps": float(heard.rate_mbps.sum()),
                "estimated_capacity_mbps": 0.0,
                "risks": find_risks(scene, topology, heard.rate_mbps[:, 0] > 0),
                "splits": find_splits(permits, topology, frozen=False),
            }
        )
        return Outcome(plan, {}, {})

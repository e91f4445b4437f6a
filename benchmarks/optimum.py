"""How far plans are from the best possible, on networks small enough to try every topology. Powers are fixed."""

from collections.abc import Iterator

import numpy as np
import typer

from benchmarks.flow import concurrent_flow_mbps
from benchmarks.layouts import joined_scenes
from benchmarks.report import print_table
from benchmarks.scoring import delivered
from meshsteer.arrays import Bools, Floats
from meshsteer.diffusion.loading import load_sampler
from meshsteer.planning.candidates import find_candidates
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.options import Options
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Problem
from meshsteer.planning.restrictions import Restrictions
from meshsteer.problem.evaluation import evaluate
from meshsteer.problem.solution import Solution
from meshsteer.radio.budget import LinkBudget
from meshsteer.radio.scene import Scene
from meshsteer.radio.settings import Radio
from meshsteer.simulation.layouts import RANGE_M

NODES = 7
RADIO = Radio(max_range_m=RANGE_M, power_trim_db=0)
_TOLERANCE = 1e-4  # the gains are in single precision


def subsets(count: int) -> Bools:
    """All but the empty one [2 ** count - 1, count]."""
    return np.arange(1, 2**count)[:, None] >> np.arange(count) & 1 > 0


def cut_bounds_mbps(budget: LinkBudget, links: Solution, chosen: Bools) -> Floats:
    """For each row's choice of these links, the capacity that its tightest cut allows; 0 if one of them is weak.

    An *arc* is one direction of a link. Dropping a weak link harms no other, so no optimum is lost.
    """
    size, active = len(links.slots), chosen.repeat(2, 1).astype(float)
    tails, ports, back = links.ends.ravel(), links.ports.ravel(), np.arange(links.ends.size) ^ 1
    heads, reach = tails[back], budget.reach(links.ends)
    sent = budget.sent(links.ends, budget.least_backoff_db(links.ends)).ravel()
    same_port = ports[:, None] == ports
    at_once = (links.slots[tails, None] == links.slots[tails]) & ~same_port & ~same_port[back][:, back]
    heard = sent[:, None] * reach[:, heads] * reach[back][:, tails].T * at_once  # [sending arc, receiving arc]
    sinr = sent * budget.path_gain(links.ends).repeat(2) / (budget.noise[heads] + active @ heard)
    load = np.maximum(active @ same_port, 1)
    rate_mbps = active * budget.rate_mbps(sinr, np.maximum(load, load[:, back]))
    inside = subsets(size)[:-1]
    demand = inside.sum(1) * (~inside).sum(1) / (size * (size - 1))
    bounds_mbps = (rate_mbps @ (inside[:, tails] & ~inside[:, heads]).T / demand).min(1)
    return np.asarray(bounds_mbps * ((sinr >= budget.threshold) | (active == 0)).all(1))


def optimum_mbps(scene: Scene, may_share: bool = True) -> float:
    """Over all slots and all sets of links, for a layout of one island. 0 if no set joins it by working links."""
    candidates = find_candidates(Restrictions(scene, Constraints()), breadth="all")
    choices, bounds_mbps = [], []
    for others in subsets(scene.size - 1):  # inverting every slot changes nothing, so node 0 stays in slot 0
        slots = np.append(0, others)
        links = Solution.untuned(candidates.ends, candidates.antennas, slots).only(slots[candidates.ends].sum(1) == 1)
        if len(links.ends) >= scene.size - 1:
            chosen = subsets(len(links.ends))
            if not may_share:
                uses_port = (links.ports[..., None] == np.unique(links.ports)).sum(1)  # [links, ports]
                chosen = chosen[(chosen @ uses_port).max(1) == 1]
            bounds = cut_bounds_mbps(scene.budget, links, chosen)
            choices += [(links, row) for row in chosen[bounds > 0]]
            bounds_mbps += bounds[bounds > 0].tolist()
    best_mbps = 0.0
    for index in np.argsort(bounds_mbps)[::-1]:
        if bounds_mbps[index] <= best_mbps * (1 + _TOLERANCE):
            break
        solution = Solution.only(*choices[index])
        rate_mbps = evaluate(scene.budget, solution).rate_mbps
        best_mbps = max(best_mbps, concurrent_flow_mbps(scene.size, solution.ends, rate_mbps))
    return best_mbps


def main(layouts: int = 200, seed: int = 8238) -> None:
    planner, scenes = Planner(load_sampler()), joined_scenes(NODES, layouts, seed, radio=RADIO)
    optima_mbps = {may_share: np.array([optimum_mbps(s, may_share) for s in scenes]) for may_share in (True, False)}

    def rows() -> Iterator[dict[str, object]]:
        for effort in ("best", "balanced"):
            options = Options(effort=effort)
            found_mbps = np.array([delivered(planner.plan(Problem(RADIO, s.nodes, options)).plan) for s in scenes])
            for may_share, best_mbps in optima_mbps.items():
                # A gain by sharing on one layout may not hide a shortfall on another.
                gaps = np.maximum(0, 1 - found_mbps[best_mbps > 0] / best_mbps[best_mbps > 0])
                yield {
                    "Effort": f"`{effort}`",
                    "Against the best with": "any antennas" if may_share else "no shared antenna",
                    "Layouts": len(gaps),
                    "Mean shortfall %": f"{100 * gaps.mean():.2f} ±{100 * gaps.std(ddof=1) / len(gaps) ** 0.5:.2f}",
                    "Worst %": f"{100 * gaps.max():.1f}",
                    "At least as good %": f"{100 * np.mean(gaps < 10 * _TOLERANCE):.0f}",
                }

    print_table(rows())


if __name__ == "__main__":
    typer.run(main)

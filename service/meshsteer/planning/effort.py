"""How much work a plan gets."""

from typing import NamedTuple

import numpy as np

from meshsteer.planning.options import Options
from meshsteer.planning.plan import Mode
from meshsteer.solver.budget import Budget
from meshsteer.solver.params import SolveParams


class Work(NamedTuple):
    steps: int  # of a full diffusion
    samples: int
    budget: Budget


def size_work(options: Options, mode: Mode, movable: int, node_count: int, began_s: float, params: SolveParams) -> Work:
    """For a plan that may change the links of `movable` nodes, and that began at this `perf_counter` time."""
    if options.time_budget_ms is None:
        effort = params.efforts[options.effort]
        moves = np.exp(np.interp(np.log(node_count), np.log(params.sizes), np.log(effort.moves)))
        share = params.share_of_moves[mode] * movable / node_count
        moves = np.clip(moves * share, min(params.least_moves, moves), max(params.ample_moves, moves))
        return Work(effort.steps, effort.samples, Budget(moves))
    budget_s, best = options.time_budget_ms / 1e3, params.efforts["best"]
    # Rough costs on one core. They only shape the work: the clock ends it.
    move_s, step_s = 1e-6 + 1.5e-7 * min(node_count, 100), 5e-4 + 6e-5 * movable
    finishing_s = 8e-4 + 6e-5 * node_count + 3e-7 * node_count**2
    model_steps = 0.08 * budget_s / step_s
    steps = int(np.clip(model_steps, 1, best.steps))
    samples = int(np.clip(model_steps / steps, 1, best.samples))
    return Work(steps, samples, Budget(budget_s / move_s, began_s + budget_s - finishing_s))

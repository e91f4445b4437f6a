"""How much work each effort stands for."""

from dataclasses import dataclass

import numpy as np

from meshsteer.planning.options import Effort, Options
from meshsteer.planning.plan import Mode
from meshsteer.planning.search.budget import Budget

# Moves for a full plan, at these node counts and in between.
_NODES = (2, 16, 32, 64, 128, 256, 1024, 2048)
_MOVES: dict[Effort, tuple[float, ...]] = {
    "fast": (100, 250, 800, 4e3, 1e4, 2e4, 4e4, 5e4),
    "balanced": (400, 3.2e3, 1.1e4, 2.2e4, 6e4, 1.5e5, 1.7e5, 1.7e5),
    "best": (2e3, 2e5, 8e5, 1.8e6, 1.5e6, 1.5e6, 1e6, 8e5),
}
_REWIRING_MOVES: dict[Effort, float] = {"fast": 6e4, "balanced": 1.5e5, "best": 6e5}
_REWIRING_NODES = 32  # above this, those moves are fewer as each costs more
_LEAST_MOVES = 2400
_AMPLE_MOVES = 6e4  # beyond this, no update takes more than a full plan
_STEPS: dict[Effort, int] = {"fast": 1, "balanced": 3, "best": 6}
_SAMPLES: dict[Effort, int] = {"fast": 1, "balanced": 1, "best": 8}
# Finding a good topology near the previous one is harder than finding any good one.
_SHARE: dict[Mode, float] = {"full": 1.0, "standard": 2.5, "minor": 0.15}


@dataclass(frozen=True)
class Work:
    steps: int  # of a full diffusion
    samples: int
    moves: float
    rescue_moves: float  # for each further try, if weak links are left
    rewiring_moves: float  # the most, if those tries fail
    deadline_s: float | None

    def budget(self) -> Budget:
        return Budget(self.moves, self.deadline_s)


def size_work(options: Options, mode: Mode, movable: int, node_count: int, began_s: float) -> Work:
    """For a plan that may change the links of `movable` nodes, and that began at this `perf_counter` time."""
    rewiring_share = min(1.0, _REWIRING_NODES / node_count)
    if options.time_budget_ms is None:
        moves = np.exp(np.interp(np.log(node_count), np.log(_NODES), np.log(_MOVES[options.effort])))
        share = _SHARE[mode] * movable / node_count
        shared = np.clip(moves * share, min(_LEAST_MOVES, moves), max(_AMPLE_MOVES, moves))
        rescue_moves = moves / 5 if mode == "full" else moves
        rewiring_moves = _REWIRING_MOVES[options.effort] * rewiring_share
        return Work(_STEPS[options.effort], _SAMPLES[options.effort], shared, rescue_moves, rewiring_moves, None)
    budget_s = options.time_budget_ms / 1e3
    # Rough costs on one core. They only shape the work: the clock ends it.
    move_s, step_s = 1e-6 + 3e-8 * node_count, 5e-4 + 6e-5 * movable
    finishing_s = 4e-4 + 3e-5 * node_count + 2e-7 * node_count**2
    model_steps = 0.08 * budget_s / step_s
    steps = int(np.clip(model_steps, 1, _STEPS["best"]))
    samples = int(np.clip(model_steps / steps, 1, _SAMPLES["best"]))
    moves = budget_s / move_s
    # Nodes left cut off are worse than a plan that is a little late.
    rewiring_moves = max(0.1 * moves, _REWIRING_MOVES["fast"] * rewiring_share)
    return Work(steps, samples, moves, 0.05 * moves, rewiring_moves, began_s + budget_s - finishing_s)

"""What a solution's links carry."""

from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints, Singles
from meshsteer.jit import kernel
from meshsteer.problem.interference import WIRING_ROWS, Wiring, couple, exchange, wire
from meshsteer.problem.solution import Solution
from meshsteer.radio.budget import LinkBudget


class Evaluation(NamedTuple):
    """Each [links, 2] is for what the first end sends, and then the second."""

    backoff_db: Floats  # within its limits
    noise: Floats  # with the interference, where it arrives
    sinr: Floats
    rate_mbps: Floats  # both zero on a weak link
    works: Bools  # [links]; the others are weak


def evaluate(budget: LinkBudget, solution: Solution) -> Evaluation:
    """For a solution whose links all join different slots."""
    ends, count = solution.ends, len(solution.ends)
    backoff_db = budget.allowed_backoff_db(ends, solution.backoff_db)
    sent, by_slot = budget.sent(ends, backoff_db), (solution.slots[ends], np.arange(count)[:, None])
    sent_by_slot, heard = np.empty((2, 2, count), np.float32)
    sent_by_slot[by_slot] = sent
    scratch = np.empty((WIRING_ROWS, count), np.uint32), np.empty((count, count), np.float32)
    _hear(solution, solution.ports, budget.reach(ends), *scratch, sent_by_slot, heard)
    noise = (budget.noise[ends] + heard[by_slot])[:, ::-1]
    sinr = sent * budget.path_gain(ends)[:, None] / noise
    works = sinr.min(1) >= budget.threshold
    rate_mbps = budget.rate_mbps(sinr, solution.antenna_load().max(1, keepdims=True)) * works[:, None]
    return Evaluation(backoff_db, noise, sinr, rate_mbps, works)


@kernel
def _hear(
    solution: Solution, ports: Ints, reach: Singles, wiring: Wiring, coupling: Singles, sent: Singles, heard: Singles
) -> None:
    for link in range(len(ports)):
        wire(wiring, link, link, solution.ends, ports, solution.slots, solution.channels[link])
        couple(coupling, wiring, reach, link)
    exchange(coupling, len(ports), sent, heard)

"""Fresh plans over REST on loopback, against greedy and tuned greedy on the same layouts."""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from benchmarks.baselines import greedy_plan, tuned
from benchmarks.layouts import plan_request
from benchmarks.report import print_table, ratio
from benchmarks.scoring import connected_in_fades, delivered, is_connected
from benchmarks.soak import scratch
from meshsteer.client import Client
from meshsteer.planning.options import Effort, Options
from meshsteer.planning.plan import Plan
from meshsteer.radio.nodes import Node
from meshsteer.radio.settings import Radio
from meshsteer.simulation.layouts import RANGE_M, Shape, random_layout
from tests.support.services import served


class Case(NamedTuple):
    nodes: int
    layouts: int
    shape: Shape = "uniform"
    settings: tuple[tuple[str, float], ...] = ()

    @property
    def radio(self) -> Radio:
        return Radio(**{"max_range_m": RANGE_M} | dict(self.settings))


class Timed(NamedTuple):
    layouts: list[list[Node]]
    plans: list[Plan]
    times_ms: list[float]
    memory_mb: float


_SMALL = [Case(16, 200), Case(32, 80), Case(64, 20)]
CASES: dict[Effort, list[Case]] = {
    "fast": _SMALL,
    "balanced": [
        *_SMALL,
        Case(256, 6),
        Case(1024, 2),
        Case(2048, 2),
        Case(32, 40, settings=(("channels", 2),)),
        Case(32, 40, settings=(("channels", 3),)),
        Case(32, 40, "clusters"),
        Case(32, 20, "convoy"),
        Case(32, 20, settings=(("beamwidth_deg", 15),)),
        Case(32, 20, settings=(("max_range_m", 20_000),)),
    ],
    "best": [Case(16, 60), Case(32, 20), Case(64, 8)],
}


def peak_memory_mb(pid: int) -> float:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e6


def time_plans(case: Case, effort: Effort, seed: int) -> Timed:
    """Each case has a service of its own, so that the peak memory is that case's."""
    rng = np.random.default_rng([seed, case.nodes])
    layouts, plans, times_ms = [random_layout(rng, case.nodes, case.shape) for _ in range(case.layouts)], [], []
    with scratch(None) as place, served(**place) as server, Client(server.url) as client:
        for nodes in layouts:
            request = plan_request(nodes, Options(effort=effort), case.radio)
            began_s = time.perf_counter()
            plans.append(client.plan(request))
            times_ms.append(1e3 * (time.perf_counter() - began_s))
        return Timed(layouts, plans, times_ms, peak_memory_mb(server.process.pid))


def score(plan: Plan, nodes: list[Node], radio: Radio) -> list[list[float]]:
    """Capacity, sum rate, connected and connected in fades, for the plan, greedy and tuned greedy."""
    greedy, rng = greedy_plan(nodes, radio), np.random.default_rng(0)
    return [
        [delivered(each), each.sum_rate_mbps, is_connected(each), connected_in_fades(each, radio.min_sinr_db, rng)]
        for each in (plan, greedy, tuned(greedy, nodes, radio))
    ]


def row(case: Case, effort: Effort, timed: Timed, pool: ProcessPoolExecutor) -> dict[str, object]:
    scores = pool.map(score, timed.plans, timed.layouts, [case.radio] * case.layouts)
    capacity, sum_rate, connected, in_fades = np.transpose(list(scores))

    def over(figure: np.ndarray, rival: int) -> str:
        """On the layouts that the rival connects, since the others would inflate it."""
        return ratio(*figure[[0, rival]][:, connected[rival] > 0])

    described = [f"{case.layouts} {case.shape}", *(f"`{name}` {value:g}" for name, value in case.settings)]
    return {
        "Effort": f"`{effort}`",
        "Layouts": ", ".join(described),
        "Nodes": case.nodes,
        "Capacity over tuned greedy": over(capacity, 2),
        "Capacity over greedy": over(capacity, 1),
        "Sum rate over greedy": over(sum_rate, 1),
        "Connected % (greedy)": "{:.0f} ({:.0f})".format(*100 * connected.mean(1)),
        "In fades % (greedy)": "{:.1f} ({:.1f})".format(*100 * in_fades.mean(1)),
        "Median ms": f"{np.median(timed.times_ms):.0f}",
        "Peak MB": f"{timed.memory_mb:.0f}",
    }


def main(effort: Effort = "balanced", nodes: int | None = None, most_layouts: int = 200, seed: int = 8238) -> None:
    cases = [case._replace(layouts=min(case.layouts, most_layouts)) for case in CASES[effort]]
    # All the timing comes first, since scoring takes every core.
    timed = {case: time_plans(case, effort, seed) for case in cases if nodes in (None, case.nodes)}
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        print_table(row(case, effort, plans, pool) for case, plans in timed.items())


if __name__ == "__main__":
    typer.run(main)

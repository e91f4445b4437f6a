"""Fresh plans over REST on loopback, against greedy and tuned greedy on the same layouts."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import typer

from benchmarks.baselines import greedy_plan, tuned
from benchmarks.layouts import plan_request
from benchmarks.report import print_table
from benchmarks.scoring import connected_in_fades, is_connected, ratio_over
from benchmarks.soak import scratch
from meshsteer.client import Client
from meshsteer.planning.options import Effort, Options
from meshsteer.planning.plan import Plan
from meshsteer.radio.settings import Radio
from meshsteer.simulation.layouts import RANGE_M, Shape, random_layout
from tests.support.services import served


class Case(NamedTuple):
    nodes: int
    layouts: int
    shape: Shape = "uniform"
    radio: tuple[tuple[str, float], ...] = ()


_SMALL = [Case(16, 200), Case(32, 80), Case(64, 40)]
CASES: dict[Effort, list[Case]] = {
    "fast": _SMALL,
    "balanced": [
        *_SMALL,
        Case(256, 6),
        Case(1024, 3),
        Case(2048, 2),
        Case(32, 80, radio=(("channels", 2),)),
        Case(32, 80, radio=(("channels", 3),)),
        Case(32, 80, "clusters"),
        Case(32, 40, "convoy"),
        Case(32, 40, radio=(("beamwidth_deg", 30),)),
        Case(32, 40, radio=(("beamwidth_deg", 15),)),
        Case(32, 40, radio=(("max_range_m", 20_000),)),
    ],
    "best": _SMALL,
}


def peak_memory_mb(pid: int) -> float:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e6


def measure(case: Case, effort: Effort, seed: int) -> dict[str, Any]:
    """Each case has a service of its own, so that the peak memory is that case's. The baselines run in this process."""
    rng, radio = np.random.default_rng([seed, case.nodes]), Radio(**{"max_range_m": RANGE_M} | dict(case.radio))
    layouts, plans, times_ms = [random_layout(rng, case.nodes, case.shape) for _ in range(case.layouts)], [], []
    with scratch(None) as place, served(**place) as server, Client(server.url) as client:
        for nodes in layouts:
            request = plan_request(nodes, Options(effort=effort), radio)
            began_s = time.perf_counter()
            plans.append(client.plan(request))
            times_ms.append(1e3 * (time.perf_counter() - began_s))
        memory_mb = peak_memory_mb(server.process.pid)
    greedy = [greedy_plan(nodes, radio) for nodes in layouts]
    rivals = [tuned(plan, nodes, radio) for plan, nodes in zip(greedy, layouts, strict=True)]

    def percent(chance: Callable[[Plan], float]) -> str:
        return "{:.1f} ({:.1f})".format(*(100 * np.mean([*map(chance, some)]) for some in (plans, greedy)))

    return {
        "Effort": f"`{effort}`",
        "Layouts": ", ".join([f"{case.layouts} {case.shape}", *(f"`{name}` {value:g}" for name, value in case.radio)]),
        "Nodes": case.nodes,
        "Capacity over tuned greedy": ratio_over(plans, rivals),
        "Capacity over greedy": ratio_over(plans, greedy),
        "Sum rate over greedy": ratio_over(plans, greedy, lambda plan: plan.sum_rate_mbps),
        "Connected % (greedy)": percent(is_connected),
        "Connected in fades % (greedy)": percent(lambda plan: connected_in_fades(plan, radio.min_sinr_db, rng)),
        "Median ms": f"{np.median(times_ms):.0f}",
        "p99 ms": f"{np.percentile(times_ms, 99):.0f}",
        "Peak MB": f"{memory_mb:.0f}",
    }


def main(effort: Effort = "balanced", nodes: int | None = None, most_layouts: int = 200, seed: int = 8238) -> None:
    cases = [case._replace(layouts=min(case.layouts, most_layouts)) for case in CASES[effort]]
    print_table(measure(case, effort, seed) for case in cases if nodes in (None, case.nodes))


if __name__ == "__main__":
    typer.run(main)

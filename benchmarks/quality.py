"""Fresh plans over REST on loopback, against the greedy baseline on the same layouts."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import typer

from benchmarks.layouts import plan_request
from benchmarks.report import print_table, ratio
from benchmarks.scoring import delivered, is_connected
from benchmarks.soak import scratch
from meshsteer.client import Client
from meshsteer.planning.options import Effort, Options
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
        Case(32, 80, "clusters"),
        Case(32, 40, "convoy"),
        Case(32, 40, radio=(("beamwidth_deg", 30),)),
        Case(32, 40, radio=(("beamwidth_deg", 15),)),
        Case(32, 40, radio=(("max_range_m", 20_000),)),
    ],
    "best": _SMALL,
}


def measure(client: Client, case: Case, effort: Effort, seed: int) -> dict[str, Any]:
    rng, radio = np.random.default_rng([seed, case.nodes]), Radio(**{"max_range_m": RANGE_M} | dict(case.radio))
    plans, baselines, times_ms = [], [], []
    for _ in range(case.layouts):
        request = plan_request(random_layout(rng, case.nodes, case.shape), Options(effort=effort), radio)
        began_s = time.perf_counter()
        plans.append(client.plan(request))
        times_ms.append(1e3 * (time.perf_counter() - began_s))
        baselines.append(client.plan(request.model_copy(update={"options": Options(method="greedy")})))
    # A layout that the baseline fails to connect would inflate the ratios.
    pairs = [(plan, baseline) for plan, baseline in zip(plans, baselines, strict=True) if is_connected(baseline)]
    figures = np.array([[(delivered(p), p.sum_rate_mbps) for p in pair] for pair in pairs]).reshape(-1, 2, 2)
    return {
        "Effort": f"`{effort}`",
        "Layouts": ", ".join([f"{case.layouts} {case.shape}", *(f"`{name}` {value:g}" for name, value in case.radio)]),
        "Nodes": case.nodes,
        "Capacity ratio": ratio(*figures[..., 0].T),
        "Sum-rate ratio": ratio(*figures[..., 1].T),
        "Connected % (greedy)": "{:.0f} ({:.0f})".format(
            *(100 * np.mean([*map(is_connected, s)]) for s in (plans, baselines))
        ),
        "Median ms": f"{np.median(times_ms):.0f}",
        "p99 ms": f"{np.percentile(times_ms, 99):.0f}",
    }


def main(effort: Effort = "balanced", nodes: int | None = None, seed: int = 8238) -> None:
    def rows() -> Iterator[dict[str, Any]]:
        with scratch(None) as place, served(**place) as server, Client(server.url) as client:
            yield from (measure(client, case, effort, seed) for case in CASES[effort] if nodes in (None, case.nodes))

    print_table(rows())


if __name__ == "__main__":
    typer.run(main)

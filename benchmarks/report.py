"""Timing, and printing results as Markdown."""

import time
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike


def median_ms(calls: list[Callable[[], object]]) -> float:
    times_s = []
    for call in calls:
        began_s = time.perf_counter()
        call()
        times_s.append(time.perf_counter() - began_s)
    return 1e3 * float(np.median(times_s))


def print_table(rows: Iterable[dict[str, object]]) -> None:
    """Each row as soon as it is ready."""
    for number, row in enumerate(rows):
        lines = [row.values()] if number else [row.keys(), ["---"] * len(row), row.values()]
        for cells in lines:
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


def ratio(ours: ArrayLike, baseline: ArrayLike) -> str:
    """Of the means, with its standard error."""
    ours, baseline = np.asarray(ours, float), np.asarray(baseline, float)
    if len(baseline) < 2:
        return f"{ours[0] / baseline[0]:.2f}" if len(baseline) else ""
    value = ours.mean() / baseline.mean()
    return f"{value:.2f} ±{np.std(ours - value * baseline, ddof=1) / baseline.mean() / len(ours) ** 0.5:.2f}"

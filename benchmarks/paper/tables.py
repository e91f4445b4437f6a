"""The results as Markdown, with the paper's figures in brackets."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.paper.figures import Figures
from benchmarks.paper.systems import ABLATIONS, MODELS

Results = dict[str, dict[str, list[Figures]]]  # by run, then "raw" or "corrected"

SHIPPED, SHIPPED_UNTILTED, SERVED = "Shipped model", "Shipped model, untilted", "Served plan"
# Each column's heading, its factor and its decimals.
_COLUMNS = {
    "efficiency": ("Efficiency", 100, 2),
    "connected": ("Connected %", 100, 1),
    "working": ("Connected by working links %", 100, 1),
    "isolated": ("Isolated nodes %", 100, 2),
    "saturated_nodes": ("Saturated nodes %", 100, 2),
    "parity": ("Parity %", 100, 2),
    "in_range": ("Length %", 100, 0),
    "links": ("Links", 1, 1),
    "length_km": ("Link km", 1, 2),
    "link_mbps": ("Link Mbit/s", 1, 1),
    "saturated_antennas": ("Saturated antennas %", 100, 2),
    "sum_rate_mbps": ("Sum rate Mbit/s", 1, 0),
    "capacity_mbps": ("Capacity Mbit/s", 1, 1),
    "continuity": ("Continuity %", 100, 1),
    "ms": ("CPU ms", 1, 1),
}
_RULES = ("efficiency", "connected", "isolated", "saturated_nodes", "parity", "in_range")
_PROPERTIES = ("links", "length_km", "link_mbps", "saturated_antennas")
_RATES = ("working", "sum_rate_mbps", "capacity_mbps")
_ALWAYS = {"raw": {"in_range"}, "corrected": {"in_range", "parity", "connected", "isolated"}}


def _paper(*values: float | None, **others: float) -> dict[str, float]:
    return {key: v for key, v in zip((*_RULES, *_PROPERTIES), values, strict=False) if v is not None} | others


_NETDIFF_16 = _paper(1.99, 99.13, 0.29, 12.31, 98.65, 98.97, 49.74, 1.04, 1.60, 16.19, sum_rate_mbps=95.05)
_NETDIFF_32 = _paper(None, 98.76, 0.37, 19.06, 96.74, 99.20, 108.75, 0.81, 2.69, 20.89, sum_rate_mbps=288.70)
# From Marcoccia et al., arXiv:2410.08238, Tables 1 to 9. Its target is its greedy algorithm.
_PAPER = {
    f"{SHIPPED}, 16": _NETDIFF_16,
    f"{SHIPPED}, 32": _NETDIFF_32,
    "NetDiff, 16": _NETDIFF_16,
    "NetDiff, 32": _NETDIFF_32,
    "NetDiff (no features), 16": _paper(1.89, 99.07, 0.32, 14.83, 98.64, 99.01),
    "DDPM-GT, 16": _paper(1.78, 98.12, 0.34, 17.08, 98.59, 98.87, 55.22, 1.05, 1.49, 24.59),
    "GraphVAE, 16": _paper(0.66, 99.82, 0.12, 96.08, 61.33, 84.87, 151.81, 1.51, 0.67, 90.04),
    "GT-VAE, 16": _paper(1.16, 98.82, 0.39, 49.71, 93.48, 97.93, 85.67, 1.07, 1.33, 42.71, sum_rate_mbps=66.31),
    "Greedy, 16": _paper(2.28, *[None] * 5, 43.90, 0.85, 1.72, 9.74),
    "Greedy, 32": _paper(*[None] * 6, 96.44, 0.70, 3.13, 9.91),
    "Omnidirectional, 16": _paper(sum_rate_mbps=50.16),
    "Omnidirectional, 32": _paper(sum_rate_mbps=92.34),
    "No added losses, 16": _paper(parity=67.07, saturated_antennas=23.38),
    "Move 0.3, standard, 15 steps, guided": _paper(
        None, 98.85, 0.33, 14.09, 98.50, 98.04, 49.84, 1.06, 1.49, 16.70, continuity=33.21
    ),
    "Move 0.1, minor, 10 steps, guided": _paper(
        None, 98.87, 0.33, 12.89, 98.64, 99.01, 47.62, 1.04, 1.55, 15.68, continuity=38.72
    ),
    "Move 0.1, full, 50 steps": _paper(continuity=27.43),
    "Move 0.3, full, 50 steps": _paper(continuity=27.43),
}


def all_tables(results: Results) -> Iterator[str]:
    learned, planners = [SHIPPED, SHIPPED_UNTILTED, *MODELS], ["Greedy", "Teacher", SERVED]
    for size, numbers in ((16, "1 and 2"), (32, "7 and 8")):
        for stage, names in (("raw", learned), ("corrected", learned + planners)):
            yield f"### Tables {numbers}: {size} nodes, {stage}"
            yield _table(results, [f"{name}, {size}" for name in names], stage, (*_RULES, *_PROPERTIES))
    for size, number in ((16, 3), (32, 9)):
        yield f"### Table {number}: rates at {size} nodes"
        names = [f"{name}, {size}" for name in ("Omnidirectional", *learned, *planners)]
        yield _table(results, names, "raw", _RATES, also=("corrected", _RATES))
    shown = ("connected", "parity", "saturated_antennas", "links")
    for size in (16, 32):
        yield f"### Table 4: ablations at {size} nodes"
        names = [f"{name}, {size}" for name in ("NetDiff", *ABLATIONS) if f"{name}, {size}" in results]
        yield _table(results, names, "raw", shown, also=("corrected", ("capacity_mbps",)))
    moves = [name for name in results if name.startswith("Move")]
    yield "### Table 5: reconfiguration, raw"
    yield _table(results, moves, "raw", _RULES[1:])
    yield "### Table 6: reconfiguration, raw"
    yield _table(results, moves, "raw", (*_PROPERTIES, "continuity", "ms"), also=("corrected", ("capacity_mbps",)))


def _table(
    results: Results, names: list[str], stage: str, keys: Sequence[str], also: tuple[str, Sequence[str]] = ("", ())
) -> str:
    columns = [(stage, key, "") for key in keys] + [(also[0], key, f", {also[0]}") for key in also[1]]
    lines = [["", *(_COLUMNS[key][0] + suffix for _, key, suffix in columns)], ["---"] * (len(columns) + 1)]
    for name in names:
        label = name if name.startswith("Move") else name.rsplit(", ", 1)[0]
        lines.append([label, *(_cell(results[name], name, stage, key) for stage, key, _ in columns)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(stages: dict[str, list[Figures]], name: str, stage: str, key: str) -> str:
    if stage not in stages:
        return ""
    _, factor, decimals = _COLUMNS[key]
    values = factor * (
        _efficiencies(stages[stage]) if key == "efficiency" else np.array([r[key] for r in stages[stage]])
    )
    text = f"{values.mean():.{decimals}f}"
    half_width = 1.96 * values.std(ddof=1) / len(values) ** 0.5
    text += "†" if key in _ALWAYS[stage] else f" ±{half_width:.{decimals}f}"
    is_papers_stage = stage == "raw" or "raw" not in stages
    return f"{text} [{_PAPER[name][key]:g}]" if is_papers_stage and key in _PAPER.get(name, {}) else text


def _efficiencies(rows: list[Figures]) -> np.ndarray:
    """Values whose mean is the connected share over the mean links, and whose spread is that ratio's."""
    connected, links = np.array([(row["connected"], row["links"]) for row in rows]).T
    mean_links = max(links.mean(), 1e-9)
    ratio = connected.mean() / mean_links
    return ratio + (connected - ratio * links) / mean_links

"""A mixed fleet that reports as real ones do, judged against where its nodes truly are.

python -m benchmarks.field --seconds 60 [--motionless] [--wall-clock] [--url URL]
"""

import json
import math
import secrets
import time
from collections import Counter
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
import pymap3d
import typer

from meshsteer.client import Client
from meshsteer.control.answers import NetworkPlan
from meshsteer.control.config import NetworkSettings
from meshsteer.control.reports import NodeReport
from meshsteer.planning.constraints import Constraints
from meshsteer.radio.nodes import Node
from meshsteer.radio.settings import Radio
from meshsteer.simulation.antennas import SimulatedAntennas
from meshsteer.simulation.fleets import ORIGIN_DEG
from meshsteer.simulation.layouts import nodes_at
from tests.support.services import served

RADIO = Radio(max_range_m=2000)
INTERVAL_S, NOISE_M, NOISE_DEG = 0.2, (2.5, 2.5, 4.0), 3.0
LOST, HELD_UP, USUAL_DELAY_S, LONG_DELAYS_S = 0.05, 0.03, 0.015, (0.25, 0.6)
CLOCK_ERRORS_S = (-5.0, 3600.0, -3600.0, 5.0)
NEAR_M, LEARNING_S, SETTLING_S = 100.0, 2.0, 5.0


class MixedFleet:
    """Two masts, three vehicles parked together, a convoy of four and five drones. Each goes round a circle."""

    def __init__(self, rng: np.random.Generator, motionless: bool) -> None:
        self._centre_m = rng.uniform(0, 2600, (14, 2))
        self._centre_m[3:5] = self._centre_m[2] + [(6, 0), (3, 25)]
        self._centre_m[5:9] = 1300
        self._height_m = np.r_[20, 20, [2] * 7, rng.uniform(80, 200, 5)]
        self._radius_m = np.r_[[0] * 5, [900] * 4, rng.uniform(150, 400, 5)]
        self._phase = rng.uniform(0, 2 * math.pi, 14)
        self._phase[5:9] = self._phase[5] - np.arange(4) * 130 / 900
        speed_mps = np.r_[[0] * 5, [12] * 4, [20] * 5] * (not motionless)
        self._turn_per_s = speed_mps / np.maximum(self._radius_m, 1)

    def at(self, time_s: float) -> tuple[np.ndarray, np.ndarray]:
        """Positions, east, north and up [n, 3], and headings."""
        angle = self._phase + self._turn_per_s * time_s
        ground_m = self._centre_m + self._radius_m[:, None] * np.stack([np.sin(angle), np.cos(angle)], 1)
        height_m = self._height_m + 30 * np.sin(2 * angle) * (self._height_m > 50)  # drones climb and sink
        return np.column_stack([ground_m, height_m]), (np.degrees(angle) + 90) % 360

    def nodes(self, time_s: float) -> list[Node]:
        return nodes_at(*self.at(time_s))


def arrivals(rng: np.random.Generator, count: int, seconds: float) -> list[tuple[float, float, int]]:
    """When each report arrives, when its fix was taken, and by which node."""
    taken_s = np.arange(0, seconds, INTERVAL_S)[:, None] + rng.uniform(0, INTERVAL_S, count)
    is_held_up = rng.random(taken_s.shape) < HELD_UP
    delay_s = rng.exponential(USUAL_DELAY_S, taken_s.shape) + is_held_up * rng.uniform(*LONG_DELAYS_S, taken_s.shape)
    kept = rng.random(taken_s.shape) > LOST
    return sorted(zip((taken_s + delay_s)[kept].tolist(), taken_s[kept].tolist(), kept.nonzero()[1], strict=True))


class Judge:
    """Has antennas follow each schedule by the clock, and compares what happens with what was promised."""

    def __init__(self, fleet: MixedFleet, start: datetime, wrong_clock: str) -> None:
        self.errors_deg: list[float] = []
        self.counts = Counter[str]()
        self._fleet, self._start, self._wrong_clock = fleet, start, wrong_clock
        self._antennas = SimulatedAntennas(RADIO.max_range_m, beamwidth_deg=RADIO.beamwidth_deg)
        self._index = {node.id: index for index, node in enumerate(fleet.nodes(0))}
        self._plan: NetworkPlan | None = None
        self._reached: set[str] = set()
        self._cut_off: set[str] = set()

    def see(self, plan: NetworkPlan) -> None:
        if self._plan and plan.revision == self._plan.revision:
            return
        now_s = (plan.time - self._start).total_seconds()
        self._antennas.move(self._fleet.nodes(now_s))
        self._antennas.receive(plan.schedule, plan.time)
        self._antennas.advance(plan.time)
        self._check_paths(plan)
        self._measure_aims(plan)
        self._plan = plan
        if now_s > SETTLING_S:
            self.counts.update(dict(plan.churn), plans=1, weak_plans=plan.estimated_capacity_mbps == 0)

    def _check_paths(self, plan: NetworkPlan) -> None:
        """A node that has had a path and has none must have been named, at some time since it last had one."""
        graph = nx.Graph(self._antennas.links())
        graph.add_nodes_from(plan.gateways)
        reached = nx.node_connected_component(graph, plan.gateways[0])
        stages = [stage for each in (self._plan, plan) if each for stage in each.schedule.stages]
        begun = {node for stage in stages if stage.takes_effect <= plan.time for node in stage.cut_off}
        unnamed = self._reached - reached - begun - self._cut_off
        # No report states its accuracy, so the first fixes are taken as exact.
        is_early = (plan.time - self._start).total_seconds() < LEARNING_S
        self.counts["early_unnamed_cut_offs" if is_early else "unnamed_cut_offs"] += len(unnamed)
        self._cut_off = (self._cut_off | begun | unnamed) - reached
        self._reached |= reached

    def _measure_aims(self, plan: NetworkPlan) -> None:
        for stage in plan.schedule.stages:
            beams = [beam for beam in stage.beams if beam.azimuth_deg is not None and beam.node != self._wrong_clock]
            if beams and stage.takes_effect > plan.time:
                points_m, _ = self._fleet.at((stage.takes_effect - self._start).total_seconds())
                ends = np.array([(self._index[beam.node], self._index[beam.peer]) for beam in beams])
                true_m = points_m[ends[:, 1]] - points_m[ends[:, 0]]
                aims = np.transpose(pymap3d.aer2enu(*np.array([(b.azimuth_deg, b.elevation_deg, 1) for b in beams]).T))
                distance_m = np.linalg.norm(true_m, axis=1)
                cosine = ((aims * true_m).sum(1) / distance_m)[distance_m > NEAR_M]
                self.errors_deg += np.degrees(np.arccos(cosine.clip(-1, 1))).tolist()


def fly(url: str, seconds: float, seed: int, motionless: bool = False, wall_clock: bool = False) -> dict[str, float]:
    rng, network = np.random.default_rng(seed), f"field-{secrets.token_hex(4)}"
    fleet = MixedFleet(rng, motionless)
    ids = [node.id for node in fleet.nodes(0)]
    with Client(url) as client:
        client.put_network(network, NetworkSettings(radio=RADIO, clock="wall" if wall_clock else "reports"))
        client.put_constraints(network, Constraints(gateways=ids[:1]))
        start, plans = datetime.now(UTC), []
        for arrives_s, taken_s, index in arrivals(rng, len(ids), seconds):
            points_m, heading_deg = fleet.at(taken_s)
            lat_deg, lon_deg, alt_m = pymap3d.enu2geodetic(*rng.normal(points_m[index], NOISE_M), *ORIGIN_DEG, 900)
            error_s = CLOCK_ERRORS_S[seed % len(CLOCK_ERRORS_S)] * (ids[index] == ids[-1])
            report = NodeReport(
                id=ids[index],
                lat_deg=lat_deg,
                lon_deg=lon_deg,
                alt_m=alt_m,
                heading_deg=rng.normal(heading_deg[index], NOISE_DEG) % 360,
                time=start + timedelta(seconds=taken_s + error_s),
            )
            if wall_clock:
                time.sleep(max(0.0, start.timestamp() + arrives_s - time.time()))
            plans.append(client.report(network, [report]))
        client.delete_network(network)
    judge = Judge(fleet, start, ids[-1])
    for plan in plans:
        if abs(plan.time - start).total_seconds() < seconds + 60:  # A wrong clock may be the first to report.
            judge.see(plan)
    errors_deg = np.array(judge.errors_deg)
    figures = {"within_3_deg": np.mean(errors_deg <= 3), "p99_deg": np.percentile(errors_deg, 99)}
    return {name: round(float(value), 4) for name, value in figures.items()} | judge.counts


def main(
    seconds: float = 60, seeds: int = 4, motionless: bool = False, wall_clock: bool = False, url: str | None = None
) -> None:
    """Prints a line of JSON for each seed. Changes are counted after the first five seconds."""
    with ExitStack() as stack:
        url = url or stack.enter_context(served(Path(stack.enter_context(TemporaryDirectory()), "data"))).url
        for seed in range(seeds):
            print(json.dumps({"seed": seed} | fly(url, seconds, seed, motionless, wall_clock)), flush=True)


if __name__ == "__main__":
    typer.run(main)

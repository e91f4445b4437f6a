"""Feeds a recording or a simulated fleet to a service, and yields the plans that come back."""

import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import count

from meshsteer.client import Client
from meshsteer.control.answers import NetworkPlan
from meshsteer.control.reports import LinkReport, NodeReport
from meshsteer.radio.nodes import Node
from meshsteer.simulation.antennas import SimulatedAntennas
from meshsteer.simulation.fleets import Fleet

Frame = tuple[datetime, Sequence[Node]]


def paced(frames: Iterable[Frame], speed: float) -> Iterator[Frame]:
    """Each frame when it is due, at `speed` times real time, or at once if that is 0."""
    first, started_s = None, time.monotonic()
    for frame in frames:
        first = first or frame[0]
        if speed:
            time.sleep(max(0.0, started_s + (frame[0] - first).total_seconds() / speed - time.monotonic()))
        yield frame


def fleet_frames(fleet: Fleet, interval_s: float, speed: float) -> Iterator[Frame]:
    """In real time, steps that a slow service made the fleet miss are skipped, so that reports stay fresh."""
    start, flown_s = datetime.now(UTC), 0.0
    for step in count():
        due = start + timedelta(seconds=step * interval_s)
        if speed == 1 and step and (datetime.now(UTC) - due).total_seconds() > interval_s:
            continue
        fleet.advance(step * interval_s - flown_s)
        flown_s = step * interval_s
        yield due, fleet.nodes()


def replay(client: Client, network: str, frames: Iterable[Frame], *, remove_absent: bool) -> Iterator[NetworkPlan]:
    known: set[str] = set()
    for stated, nodes in frames:
        if remove_absent:
            for node_id in sorted(known - {node.id for node in nodes}):
                yield client.remove_node(network, node_id)
        plan = client.report(network, _reports(nodes, stated))
        known = {node.id for node in plan.nodes}
        yield plan


def fly(client: Client, network: str, frames: Iterable[Frame], antennas: SimulatedAntennas) -> Iterator[NetworkPlan]:
    """As `replay`, with antennas that obey each plan and report the links that they formed."""
    formed: list[LinkReport] = []
    for stated, nodes in frames:
        plan = client.report(network, _reports(nodes, stated), formed)
        antennas.move(nodes)
        antennas.obey(plan.schedule)
        # An operator's change makes a revision of its own, whose slot commands this loop does not see.
        antennas.slots.update((node.id, node.slot) for node in plan.nodes)
        formed = [LinkReport(a=a, b=b, up=True, time=stated) for a, b in sorted(antennas.links())]
        yield plan


def _reports(nodes: Sequence[Node], stated: datetime) -> list[NodeReport]:
    return [NodeReport(**vars(node), time=stated) for node in nodes]

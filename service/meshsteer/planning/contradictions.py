"""Constraints that no positions could ever satisfy."""

from collections import Counter
from collections.abc import Sequence

import networkx as nx

from meshsteer.planning.constraints import Constraints
from meshsteer.radio.nodes import DEFAULT_ANTENNAS, Node


def check_constraints(
    constraints: Constraints, nodes: Sequence[Node], standing: Constraints | None = None, *, channels: int = 1
) -> None:
    """Raise ValueError naming the first contradiction. Entries may name nodes that have not reported yet.

    Entries that are `standing` already are not blamed for antennas that their nodes have lost since.
    """
    for pair in (*constraints.pinned, *constraints.banned):
        if pair.a == pair.b:
            raise ValueError(f"{pair.a!r} cannot link to itself")
    pins = {pin.key for pin in constraints.pinned}
    if both := pins & {ban.key for ban in constraints.banned}:
        raise ValueError(f"link {_path(min(both))} is both pinned and banned")
    pin_count = Counter(node for pin in pins for node in pin)
    for node_id in constraints.drained:
        if pin_count[node_id] > 1:
            raise ValueError(f"{node_id!r} is drained, so keeps one link, but has {pin_count[node_id]} pinned")
    if constraints.traffic == "gateways" and not constraints.gateways:
        raise ValueError("traffic is 'gateways', but no node is marked as a gateway")
    if set(constraints.disabled_channels) >= set(range(channels)):
        raise ValueError(f"with radio.channels at {channels}, disabled_channels leaves none to use")
    _check_slots(constraints, nx.Graph(sorted(pins)))
    _check_antennas(constraints, nodes, standing or Constraints())


def _check_slots(constraints: Constraints, pins: nx.Graph) -> None:
    locks: dict[str, int] = {}
    for lock in constraints.locked_slots:
        if locks.setdefault(lock.id, lock.slot) != lock.slot:
            raise ValueError(f"{lock.id!r} is locked to both slots")
    for group in nx.connected_components(pins):
        root = min(group & locks.keys() or group)
        hops = nx.single_source_shortest_path_length(pins, root)
        for a, b in pins.edges(sorted(group)):
            if hops[a] == hops[b]:
                to_a, to_b = nx.single_source_shortest_path(pins, root)[a], nx.shortest_path(pins, root, b)
                fork = max(step for step, (x, y) in enumerate(zip(to_a, to_b, strict=True)) if x == y)
                ring = [*to_a[fork:], *reversed(to_b[fork:])]
                raise ValueError(f"pinned links {_path(ring)} form an odd ring, which two slots cannot serve")
        for node_id in sorted(group & locks.keys()):
            if (locks[root] + hops[node_id]) % 2 != locks[node_id]:
                chain = _path(nx.shortest_path(pins, root, node_id))
                raise ValueError(f"pinned links {chain} contradict the slots that their ends are locked to")


def _check_antennas(constraints: Constraints, nodes: Sequence[Node], standing: Constraints) -> None:
    fitted = {node.id: len(node.antennas or DEFAULT_ANTENNAS) for node in nodes}
    disabled = {entry for entry in constraints.disabled_antennas if entry.node in fitted}
    added = sorted((entry.node, entry.antenna) for entry in disabled.difference(standing.disabled_antennas))
    for node_id, antenna in added:
        if antenna >= fitted[node_id]:
            raise ValueError(f"{node_id!r} has {fitted[node_id]} antennas, so no antenna {antenna} to disable")
    pins, old_pins = ({pin.key for pin in each.pinned} for each in (constraints, standing))
    pinned = {node for pin in pins for node in pin}
    touched = {node for pin in pins - old_pins for node in pin} | {node for node, _ in added}
    counts = Counter(entry.node for entry in disabled if entry.antenna < fitted[entry.node])
    for node_id in sorted(pinned & touched & counts.keys()):
        if counts[node_id] == fitted[node_id]:
            raise ValueError(f"{node_id!r} has a pinned link, but all its antennas are disabled")


def _path(node_ids: Sequence[str]) -> str:
    return "-".join(map(repr, node_ids))

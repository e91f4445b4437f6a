"""The operator's entries that a plan does not carry out, so that none is ignored in silence."""

from collections.abc import Iterator

import numpy as np

from meshsteer.planning.constraints import Constraints
from meshsteer.planning.permits import Permits
from meshsteer.planning.plan import UnmetConstraint
from meshsteer.radio.topology import Topology

Entry = tuple[str, list[str]]  # the constraint, and the nodes that the entry names


def find_unmet(constraints: Constraints, permits: Permits, topology: Topology) -> list[UnmetConstraint]:
    scene = permits.scene
    by_reason = {
        "unknown_node": [entry for entry in _entries(constraints) if not scene.index.keys() >= set(entry[1])],
        "no_such_antenna": [
            ("disabled_antennas", [entry.node])
            for entry in constraints.disabled_antennas
            if entry.node in scene.index and scene.scan_limit_deg[scene.index[entry.node], entry.antenna] < 0
        ],
        "frozen": list(_stopped_by_freeze(permits, topology)) if constraints.frozen else [],
    }
    return [
        UnmetConstraint.model_validate({"constraint": name, "nodes": nodes, "reason": reason})
        for reason, entries in by_reason.items()
        for name, nodes in entries
    ]


def _entries(constraints: Constraints) -> Iterator[Entry]:
    yield from (("pinned", list(pair.key)) for pair in constraints.pinned)
    yield from (("banned", list(pair.key)) for pair in constraints.banned)
    yield from (("locked_slots", [lock.id]) for lock in constraints.locked_slots)
    yield from (("disabled_antennas", [entry.node]) for entry in constraints.disabled_antennas)
    yield from (("drained", [node]) for node in constraints.drained)
    yield from (("gateways", [node]) for node in constraints.gateways)


def _stopped_by_freeze(permits: Permits, topology: Topology) -> Iterator[Entry]:
    ids, linked = permits.scene.ids, set(map(tuple, topology.ends.tolist()))
    yield from (("pinned", [ids[a], ids[b]]) for a, b in permits.pins if (a, b) not in linked)
    yield from (("locked_slots", [ids[node]]) for node in np.flatnonzero(permits.locked_slot == 1 - topology.slots))
    relays = np.bincount(topology.ends.ravel(), minlength=len(ids)) > 1
    yield from (("drained", [ids[node]]) for node in np.flatnonzero(permits.drained & relays))

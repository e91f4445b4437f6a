"""The operator's entries that a plan does not carry out, so that none is ignored in silence."""

from collections.abc import Iterator

import numpy as np

from meshsteer.planning.constraints import Constraints
from meshsteer.planning.plan import UnmetConstraint
from meshsteer.planning.restrictions import Restrictions
from meshsteer.problem.solution import Solution

Entry = tuple[str, list[str]]  # the constraint, and the nodes that the entry names


def find_unmet(constraints: Constraints, restrictions: Restrictions, solution: Solution) -> list[UnmetConstraint]:
    scene = restrictions.scene
    by_reason: dict[str, list[Entry]] = {
        "unknown_node": [entry for entry in _entries(constraints) if not scene.index.keys() >= set(entry[1])],
        "no_such_antenna": [
            ("disabled_antennas", [entry.node])
            for entry in constraints.disabled_antennas
            if entry.node in scene.index and scene.scan_limit_deg[scene.index[entry.node], entry.antenna] < 0
        ],
        "no_such_channel": [
            ("disabled_channels", []) for channel in constraints.disabled_channels if channel >= scene.radio.channels
        ],
        "frozen": list(_stopped_by_freeze(restrictions, solution)) if constraints.frozen else [],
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


def _stopped_by_freeze(restrictions: Restrictions, solution: Solution) -> Iterator[Entry]:
    ids, linked = restrictions.scene.ids, set(map(tuple, solution.ends.tolist()))
    yield from (("pinned", [ids[a], ids[b]]) for a, b in restrictions.pins if (a, b) not in linked)
    yield from (
        ("locked_slots", [ids[node]]) for node in np.flatnonzero(restrictions.locked_slot == 1 - solution.slots)
    )
    relays = np.bincount(solution.ends.ravel(), minlength=len(ids)) > 1
    yield from (("drained", [ids[node]]) for node in np.flatnonzero(restrictions.drained & relays))

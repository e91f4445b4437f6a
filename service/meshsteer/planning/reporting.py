"""Write a choice up as a plan."""

import numpy as np

from meshsteer.planning.capacity import estimate_capacity_mbps, estimate_gateway_traffic_mbps
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.history import History
from meshsteer.planning.improving import Choice
from meshsteer.planning.permits import Permits
from meshsteer.planning.plan import MOST_STREAK, Churn, DroppedLink, Plan
from meshsteer.planning.problem import Problem
from meshsteer.planning.risks import find_risks, find_splits
from meshsteer.planning.steering import steer_links
from meshsteer.planning.unmet import find_unmet
from meshsteer.radio.budget import signals
from meshsteer.radio.topology import Topology, members_by_label

_NONE = Constraints()


def write_plan(
    problem: Problem, permits: Permits, history: History | None, choice: Choice, frozen: History | None
) -> Plan:
    scene = permits.scene
    order = np.argsort(choice.topology.ends @ (scene.size, 1))
    topology = Topology(choice.topology.ends[order], choice.topology.antennas[order], choice.topology.slots)
    heard = signals(scene.channel, topology)
    churn, streaks = _churn(history, topology) if history else (Churn(), [0] * len(order))
    previous = problem.previous.plan if problem.previous else None
    unchanged = history is not None and not (churn.links_added or churn.links_removed or churn.slot_flips)
    method, fallback_reason = choice.method, choice.fallback_reason
    if previous and (method is None or (unchanged and method != "adopted" and not problem.force_full)):
        # The links are still the earlier method's choice. A failure now is shown, but only in this plan.
        method = previous.method
        fallback_reason = fallback_reason or (previous.fallback_reason if method == "search" else None)
    traffic_mbps = None
    if problem.constraints.traffic == "gateways":
        traffic_mbps = round(
            estimate_gateway_traffic_mbps(scene.island, topology.ends, heard.rate_mbps, permits.gateways), 2
        )
    asked = frozen or (history if problem.adopt else None)
    mode = choice.mode if problem.force_full or not (unchanged and len(topology.ends)) else "reaim"
    return Plan.model_validate(
        {
            "mode": "reaim" if frozen and not churn.links_added else mode,
            "method": method,
            "fallback_reason": fallback_reason,
            "nodes": [
                {"id": node, "slot": slot} for node, slot in zip(scene.ids, topology.slots.tolist(), strict=True)
            ],
            "links": steer_links(scene, topology, heard, streaks),
            "islands": [[scene.ids[node] for node in island] for island in members_by_label(scene.island)],
            "sum_rate_mbps": round(float(heard.rate_mbps.sum()), 4),
            "estimated_capacity_mbps": round(estimate_capacity_mbps(scene.island, topology.ends, heard.rate_mbps), 2),
            "estimated_traffic_mbps": traffic_mbps,
            "churn": churn,
            "risks": find_risks(scene, topology, heard.rate_mbps[:, 0] > 0),
            "splits": find_splits(permits, topology, frozen is not None),
            "dropped": _dropped(permits, topology, asked, problem.adopt is not None, frozen is not None),
            "unmet": find_unmet(problem.constraints, permits, topology) if problem.constraints != _NONE else [],
            "guessed_heights": [{"id": node, "height_m": height} for node, height in scene.guessed_heights_m.items()],
        }
    )


def _antennas_by_link(topology: Topology) -> dict[tuple[int, int], list[int]]:
    return {(a, b): at for (a, b), at in zip(topology.ends.tolist(), topology.antennas.tolist(), strict=True)}


def _churn(history: History, topology: Topology) -> tuple[Churn, list[int]]:
    """The counts, and each link's handover streak."""
    before, now = _antennas_by_link(history.running), _antennas_by_link(topology)
    streak = dict(zip(before, history.handover_streak.tolist(), strict=True))
    streaks = [0 if before.get(link, at) == at else min(streak[link] + 1, MOST_STREAK) for link, at in now.items()]
    kept = len(before.keys() & now.keys())
    churn = Churn(
        links_added=len(now) - kept,
        links_removed=history.link_count - kept,
        handovers=sum(map(bool, streaks)),
        slot_flips=int(((topology.slots != history.running.slots) & ~history.is_new).sum()),
    )
    return churn, streaks


def _dropped(
    permits: Permits, topology: Topology, wanted: History | None, adopted: bool, frozen: bool
) -> list[DroppedLink]:
    # While frozen, a pin that could be added is waiting, not dropped.
    asked = {pin: "pin" for pin in permits.asked_pins if not (frozen and permits.allowed[pin])}
    if wanted:
        asked = dict.fromkeys(_antennas_by_link(wanted.running), "adoption" if adopted else "freeze") | asked
    ids, missing = permits.scene.ids, sorted(asked.keys() - _antennas_by_link(topology).keys()) if asked else []
    return [
        DroppedLink.model_validate({"a": ids[a], "b": ids[b], "asked_by": asked[a, b], "reason": permits.why_not(a, b)})
        for a, b in missing
    ]

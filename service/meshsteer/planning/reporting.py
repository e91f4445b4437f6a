"""Write a choice up as a plan."""

from collections.abc import Collection

import numpy as np

from meshsteer.arrays import Ints
from meshsteer.graphs import members_by_label
from meshsteer.planning.choosing import Choice
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.history import History
from meshsteer.planning.links import steer_links
from meshsteer.planning.plan import MOST_STREAK, Churn, DroppedLink, Plan
from meshsteer.planning.problem import Problem
from meshsteer.planning.restrictions import Restrictions
from meshsteer.planning.risks import find_risks, find_splits
from meshsteer.planning.unmet import find_unmet
from meshsteer.problem.capacity import estimate_capacity_mbps, estimate_gateway_traffic_mbps
from meshsteer.problem.evaluation import evaluate
from meshsteer.problem.solution import Solution

Links = dict[tuple[int, int], tuple[list[int], int]]  # by its ends, each link's antennas and channel

_NONE = Constraints()


def write_plan(
    problem: Problem, restrictions: Restrictions, history: History | None, choice: Choice, frozen: History | None
) -> Plan:
    scene = restrictions.scene
    solution = choice.solution.only(np.argsort(choice.solution.ends @ (scene.size, 1)))
    heard, links = evaluate(scene.budget, solution), _by_link(solution)
    churn, streaks = _churn(history, links, solution.slots) if history else (Churn(), [0] * len(links))
    previous = problem.previous.plan if problem.previous else None
    unchanged = history is not None and not (
        churn.links_added or churn.links_removed or churn.slot_flips or churn.retunes
    )
    method, fallback_reason = choice.method, choice.fallback_reason
    if previous and (method is None or (unchanged and method != "adopted" and not problem.force_full)):
        # The links are still the earlier method's choice. A failure now is shown, but only in this plan.
        method = previous.method
        fallback_reason = fallback_reason or (previous.fallback_reason if method == "search" else None)
    traffic_mbps = None
    if problem.constraints.traffic == "gateways":
        traffic_mbps = round(
            estimate_gateway_traffic_mbps(scene.island, solution.ends, heard.rate_mbps, restrictions.gateways), 2
        )
    asked = frozen or (history if problem.adopt else None)
    mode = choice.mode if problem.force_full or not (unchanged and len(solution.ends)) else "reaim"
    return Plan.model_validate(
        {
            "mode": "reaim" if frozen and not (churn.links_added or churn.retunes) else mode,
            "method": method,
            "fallback_reason": fallback_reason,
            "nodes": [
                {"id": node, "slot": slot} for node, slot in zip(scene.ids, solution.slots.tolist(), strict=True)
            ],
            "links": steer_links(scene, solution, heard, streaks),
            "islands": [[scene.ids[node] for node in island] for island in members_by_label(scene.island)],
            "sum_rate_mbps": round(float(heard.rate_mbps.sum()), 4),
            "estimated_capacity_mbps": round(estimate_capacity_mbps(scene.island, solution.ends, heard.rate_mbps), 2),
            "estimated_traffic_mbps": traffic_mbps,
            "churn": churn,
            "risks": find_risks(scene, solution, heard),
            "splits": find_splits(restrictions, solution, frozen is not None),
            "dropped": _dropped(restrictions, links.keys(), asked, problem.adopt is not None, frozen is not None),
            "unmet": find_unmet(problem.constraints, restrictions, solution) if problem.constraints != _NONE else [],
            "guessed_heights": [{"id": node, "height_m": height} for node, height in scene.guessed_heights_m.items()],
        }
    )


def _by_link(solution: Solution) -> Links:
    rows = zip(solution.ends.tolist(), solution.antennas.tolist(), solution.channels.tolist(), strict=True)
    return {(a, b): (antennas, channel) for (a, b), antennas, channel in rows}


def _churn(history: History, now: Links, slots: Ints) -> tuple[Churn, list[int]]:
    """The counts, and each link's handover streak."""
    before = _by_link(history.running)
    streak, kept = dict(zip(before, history.handover_streak.tolist(), strict=True)), before.keys() & now.keys()
    streaks = [
        min(streak[link] + 1, MOST_STREAK) if link in kept and before[link][0] != now[link][0] else 0 for link in now
    ]
    churn = Churn(
        links_added=len(now) - len(kept),
        links_removed=history.link_count - len(kept),
        handovers=sum(map(bool, streaks)),
        slot_flips=int(((slots != history.running.slots) & ~history.is_new).sum()),
        retunes=sum(before[link][1] != now[link][1] for link in kept),
    )
    return churn, streaks


def _dropped(
    restrictions: Restrictions, linked: Collection[tuple[int, int]], wanted: History | None, adopted: bool, frozen: bool
) -> list[DroppedLink]:
    # While frozen, a pin that could be added is waiting, not dropped.
    asked = {pin: "pin" for pin in restrictions.asked_pins if not (frozen and restrictions.allowed[pin])}
    if wanted:
        asked = dict.fromkeys(_by_link(wanted.running), "adoption" if adopted else "freeze") | asked
    ids, missing = restrictions.scene.ids, sorted(asked.keys() - linked)
    return [
        DroppedLink.model_validate(
            {"a": ids[a], "b": ids[b], "asked_by": asked[a, b], "reason": restrictions.why_not(a, b)}
        )
        for a, b in missing
    ]

"""What a frozen network holds on to. Its links outlast a failure, a spell out of range and a loss of reports."""

from collections.abc import Container

from meshsteer.planning.plan import Plan
from meshsteer.planning.problem import Running, RunningLink


def frozen_links(plan: Plan, earlier: Running | None = None, known: Container[str] = ()) -> Running:
    """The plan's links and slots, those that it had to drop, and the `earlier` ones of absent nodes still `known`."""
    slots = {node.id: node for node in earlier.nodes if node.id in known} if earlier else {}
    slots |= {node.id: node for node in plan.nodes}
    missing = [*(earlier.links if earlier else ()), *(link for link in plan.dropped if link.asked_by != "pin")]
    links = {(link.a, link.b): RunningLink(a=link.a, b=link.b) for link in missing if {link.a, link.b} <= slots.keys()}
    for link in plan.links:
        links[link.key] = RunningLink(a=link.a.node, b=link.b.node, a_antenna=link.a.antenna, b_antenna=link.b.antenna)
    return Running(nodes=list(slots.values()), links=list(links.values()))

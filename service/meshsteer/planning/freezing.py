"""What a frozen network holds on to. Its links outlast a failure, a spell out of range and a loss of reports."""

from collections.abc import Container

from meshsteer.planning.plan import Plan
from meshsteer.planning.problem import Running, RunningLink


def frozen_links(plan: Plan, earlier: Running | None = None, known: Container[str] = ()) -> Running:
    """The plan's links and slots, those that it had to drop, and the `earlier` ones of absent nodes still `known`."""
    slots = {node.id: node for node in earlier.nodes if node.id in known} if earlier else {}
    slots |= {node.id: node for node in plan.nodes}
    dropped = [RunningLink(a=link.a, b=link.b) for link in plan.dropped if link.asked_by != "pin"]
    links = {(link.a, link.b): link for link in (*dropped, *(earlier.links if earlier else ()))}
    for link in plan.links:
        links[link.key] = RunningLink(
            a=link.a.node,
            b=link.b.node,
            a_antenna=link.a.antenna,
            b_antenna=link.b.antenna,
            channel=link.channel,
            a_power_backoff_db=link.a.power_backoff_db,
            b_power_backoff_db=link.b.power_backoff_db,
        )
    return Running(nodes=list(slots.values()), links=[link for key, link in links.items() if slots.keys() >= set(key)])

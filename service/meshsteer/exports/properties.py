"""What the exports say about nodes and links."""

from collections.abc import Sequence
from typing import Any

from meshsteer.planning.plan import Link, Plan
from meshsteer.radio.nodes import Node

Json = dict[str, Any]


def rate_mbps(link: Link) -> float:
    """The slower of the link's two directions."""
    return min(link.a.tx_rate_mbps, link.b.tx_rate_mbps)


def node_properties(nodes: Sequence[Node], plan: Plan) -> list[tuple[Node, Json]]:
    """The nodes that the plan has, in its order."""
    by_id = {node.id: node for node in nodes}
    island_of = {node_id: number for number, island in enumerate(plan.islands) for node_id in island}
    cut_nodes = set(plan.risks.cut_nodes)
    return [
        (
            node := by_id[planned.id],
            node.model_dump(exclude={"id", "velocity", "antennas"}, exclude_none=True)
            | {"slot": planned.slot, "island": island_of[node.id], "cut_node": node.id in cut_nodes},
        )
        for planned in plan.nodes
    ]


def link_properties(plan: Plan) -> list[tuple[Link, Json]]:
    """Flat, because GIS tools show only one level."""
    risks = {"bridge": plan.risks.bridges, "weak": plan.risks.weak_links, "thin_margin": plan.risks.thin_margins}
    at_risk = {name: {pair.key for pair in pairs} for name, pairs in risks.items()}
    return [
        (
            link,
            {f"{side}_{name}": value for side, end in (("a", link.a), ("b", link.b)) for name, value in end}
            | {"distance_m": link.distance_m, "channel": link.channel, "rate_mbps": rate_mbps(link)}
            | {name: link.key in keys for name, keys in at_risk.items()},
        )
        for link in plan.links
    ]


def summary(plan: Plan) -> str:
    counts = {"node": len(plan.nodes), "link": len(plan.links), "island": len(plan.islands)}
    sizes = ", ".join(f"{count} {noun}{'' if count == 1 else 's'}" for noun, count in counts.items())
    return f"{sizes}; {plan.estimated_capacity_mbps:.1f} Mbit/s estimated capacity; {plan.mode} plan by {plan.method}"

"""NetJSON NetworkGraph (netjson.org), which OpenWISP and netjsongraph.js read."""

from collections.abc import Sequence
from importlib.metadata import version

from meshsteer.exports.properties import Json, link_properties, node_properties, rate_mbps
from meshsteer.planning.plan import Plan
from meshsteer.radio.nodes import Node

# A weak link carries nothing, but JSON has no infinity.
WEAK_LINK_COST = 1e9
VERSION = version("meshsteer")


def to_netjson(nodes: Sequence[Node], plan: Plan, *, label: str = "meshsteer") -> Json:
    """A link's cost is the milliseconds that a megabit takes in its slower direction."""
    return {
        "type": "NetworkGraph",
        "label": label,
        "protocol": "meshsteer",
        "version": VERSION,
        "metric": "ms_per_mbit",
        "nodes": [
            {"id": node.id, "label": node.id, "properties": properties | _location(node)}
            for node, properties in node_properties(nodes, plan)
        ],
        "links": [
            {
                "source": link.a.node,
                "target": link.b.node,
                "cost": 1000 / rate_mbps(link) if rate_mbps(link) else WEAK_LINK_COST,
                "cost_text": f"{rate_mbps(link):.1f} Mbit/s",
                "properties": properties,
            }
            for link, properties in link_properties(plan)
        ],
    }


def _location(node: Node) -> Json:
    """Where netjsongraph.js looks for a position."""
    return {"location": {"lat": node.lat_deg, "lng": node.lon_deg}} if node.is_geodetic else {}

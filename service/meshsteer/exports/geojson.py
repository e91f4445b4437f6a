"""GeoJSON (RFC 7946): a point for each node and a line for each link."""

import math
from collections.abc import Sequence

from meshsteer.exports.properties import Json, link_properties, node_properties
from meshsteer.planning.plan import Plan
from meshsteer.radio.nodes import Node


def to_geojson(nodes: Sequence[Node], plan: Plan) -> Json:
    """Raises ValueError for local coordinates, which GeoJSON cannot hold."""
    guessed_m = {guess.id: guess.height_m for guess in plan.guessed_heights}
    positions = {node.id: _position(node, guessed_m.get(node.id, 0.0)) for node in nodes}
    points = [
        _feature({"type": "Point", "coordinates": positions[node.id]}, {"kind": "node", "id": node.id, **properties})
        for node, properties in node_properties(nodes, plan)
    ]
    lines = [
        _feature(_line(positions[link.a.node], positions[link.b.node]), {"kind": "link", **properties})
        for link, properties in link_properties(plan)
    ]
    return {"type": "FeatureCollection", "features": points + lines}


def _position(node: Node, guessed_m: float) -> list[float]:
    if node.lon_deg is None or node.lat_deg is None:
        raise ValueError("GeoJSON needs WGS84 positions, and these are local metres")
    return [node.lon_deg, node.lat_deg, guessed_m if node.alt_m is None else node.alt_m]


def _feature(geometry: Json, properties: Json) -> Json:
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _line(start: list[float], end: list[float]) -> Json:
    """Cut at the antimeridian, or maps would draw it the long way round."""
    if abs(end[0] - start[0]) <= 180:
        return {"type": "LineString", "coordinates": [start, end]}
    edge_deg = math.copysign(180, start[0])
    span_deg = end[0] + 2 * edge_deg - start[0]
    share = (edge_deg - start[0]) / span_deg if span_deg else 0.0
    crossing = [a + share * (b - a) for a, b in zip(start[1:], end[1:], strict=True)]
    return {"type": "MultiLineString", "coordinates": [[start, [edge_deg, *crossing]], [[-edge_deg, *crossing], end]]}

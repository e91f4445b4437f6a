"""A plan as a table, a document or a picture."""

import json
from collections.abc import Sequence
from pathlib import Path

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table

from meshsteer.cli.output import printable
from meshsteer.exports.geojson import to_geojson
from meshsteer.exports.netjson import to_netjson
from meshsteer.exports.properties import summary
from meshsteer.planning.plan import Plan
from meshsteer.radio.nodes import Node
from meshsteer.radio.settings import Radio


def print_plan(nodes: Sequence[Node], plan: Plan, form: str) -> None:
    if form == "table":
        # Unbounded width: a wrapped or shortened node id or angle would mislead.
        console = Console(markup=False, emoji=False, highlight=False, width=1000)
        console.print(_table(plan))
        for line in (summary(plan), *_remarks(plan)):
            console.print(printable(line), soft_wrap=True)
    elif form == "json":
        typer.echo(json.dumps(plan.model_dump(mode="json", exclude_none=True), indent=2))
    else:
        typer.echo(json.dumps(to_netjson(nodes, plan) if form == "netjson" else to_geojson(nodes, plan), indent=2))


def save_picture(nodes: Sequence[Node], plan: Plan, radio: Radio, path: Path) -> None:
    from meshsteer.exports.picture import draw_plan

    draw_plan(nodes, plan, radio).savefig(path)


def _table(plan: Plan) -> Table:
    """One row for each beam, and one for each node that has none."""
    titles = "Azimuth°", "Elevation°", "Metres", "Mbit/s", "Channel", "Back-off dB"
    numbers = [Column(title, justify="right") for title in titles]
    table = Table("Node", "Slot", "Antenna", "Peer", *numbers, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    beams: dict[str, list[tuple[str, ...]]] = {node.id: [] for node in plan.nodes}
    for link in plan.links:
        for end, peer in ((link.a, link.b), (link.b, link.a)):
            aim = f"{end.azimuth_deg:.1f}", f"{end.elevation_deg:z.1f}"
            row = str(end.antenna), printable(peer.node), *aim, f"{link.distance_m:.0f}", f"{end.tx_rate_mbps:.1f}"
            beams[end.node].append((*row, str(link.channel), f"{end.power_backoff_db:z.1f}"))
    for node in plan.nodes:
        for cells in sorted(beams[node.id]) or [()]:
            table.add_row(printable(node.id), str(node.slot), *cells)
    return table


def _remarks(plan: Plan) -> list[str]:
    risks = plan.risks
    traffic_mbps = plan.estimated_traffic_mbps
    lists = {
        "Gateway traffic": [] if traffic_mbps is None else [f"{traffic_mbps:.1f} Mbit/s estimated"],
        "Islands": [" ".join(island) for island in plan.islands] if len(plan.islands) > 1 else [],
        "Split": [f"{' / '.join(map(' '.join, split.parts))} ({', '.join(split.causes)})" for split in plan.splits],
        "Dropped": [f"{link.a} to {link.b} ({link.asked_by}: {link.reason})" for link in plan.dropped],
        "Unmet": [f"{entry.constraint} {' to '.join(entry.nodes)} ({entry.reason})" for entry in plan.unmet],
        "Guessed heights": [f"{guess.id} {guess.height_m:z.0f} m" for guess in plan.guessed_heights],
        "Weak links": [f"{pair.a} to {pair.b}" for pair in risks.weak_links],
        "Shared antennas": [f"{shared.node} antenna {shared.antenna}" for shared in risks.shared_antennas],
        "Bridges": [f"{pair.a} to {pair.b}" for pair in risks.bridges],
        "Thin margins": [f"{pair.a} to {pair.b}" for pair in risks.thin_margins],
        "Cut nodes": risks.cut_nodes,
    }
    return [f"{title}: {'; '.join(entries)}" for title, entries in lists.items() if entries]

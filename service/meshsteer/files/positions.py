"""A network at one instant, from CSV or JSON."""

from itertools import islice
from pathlib import Path

from pydantic import Field
from pydantic_core import from_json

from meshsteer.fields import Message
from meshsteer.files.doubts import check_ids, check_metres, spans_time
from meshsteer.files.hints import NO_HINTS, Hints
from meshsteer.files.rows import blame, decimal_mark, to_nodes
from meshsteer.files.table import Table
from meshsteer.files.text import read_text
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.options import Options
from meshsteer.radio.nodes import Node, check_together
from meshsteer.radio.settings import Radio

MOST_NODES = 2048


class Positions(Message):
    """Only JSON can give more than the nodes."""

    nodes: list[Node] = Field(max_length=MOST_NODES)
    radio: Radio | None = None
    options: Options = Options()
    constraints: Constraints = Constraints()


def read_positions(path: Path, hints: Hints = NO_HINTS) -> tuple[Positions, list[str]]:
    """The file's content, and the columns that were ignored."""
    with blame(str(path)):
        text = read_text(path)
        positions, ignored = (_from_json(text), []) if path.suffix.lower() == ".json" else _from_table(text, hints)
        if not positions.nodes:
            raise ValueError("no nodes")
        check_together(positions.nodes)
        return positions, ignored


def _from_json(text: str) -> Positions:
    with blame("not JSON"):
        content = from_json(text)
    return Positions.model_validate({"nodes": content} if isinstance(content, list) else content)


def _from_table(text: str, hints: Hints) -> tuple[Positions, list[str]]:
    table = Table(text, hints)
    table.header.require("id")
    rows = list(islice(table, MOST_NODES + 1))
    check_ids(rows, table.header, is_trace=False)
    if len({row.cells.get("id") for row in rows}) < len(rows) and spans_time(rows, table.header):
        raise ValueError("has nodes at several times; a trace is for `meshsteer replay`")
    if len(rows) > MOST_NODES:
        raise ValueError(f"more than the limit of {MOST_NODES} nodes")
    mark = hints.mark or decimal_mark(table)
    nodes = [node for _, node in to_nodes(rows, table, hints, mark)]
    check_metres(rows, table.header, mark)
    return Positions(nodes=nodes), table.ignored

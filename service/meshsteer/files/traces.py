"""A recording of moving nodes: a table of positions with a time on each row."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

from meshsteer.files.cells import DateOrder, DecimalMark, parse_time
from meshsteer.files.rows import blame, decimal_mark, to_node
from meshsteer.files.table import Table
from meshsteer.files.text import read_text
from meshsteer.radio.nodes import Node


@dataclass(frozen=True)
class Trace:
    """Iterates over (time, the nodes that reported then), in order of time."""

    fixes: dict[datetime, dict[str, str]]
    """By time and node, as JSON, which takes a tenth of a Node's memory."""
    ignored: list[str]
    """Columns that were not read."""

    def __iter__(self) -> Iterator[tuple[datetime, list[Node]]]:
        for time in sorted(self.fixes):
            yield time, [Node.model_validate_json(fix) for fix in self.fixes[time].values()]


def read_trace(path: Path, mark: DecimalMark | None = None, order: DateOrder | None = None) -> Trace:
    """Checks the whole file, so that a replay does not stop half-way. Rows may come in any order."""
    with blame(str(path)):
        table = Table(read_text(path))
        if table.columns.keys().isdisjoint({"time", "date"}):
            raise ValueError("no column gives the time: add one called time")
        mark = mark or decimal_mark(table)
        to_time = cache(lambda text: parse_time(text, mark, order))
        fixes: dict[datetime, dict[str, str]] = defaultdict(dict)
        kinds = set()
        for row in table:
            node = to_node(row, mark)
            with blame(f"line {row.line}"):
                if not (stamp := " ".join(row.cells[field] for field in ("date", "time") if field in row.cells)):
                    raise ValueError("no time")
                fix = node.model_dump_json(exclude_none=True)
                if fixes[to_time(stamp)].setdefault(node.id, fix) != fix:
                    raise ValueError(f"node {node.id!r} has two different rows at time {stamp!r}")
                kinds.add(node.is_geodetic)
                if len(kinds) > 1:
                    raise ValueError("mixed coordinate kinds: some rows are local and some WGS84")
        if not fixes:
            raise ValueError("no nodes")
        return Trace(fixes, table.ignored)

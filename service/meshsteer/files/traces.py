"""A recording of moving nodes: a table of positions with a time on each row."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, pairwise
from pathlib import Path
from statistics import median

from pydantic import TypeAdapter

from meshsteer.fields import Time
from meshsteer.files.doubts import check_ids, check_metres, check_seconds
from meshsteer.files.hints import NO_HINTS, Hints
from meshsteer.files.positions import MOST_NODES
from meshsteer.files.rows import blame, decimal_mark, to_nodes
from meshsteer.files.table import Table
from meshsteer.files.text import read_text
from meshsteer.files.times import parse_time
from meshsteer.radio.nodes import Node

# So many gaps in a row are a node's pace.
STEADY_GAPS = 3
_REPORTABLE = TypeAdapter[datetime](Time)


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

    def slowest_interval_s(self) -> float:
        """The longest time that any node steadily leaves between its reports. A single gap is an outage."""
        times: dict[str, list[datetime]] = defaultdict(list)
        for time in sorted(self.fixes):
            for node in self.fixes[time]:
                times[node].append(time)
        gaps_s = [[(later - earlier).total_seconds() for earlier, later in pairwise(own)] for own in times.values()]
        steady_s = [
            min(own[start : start + STEADY_GAPS])
            for own in gaps_s
            if len(own) > 1
            for start in range(max(1, len(own) - STEADY_GAPS + 1))
        ]
        return max([median([gap_s for own in gaps_s for gap_s in own] or [0.0]), *steady_s])


def read_trace(path: Path, hints: Hints = NO_HINTS) -> Trace:
    """Checks the whole file, so that a replay does not stop half-way. Rows may come in any order."""
    with blame(str(path)):
        table = Table(read_text(path), hints)
        header = table.header
        header.require("id", "date" if "date" in header.columns else "time_s")
        check_ids(list(islice(table, MOST_NODES + 1)), header, is_trace=True)
        mark = hints.mark or decimal_mark(table)
        unit_s = header.columns["time_s"].meaning.scale if "time_s" in header.columns else 1
        times: dict[str, datetime] = {}
        fixes: dict[datetime, dict[str, str]] = defaultdict(dict)
        kinds = set()
        for row, node in to_nodes(table, table, hints, mark):
            with blame(f"line {row.line}"):
                if not (stamp := " ".join(row.cells[field] for field in ("date", "time_s") if field in row.cells)):
                    raise ValueError("no time")
                if stamp not in times:
                    times[stamp] = _REPORTABLE.validate_python(parse_time(stamp, mark, hints.order, unit_s))
                fix = node.model_dump_json(exclude_none=True)
                if fixes[times[stamp]].setdefault(node.id, fix) != fix:
                    if header.alike("time_s"):
                        header.require("time_s")  # Only the date has been read.
                    raise ValueError(f"node {node.id!r} has two different rows at time {stamp!r}")
                kinds.add(node.is_geodetic)
                if len(kinds) > 1:
                    raise ValueError("mixed coordinate kinds: some rows are local and some WGS84")
        if not fixes:
            raise ValueError("no nodes")
        check_seconds(list(times), header)
        check_metres(table, header, mark)
        return Trace(fixes, table.ignored)

"""A table's rows as nodes."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from meshsteer.errors import describe
from meshsteer.files.cells import UNKNOWN, find_decimal_mark, is_number, parse_number
from meshsteer.files.header import PAIRS, split_flag
from meshsteer.files.hints import DecimalMark, Hints
from meshsteer.files.names import short_name
from meshsteer.files.table import Row, Table
from meshsteer.radio.nodes import Node

_MEASURES = "_m", "_deg"
_NOT_DECIMAL_DEGREES = re.compile(r"[NSEW] ?\d.*|\d.*[\d\W][NSEW]|\d[NSEW]|[+-]?\d+[°d: ] ?\d.*", re.IGNORECASE)


def decimal_mark(table: Table) -> DecimalMark | None:
    cells = (
        (field, text)
        for row in table
        for field, text in row.cells.items()
        if field.endswith(_MEASURES) or (field == "time_s" and is_number(text))
    )
    return find_decimal_mark(cells, table.separator)


def to_nodes(rows: Iterable[Row], table: Table, hints: Hints, mark: DecimalMark | None) -> Iterator[tuple[Row, Node]]:
    """Without the rows whose position the user has declared unknown."""
    unknown = set()
    for pair in hints.unknown:
        sense, text = split_flag("--unknown", pair)
        with blame(f"--unknown {pair}"):
            unknown.add((_shown(sense.field), parse_number(text, mark)))
    scales = {field: column.meaning.scale for field, column in table.header.columns.items()}
    for row in rows:
        with blame(f"line {row.line}"):
            numbers = {
                field: _number(field, text, mark)
                for field, text in row.cells.items()
                if field.endswith(_MEASURES) and text.casefold() not in UNKNOWN
            }
            dropped = {field for field, number in numbers.items() if unknown and (_shown(field), number) in unknown}
            if not all(map(dropped.isdisjoint, PAIRS)):
                continue
            values = {field: number * scales[field] for field, number in numbers.items() if field not in dropped}
            node = _node(row, values)
        yield row, node


def _shown(field: str) -> str:
    """One column serves for the height of either kind of position."""
    return short_name("alt_m" if field == "z_m" else field)


def _number(field: str, text: str, mark: DecimalMark | None) -> float:
    try:
        return parse_number(text, mark)
    except ValueError as error:
        if field in PAIRS[0] and _NOT_DECIMAL_DEGREES.fullmatch(text):
            cause = "has a hemisphere letter, or minutes: give decimal degrees, negative to the south and west"
            raise ValueError(f"{field}: {text!r} {cause}") from None
        raise ValueError(f"{field}: {error}") from None


def _node(row: Row, values: dict[str, float]) -> Node:
    if "id" not in row.cells:
        raise ValueError("no node id; after the header, each row must be a node")
    if min(row.cells["id"]) < " ":
        raise ValueError("id: holds a tab, a line break or another control character")
    if row.cells["id"].casefold() in ("total", "totals"):
        raise ValueError("looks like a row of totals; delete it, or rename the node")
    for pair in PAIRS:
        for first, second in (pair, pair[::-1]):
            if first in values and second not in values:
                raise ValueError(f"has {first} but no value for {second}")
    if "x_m" in values and "lat_deg" in values:
        raise ValueError("has both x, y and lat, lon; choose a pair, as with --column lat=NAME --column lon=NAME")
    try:
        return Node.model_validate({"id": row.cells["id"], **values})
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["type"] not in ("less_than_equal", "greater_than_equal"):
            raise
        field = str(fault["loc"][0])
        flag = f"--unknown {_shown(field)}={row.cells[field]}"
        raise ValueError(f"{field}: {fault['msg']}. If {row.cells[field]} stands for unknown, pass {flag}") from None


@contextmanager
def blame(place: str) -> Iterator[None]:
    """Say where a ValueError arose."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {reason(error)}") from None


def reason(error: Exception) -> str:
    return describe(error) if isinstance(error, ValidationError) else str(error)

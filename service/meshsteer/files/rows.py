"""A table's rows as nodes."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from meshsteer.errors import describe
from meshsteer.files.cells import UNKNOWN, DecimalMark, find_decimal_mark, is_seconds, parse_number
from meshsteer.files.table import Row, Table
from meshsteer.radio.nodes import Node


def decimal_mark(table: Table) -> DecimalMark | None:
    cells = (
        (field, text)
        for row in table
        for field, text in row.cells.items()
        if field.endswith(("_m", "_deg")) or (field == "time" and is_seconds(text))
    )
    return find_decimal_mark(cells, table.separator)


def to_node(row: Row, mark: DecimalMark | None) -> Node:
    values: dict[str, str | float] = {}
    for field, text in row.cells.items():
        if field == "id":
            values[field] = text
        elif field in Node.model_fields and text.casefold() not in UNKNOWN:
            with blame(f"line {row.line}: {field}"):
                values[field] = parse_number(text, mark)
    with blame(f"line {row.line}"):
        if "id" not in values:
            raise ValueError("no node id; after the header, each row must be a node")
        if min(row.cells["id"]) < " ":
            raise ValueError("id: holds a tab, a line break or another control character")
        if row.cells["id"].casefold() in ("total", "totals"):
            raise ValueError("looks like a row of totals; delete it, or rename the node")
        for first, second in (("x_m", "y_m"), ("y_m", "x_m"), ("lat_deg", "lon_deg"), ("lon_deg", "lat_deg")):
            if first in values and second not in values:
                raise ValueError(f"has {first} but no value for {second}")
        return Node.model_validate(values)


@contextmanager
def blame(place: str) -> Iterator[None]:
    """Say where a ValueError arose."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {reason(error)}") from None


def reason(error: Exception) -> str:
    return describe(error) if isinstance(error, ValidationError) else str(error)

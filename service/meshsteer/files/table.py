"""Finds the header and the rows in delimited text, as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 50

# The spellings of each column, in lower case with only letters and digits left.
SPELLINGS = {
    "id": "id node nodeid name nodename",
    "x_m": "x xm east eastm easting eastingm",
    "y_m": "y ym north northm northing northingm",
    "z_m": "z zm up upm",
    "lat_deg": "lat latdeg latitude latitudedeg",
    "lon_deg": "lon londeg lng long longitude longitudedeg",
    "alt_m": "alt altm altitude altitudem height heightm elevation elevationm",
    "heading_deg": "heading headingdeg hdg",
    "pitch_deg": "pitch pitchdeg",
    "roll_deg": "roll rolldeg",
    "time": "time times t ts timestamp datetime timeutc",
    "date": "date",
}
FIELDS = {spelling: field for field, spellings in SPELLINGS.items() for spelling in spellings.split()}


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By field, without the empty ones."""


class Table:
    """The header is the first line that names a pair of coordinates."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.separator, self._header_line, self._header = _find_header(text)
        self.columns = _columns(self._header)
        self.ignored = [name for index, name in enumerate(self._header) if name and index not in self.columns.values()]

    def __iter__(self) -> Iterator[Row]:
        lines = islice(io.StringIO(self._text, newline=None), self._header_line, None)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        width = max(index for index, name in enumerate(self._header) if name) + 1
        try:
            for row in reader:
                line, cells = self._header_line + reader.line_num, [cell.strip() for cell in row]
                is_comment = bool(cells) and cells[0].startswith("#") and not any(cells[1:])
                if not any(cells) or is_comment or cells == self._header:
                    continue
                if any(cells[width:]):
                    raise ValueError(f"line {line}: more cells than the header has; quote any with {self.separator!r}")
                found = {field: cells[index] for field, index in self.columns.items() if index < len(cells)}
                yield Row(line, {field: cell for field, cell in found.items() if cell})
        except csv.Error as error:
            raise ValueError(f"line {self._header_line + reader.line_num}: {error}") from None


def _field(name: str) -> str | None:
    return FIELDS.get(re.sub(r"[\W_]", "", name.casefold()))


def _find_header(text: str) -> tuple[str, int, list[str]]:
    for number, line in enumerate(islice(io.StringIO(text, newline=None), MOST_TITLE_LINES), 1):
        for separator in SEPARATORS:
            cells = csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
            names = [name.strip() for name in next(cells)]
            fields = {_field(name) for name in names}
            if {"x_m", "y_m"} <= fields or {"lat_deg", "lon_deg"} <= fields:
                return separator, number, names
    raise ValueError("no header: name the columns id, lat and lon, or id, x and y, with commas, semicolons or tabs")


def _columns(header: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, name in enumerate(header):
        if field := _field(name):
            if field in columns:
                raise ValueError(f"columns {header[columns[field]]!r} and {name!r} could both be {field}; rename one")
            columns[field] = index
    if "id" not in columns:
        raise ValueError("no column names the nodes: add one called id")
    if "x_m" in columns and "lat_deg" not in columns and "z_m" not in columns and "alt_m" in columns:
        columns["z_m"] = columns.pop("alt_m")
    if "lat_deg" in columns and "x_m" not in columns and "alt_m" not in columns and "z_m" in columns:
        columns["alt_m"] = columns.pop("z_m")
    return columns

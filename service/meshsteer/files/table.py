"""Finds the header and the rows in delimited text, as people and spreadsheets save it."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from shlex import quote

from meshsteer.files.header import Header, is_header, why_no_header
from meshsteer.files.hints import Hints

SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 50
MOST_GUESSED_COLUMNS = 50


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By field, without the empty ones."""
    by_place: dict[int, str]
    """Every cell."""


class Table:
    """The header is the first line that names a pair of coordinates."""

    def __init__(self, text: str, hints: Hints) -> None:
        self._text = text
        self.separator, self._header_line, names = _find_header(text, hints)
        self.header = Header(names, hints)
        self.ignored = [name for name in self.header.unread.values() if name]
        self._hazards = list(self.header.hazards())

    def __iter__(self) -> Iterator[Row]:
        lines = islice(io.StringIO(self._text, newline=None), self._header_line, None)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        width = max(place for place, name in enumerate(self.header.names) if name) + 1
        try:
            for row in reader:
                line, cells = self._header_line + reader.line_num, [cell.strip() for cell in row]
                is_comment = bool(cells) and cells[0].startswith("#") and not any(cells[1:])
                if not any(cells) or is_comment or cells == self.header.names:
                    continue
                if any(cells[width:]):
                    raise ValueError(f"line {line}: more cells than the header has; quote any with {self.separator!r}")
                yield self._row(line, dict(enumerate(cells)))
        except csv.Error as error:
            raise ValueError(f"line {self._header_line + reader.line_num}: {error}") from None

    def _row(self, line: int, by_place: dict[int, str]) -> Row:
        cells = {field: cell for field, column in self.header.columns.items() if (cell := by_place.get(column.place))}
        for place, pattern, why, sign_of in self._hazards:
            if pattern.fullmatch(by_place.get(place, "").casefold()) and not cells.get(sign_of, "").startswith("-"):
                name = self.header.names[place]
                raise ValueError(
                    f"line {line}: column {name!r}, which has {by_place[place]!r}, {why}. "
                    f"To go on without it, pass --ignore-column {quote(name)}"
                )
        return Row(line, cells, by_place)


def _find_header(text: str, hints: Hints) -> tuple[str, int, list[str]]:
    tried = []
    for number, line in enumerate(islice(io.StringIO(text, newline=None), MOST_TITLE_LINES), 1):
        for separator in SEPARATORS:
            cells = csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
            names = [name.strip() for name in next(cells)]
            if is_header(names, hints):
                return separator, number, names
            tried.append(names[:MOST_GUESSED_COLUMNS])
    raise ValueError(why_no_header(tried))

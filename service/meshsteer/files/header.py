"""Which column holds which field, and which of the others it would be wrong to ignore."""

import re
from collections.abc import Iterable, Iterator, Sequence
from shlex import quote
from typing import NamedTuple

from meshsteer.files.hints import Hints
from meshsteer.files.names import UNITS, Meaning, meaning, resembles, short_name, unit_in, words

PAIRS = ("lat_deg", "lon_deg"), ("x_m", "y_m")
_SAME_AXIS = {"x_m": "lon_deg", "y_m": "lat_deg", "z_m": "alt_m"}
_SAME_AXIS |= {geodetic: local for local, geodetic in _SAME_AXIS.items()}
_HOLDS = {
    "id": "names the nodes",
    "time_s": "gives the time",
    "lat_deg": "holds decimal degrees north",
    "lon_deg": "holds decimal degrees east",
    "x_m": "holds metres east",
    "y_m": "holds metres north",
    "alt_m": "holds the height, in metres unless its name says ft or km",
    "heading_deg": "holds where the nose points, in degrees clockwise from true north",
    "pitch_deg": "holds the pitch in degrees",
    "roll_deg": "holds the roll in degrees",
}
_OTHER_UNITS = "|".join(unit for kind in ("m", "deg") for unit, scale in UNITS[kind].items() if scale != 1)


class Column(NamedTuple):
    place: int
    meaning: Meaning
    named: bool
    """By the user, with --column."""


class Hazard(NamedTuple):
    """An unread column that would change the answer, if it has a cell like this."""

    place: int
    cell: re.Pattern[str]
    why: str
    sign_of: str = ""
    """The coordinate whose sign it gives. One that has a minus already needs no other."""


class Header:
    def __init__(self, names: Sequence[str], hints: Hints) -> None:
        self.names = list(names)
        self._skipped = {place for name in hints.ignored for place in self._places("--ignore-column", name)}
        renamed = {self._places("--column", name)[0]: sense for name, sense in _renames(hints).items()}
        self.columns = self._assign(renamed)
        read = {column.place for column in self.columns.values()}
        self.unread = {place: name for place, name in enumerate(names) if place not in read | self._skipped}

    def name_of(self, field: str) -> str:
        return self.names[self.columns[field].place]

    def alike(self, field: str) -> list[int]:
        """The unread columns that may hold a field."""
        return [place for place, name in self.unread.items() if resembles(name, field)]

    def require(self, *fields: str) -> None:
        if missing := [field for field in fields if field not in self.columns]:
            raise ValueError("; ".join(f"no column {_HOLDS[field]}: pass {self._flags(field)}" for field in missing))

    def hazards(self) -> Iterator[Hazard]:
        """Of heights and angles under other names, and of columns that qualify those that are read."""
        lacking = {"alt_m", "heading_deg", "pitch_deg", "roll_deg"} - self.columns.keys()
        for field in sorted(lacking - {"alt_m"} if "z_m" in self.columns else lacking):
            for place in self.alike(field):
                why = f"is not read: if it {_HOLDS[field]}, pass {column_flag(field, self.names[place])}"
                yield Hazard(place, re.compile(r".*\d.*|[nsew]{1,3}"), why)
        for place, name in self.unread.items():
            text = " ".join(words(name))
            if re.search(r"\b(units?|uom)\b", text):
                why = "gives a unit: put that in the name of the column that it applies to, as in alt (ft)"
                yield Hazard(place, re.compile(_OTHER_UNITS), why)
            for field, letter, word in (("lat_deg", "s", "south"), ("lon_deg", "w", "west")):
                if field in self.columns:
                    why = "is part of a position: give decimal degrees in one column, negative to the south and west"
                    if resembles(name, field) and re.search(r"\b(min|minutes|sec|seconds)\b", text):
                        yield Hazard(place, re.compile(r"\d.*"), why)
                    elif resembles(name, field) or re.search(r"hemi|^(n ?s|e ?w|north south|east west)\b", text):
                        yield Hazard(place, re.compile(f"[nsew]?{letter}[ew]?|{word}"), why, field)
                    elif place == self.columns[field].place + 1:
                        yield Hazard(place, re.compile(letter), why, field)

    def _places(self, flag: str, name: str) -> list[int]:
        if places := [place for place, present in enumerate(self.names) if present.casefold() == name.casefold()]:
            return places
        raise ValueError(f"{flag}: no column is called {name!r}; there are {', '.join(self.names)}")

    def _assign(self, renamed: dict[int, Meaning]) -> dict[str, Column]:
        """A column that the user named comes first, and one in a plain unit before its copy in another."""
        ranked = [(0, place, sense) for place, sense in renamed.items()]
        for place, name in enumerate(self.names):
            if (sense := _own_meaning(name)) and place not in self._skipped and place not in renamed:
                ranked.append((1 if sense.unit in ("", "m", "deg", "s") else 2, place, sense))
        columns: dict[str, Column] = {}
        ranks: dict[str | None, int] = {}
        for rank, place, sense in sorted(ranked):
            if min(ranks.get(sense.field, rank), ranks.get(_SAME_AXIS.get(sense.field), rank)) < rank:
                continue
            if first := columns.get(sense.field):
                raise ValueError(
                    f"columns {self.names[first.place]!r} and {self.names[place]!r} could both be "
                    f"{short_name(sense.field)}; choose one, as with {column_flag(sense.field, self.names[place])}"
                )
            columns[sense.field], ranks[sense.field] = Column(place, sense, rank == 0), rank
        for across, up, other_up in (("x_m", "z_m", "alt_m"), ("lat_deg", "alt_m", "z_m")):
            if across in columns and _SAME_AXIS[across] not in columns and other_up in columns and up not in columns:
                columns[up] = columns.pop(other_up)
        return columns

    def _flags(self, field: str) -> str:
        names = [self.names[place] for place in self.alike(field)] or ["NAME"]
        return " or ".join(column_flag(field, name) for name in names)


def is_header(names: Sequence[str], hints: Hints) -> bool:
    """It names a pair of coordinates."""
    renamed = _renames(hints)
    fields = {sense.field for name in names if (sense := renamed.get(name.casefold()) or meaning(name))}
    return any(fields.issuperset(pair) for pair in PAIRS)


def why_no_header(lines: Iterable[Sequence[str]]) -> str:
    """Points to the columns that come nearest to a pair of coordinates."""
    for names in lines:
        for pair in PAIRS:
            near = {field: name for field in pair for name in reversed(names) if resembles(name, field)}
            if len(set(near.values())) == 2:
                return "no header: " + "; ".join(
                    f"if column {name!r} {_HOLDS[field]}, pass {column_flag(field, name)}"
                    for field, name in near.items()
                )
    return (
        "no header: name the columns id, lat and lon, or id, x and y, with commas, semicolons or tabs; "
        "or pass --column lat=NAME --column lon=NAME"
    )


def column_flag(field: str, name: str) -> str:
    return f"--column {short_name(field)}={quote(name)}"


def _renames(hints: Hints) -> dict[str, Meaning]:
    """By a column's name, what the user says that it holds. Its own unit stands unless they give one."""
    renamed = {}
    for pair in hints.columns:
        sense, name = split_flag("--column", pair)
        renamed[name.casefold()] = Meaning(sense.field, sense.unit or unit_in(name, sense.field))
    return renamed


def split_flag(flag: str, pair: str) -> tuple[Meaning, str]:
    field, _, value = pair.partition("=")
    if not (sense := meaning(field)) or not value:
        raise ValueError(f"{flag} {pair}: should be a field such as id, lat, alt, heading or time, then = and a value")
    return sense, value.strip()


def _own_meaning(name: str) -> Meaning | None:
    # A bare `accuracy` is as often a grade, or 0 for unknown, as it is metres.
    sense = meaning(name)
    return None if sense and "accuracy" in sense.field and not sense.unit else sense

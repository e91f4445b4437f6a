"""Tables that read without fault, but whose values suggest that a column is not what its name says."""

import re
from collections.abc import Iterable, Sequence
from shlex import quote

from meshsteer.files.cells import UNKNOWN, is_number, parse_number
from meshsteer.files.header import Header, column_flag
from meshsteer.files.hints import DecimalMark
from meshsteer.files.names import names_a_device
from meshsteer.files.table import Row

# No site is smaller, except a test bench laid out round its own origin.
LEAST_SITE_M, LEAST_BENCH_M = 10, 1
# Four decimals or more: no position in metres is known so well.
_TOO_FINE = re.compile(r"[.,]\d{3}\d*[1-9]0*$")
# The whole part of a number that could be hhmmss, with or without its leading zeros.
_CLOCK_DIGITS = re.compile(r"([01]\d|2[0-3])[0-5]\d[0-5]\d")
# A spreadsheet's count of days, in the years 2009 to 2036.
_SPREADSHEET_DAY = re.compile(r"4\d{4}([.,]\d+)?")


def check_metres(rows: Iterable[Row], header: Header, mark: DecimalMark | None) -> None:
    """GIS tools call longitude and latitude X and Y."""
    x, y = header.columns.get("x_m"), header.columns.get("y_m")
    if not (x and y) or x.named or x.meaning.unit or y.named or y.meaning.unit:
        return
    points, too_fine = set(), False
    for row in rows:
        texts = [row.cells.get(field, "-") for field in ("x_m", "y_m")]
        if UNKNOWN.isdisjoint(map(str.casefold, texts)):
            east, north = (parse_number(text, mark) for text in texts)
            if max(abs(east), abs(north)) > 180 or min(abs(east), abs(north)) > 90:
                return
            points.add((east, north))
            too_fine = too_fine or any(map(_TOO_FINE.search, texts))
    if len(points) < 2:
        return
    bounds = [(min(axis), max(axis)) for axis in zip(*points, strict=True)]
    least_m = LEAST_BENCH_M if all(low <= 0 <= high for low, high in bounds) else LEAST_SITE_M
    if too_fine or all(high - low < least_m for low, high in bounds):
        across, up = header.name_of("x_m"), header.name_of("y_m")
        raise ValueError(
            f"columns {across!r} and {up!r} could hold degrees or metres: pass {column_flag('lon_deg', across)} "
            f"{column_flag('lat_deg', up)} for degrees, or {column_flag('x_m', across)} for metres"
        )


def check_ids(rows: Sequence[Row], header: Header, *, is_trace: bool) -> None:
    """In an export from a database, `id` numbers the row, and another column names the vehicle."""
    ids = [row.cells.get("id", "") for row in rows]
    if header.columns["id"].named or len(set(ids)) < len(ids) or not spans_time(rows, header):
        return
    are_numbers = all(map(str.isdecimal, ids))
    rivals = []
    for place in header.alike("id"):
        values = [value for row in rows if (value := row.by_place.get(place))]
        # Nodes may well share a site_id or a fleet_id, so those count only beside ids that are numbers.
        if len(set(values)) < len(values) and (are_numbers or names_a_device(header.names[place])):
            rivals.append(header.names[place])
    if rivals or (is_trace and are_numbers):
        name, rival = header.name_of("id"), max(rivals, key=names_a_device, default="NAME")
        raise ValueError(
            f"column {name!r} could number the rows, as it never repeats and times differ: "
            f"pass {column_flag('id', rival)}, or {column_flag('id', name)} if each row is another node"
        )


def spans_time(rows: Sequence[Row], header: Header) -> bool:
    read = [column.place for field, column in header.columns.items() if field in ("time_s", "date")]
    return any(len({row.by_place.get(place) for row in rows}) > 1 for place in (*read, *header.alike("time_s")))


def check_seconds(stamps: Sequence[str], header: Header) -> None:
    """GPS receivers write 23:59:55 as 235955.00, and spreadsheets count days."""
    column = header.columns.get("time_s")
    if not column or column.meaning.unit or not all(map(is_number, stamps)):
        return
    wholes = [re.split("[.,]", stamp)[0] for stamp in stamps]
    longest = max(stamps, key=len)
    if all(map(_SPREADSHEET_DAY.fullmatch, stamps)) and _TOO_FINE.search(longest):
        other = "a spreadsheet's days, which need saving as dates"
    elif max(map(len, wholes)) > 4 and all(_CLOCK_DIGITS.fullmatch(whole.zfill(6)) for whole in wholes):
        other = "a time of day as hhmmss, which needs a date column"
    else:
        return
    flag = f"--column time_s={quote(header.name_of('time_s'))}"
    raise ValueError(f"times such as {longest!r} could be seconds, or {other}; for seconds, pass {flag}")

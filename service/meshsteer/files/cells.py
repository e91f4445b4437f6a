"""Numbers and times as people write them. Where one could mean two things, the user must say which."""

import re
import warnings
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Literal

from dateutil import parser

DecimalMark = Literal["point", "comma"]
DateOrder = Literal["day-first", "month-first"]

UNKNOWN = {"na", "n/a", "nan", "null", "none", "-", "#n/a", "\\n"}
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# As seconds, this is the year 5138; as milliseconds, 1973.
MOST_SECONDS = 1e11

_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = {
    mark: re.compile(rf"[+-]?(\d{{1,3}}([{group} '\u2019\u00a0\u202f]\d{{3}})+|\d*)(\{char}\d*)?([eE][+-]?\d+)?")
    for mark, char, group in (("point", ".", ","), ("comma", ",", "."))
}


def find_decimal_mark(cells: Iterable[tuple[str, str]], separator: str) -> DecimalMark | None:
    """From (field, text) pairs: the mark of the first number that only one mark explains."""
    undecided = set()
    for field, text in cells:
        if marks := re.findall("[.,]", text):
            if len(marks) > 1 and len(set(marks)) == 1:
                return "point" if marks[0] == "," else "comma"
            if field.endswith("_deg") or not _COULD_BE_THOUSANDS.fullmatch(text):
                return "comma" if marks[-1] == "," else "point"
            undecided.add(marks[0])
    # Those who group thousands with a point separate cells with a semicolon.
    return "point" if "," not in undecided and not (undecided and separator == ";") else None


def parse_number(text: str, mark: DecimalMark | None) -> float:
    plain = text.replace("\u2212", "-").removesuffix("°").strip()
    if mark is None and _COULD_BE_THOUSANDS.fullmatch(plain):
        raise ValueError(f"{text!r} could have decimals or thousands; pass --decimal point or --decimal comma")
    if not (_NUMBER[mark or "point"].fullmatch(plain) and re.match(r"[+-]?[.,]?\d", plain)):
        raise ValueError(f"{text!r} is not a number with a decimal {mark or 'point'}")
    if mark == "comma":
        plain = plain.replace(".", "").replace(",", ".")
    return float(re.sub(r"[^\d.eE+-]", "", plain))


def is_seconds(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in _NUMBER.values())


def parse_time(text: str, mark: DecimalMark | None, order: DateOrder | None) -> datetime:
    """A number is seconds since 1970, and a time without a zone is UTC."""
    if is_seconds(text):
        seconds = parse_number(text, mark)
        if not 0 <= seconds < MOST_SECONDS:
            raise ValueError(f"{text!r} is out of range for seconds; give seconds from 0, or ISO 8601 times")
        return EPOCH + timedelta(seconds=seconds)
    year_first = re.match(r"\d{4}", text)
    day_first = [False] if year_first else [order == "day-first"] if order else [False, True]
    try:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            readings = {parser.parse(text, default=EPOCH, dayfirst=choice) for choice in day_first}
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        raise ValueError(f"{text!r} is not a time; give seconds, or ISO 8601 as in 2026-05-17T09:30:00Z") from None
    if len(readings) > 1:
        raise ValueError(f"{text!r} could be two dates; pass --dates day-first or --dates month-first")
    return readings.pop()

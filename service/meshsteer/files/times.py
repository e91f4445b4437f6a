"""Times in a trace: seconds, or a date with a time of day. Nothing that a cell leaves out is made up."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

from meshsteer.files.cells import is_number, parse_number
from meshsteer.files.hints import DateOrder, DecimalMark

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# As seconds, this is the year 5138; as milliseconds, 1973.
MOST_SECONDS = 1e11

_CLOCK = re.compile(
    r"(?<![\d:+])(?P<hour>\d\d?)(?:[:h](?P<minute>\d\d?)(?::(?P<second>\d\d?(?:[.,]\d+)?))?|(?= ?[ap]\.?m\b))"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)?"
    r" ?(?:z|utc|gmt)? ?(?:(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?\b(?: \(.*\))?)?"
)
# ISO 8601 may leave out the colons, and after a T the seconds and minutes.
_BASIC_CLOCK = re.compile(r"(?<=\d)(?:t| (?=\d{6}))(\d\d)(\d\d)?(\d\d(?:[.,]\d+)?)?(?=[z+-]|$)")
_BASIC_DATE = re.compile(r"^(\d{4})(\d\d)(\d\d)(?!\d)")
_NO_PART_OF_DATE = {"mon", "tue", "wed", "thu", "fri", "sat", "sun", "st", "nd", "rd", "th", "of", "at", "t"}
_PLAIN_DATES = "%Y %m %d", "%Y %b %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y"
_ORDERED_DATES = {"day-first": ("%d %m %Y", "%d %m %y"), "month-first": ("%m %d %Y", "%m %d %y")}


def parse_time(text: str, mark: DecimalMark | None, order: DateOrder | None, unit_s: float) -> datetime:
    """A number counts from 1970, and a time without a zone is UTC."""
    if is_number(text):
        seconds = parse_number(text, mark) * unit_s
        if not 0 <= seconds < MOST_SECONDS:
            raise ValueError(f"{text!r} is out of range for seconds; for milliseconds, pass --column time_ms=NAME")
        return EPOCH + timedelta(seconds=seconds)
    plain = _BASIC_CLOCK.sub(lambda clock: " " + ":".join(clock.groups("00")), " ".join(text.casefold().split()))
    clock = _CLOCK.search(plain)
    rest = _BASIC_DATE.sub(r"\1 \2 \3", _CLOCK.sub(" ", plain, 1))
    # Three letters tell a month or a weekday.
    parts = (part if part.isdecimal() else part[:3] for part in re.findall(r"\d+|[^\W\d_]+", rest))
    day = " ".join(part for part in parts if part not in _NO_PART_OF_DATE)
    if clock and not day:
        raise ValueError(f"{text!r} has no date, so midnight would turn time back; add a date column, or give seconds")
    if len(dates := _dates(day, order)) > 1:
        raise ValueError(f"{text!r} could be two dates; pass --dates day-first or --dates month-first")
    with suppress(ValueError, OverflowError):
        (only,) = dates
        return datetime.combine(only, time(), UTC) + (_since_midnight(clock) if clock else timedelta())
    in_order = f" with its date {order}" if order else ""
    raise ValueError(f"{text!r} is not a time{in_order}; give seconds, or ISO 8601 as in 2026-05-17T09:30:00Z")


@lru_cache
def _dates(text: str, order: DateOrder | None) -> frozenset[date]:
    """Every date that these words and numbers could be."""
    ordered = _ORDERED_DATES[order] if order else [form for forms in _ORDERED_DATES.values() for form in forms]
    dates = set()
    for form in (*_PLAIN_DATES, *ordered, *([] if order else ["%y %m %d"])):
        with suppress(ValueError):
            dates.add(datetime.strptime(text, form).date())
    return frozenset(dates)


def _since_midnight(clock: re.Match[str]) -> timedelta:
    """To midnight UTC. `GMT+2` is two hours ahead, as people mean it, and not behind, as POSIX has it."""
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    second = float((clock["second"] or "0").replace(",", "."))
    if hour > (12 if clock["half"] else 23) or minute > 59 or second >= 61:
        raise ValueError
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    if second >= 60:
        # A leap second is squeezed into the millisecond before it, so that its fixes stay apart and in order.
        second = 59.999 + (second - 60) / 1000
    ahead = timedelta(hours=int(clock["hours"] or 0), minutes=int(clock["minutes"] or 0))
    return timedelta(hours=hour, minutes=minute, seconds=second) + (ahead if clock["sign"] == "-" else -ahead)

"""What every request and answer is built from."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field

_EARLIEST, _LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)
_LEAP_SECOND = re.compile(r"(?<=\d\d:\d\d):60([.,]\d+)?")


class Message(BaseModel):
    """Refuses unknown fields and non-finite numbers, and cannot be changed once made."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, use_attribute_docstrings=True)


# Strict, or "nan" and true would pass as numbers.
Number = Annotated[float, Field(strict=True)]
Integer = Annotated[int, Field(strict=True)]
Flag = Annotated[bool, Field(strict=True)]

NodeId = Annotated[str, Field(min_length=1, max_length=128, pattern=r"^[^\x00-\x1f\x7f]+$")]
Slot = Annotated[Integer, Field(ge=0, le=1)]


def without_leap_second(text: str) -> str:
    """Unix time has no leap seconds, so one counts as the last instant of the second before."""
    return _LEAP_SECOND.sub(":59.999999", text)


def _readable_time(value: Any) -> Any:
    """Pydantic would guess whether a number is seconds or milliseconds."""
    if isinstance(value, str) and value[4:5] == "-":
        return without_leap_second(value)
    if isinstance(value, datetime):
        return value
    raise ValueError("should be an RFC 3339 time, as 2030-01-31T12:00:00Z")


def _in_era(time: datetime) -> datetime:
    if not _EARLIEST <= time < _LATEST:
        raise ValueError(f"a time should lie in the years {_EARLIEST.year} to {_LATEST.year - 1}")
    return time


Time = Annotated[AwareDatetime, BeforeValidator(_readable_time), AfterValidator(_in_era)]

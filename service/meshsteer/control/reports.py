"""What nodes and radios report, and why a report may not be believed."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, model_validator

from meshsteer.fields import Flag, Message, NodeId
from meshsteer.planning.constraints import Pair
from meshsteer.radio.nodes import Node

_EARLIEST, _LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)


def _refuse_number(value: Any) -> Any:
    """Pydantic would guess whether a number is seconds or milliseconds."""
    if isinstance(value, datetime) or (isinstance(value, str) and value[4:5] == "-"):
        return value
    raise ValueError("should be an RFC 3339 time, as 2030-01-31T12:00:00Z")


def check_era(time: datetime, name: str = "a time") -> datetime:
    if not _EARLIEST <= time < _LATEST:
        raise ValueError(f"{name} should lie in the years {_EARLIEST.year} to {_LATEST.year - 1}")
    return time


Time = Annotated[AwareDatetime, BeforeValidator(_refuse_number), AfterValidator(check_era)]
Reason = Literal["repeat", "late", "future", "jump", "no_fix", "unknown_node"]


def as_time(unix_s: float) -> datetime:
    return datetime.fromtimestamp(unix_s, UTC)


class NodeReport(Node):
    """An omitted height, heading, pitch, roll or list of antennas keeps its last value."""

    time: Time | None = None
    """When the node was there. Absent means the time of receipt, from which no speed is inferred."""


class LinkReport(Pair):
    """A radio's word on a link. Report `down` once the radio has given up, not while it is still searching."""

    up: Flag
    time: Time | None = None
    """Absent means the time of receipt."""

    @model_validator(mode="after")
    def _has_two_ends(self) -> Self:
        if self.a == self.b:
            raise ValueError("a and b are the same node")
        return self


class Rejection(Message):
    """A well-formed report that was set aside."""

    id: NodeId
    peer: NodeId | None = None
    """The other end, if it was a link report."""
    reason: Reason

"""What nodes and radios report, and why a report may not be believed."""

from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import model_validator

from meshsteer.fields import Flag, Message, NodeId, Time
from meshsteer.planning.constraints import Pair
from meshsteer.radio.nodes import Node

Reason = Literal["repeat", "late", "future", "jump", "no_fix", "unknown_node"]


def as_time(unix_s: float) -> datetime:
    return datetime.fromtimestamp(unix_s, UTC)


class NodeReport(Node):
    """An omitted field keeps its last value, except `velocity` and `time`."""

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

"""When each link is made, retuned and released, and when each node flips its slot.

Times are whole microseconds from now, so that a stage carried through many revisions keeps its time exactly.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from meshsteer.planning.plan import Link
from meshsteer.steering.paths import Key

LONG_AGO, NEVER = -math.inf, math.inf


class End(NamedTuple):
    """One antenna's side of a link."""

    node: str
    antenna: int
    peer: str
    power_backoff_db: float | None = None
    from_antenna: int | None = None
    """Set until a handover to `antenna` is due."""


class Retune(NamedTuple):
    at_us: float
    channel: int


@dataclass(slots=True)
class Span:
    """A link, from its `establish` to its `release`. One that is made again has a second span."""

    key: Key
    ends: dict[str, End]
    made_us: float = LONG_AGO
    released_us: float = NEVER
    carries: bool = True
    """It is not weak, failed or broken by motion."""
    aimed: bool = True
    """False once it has left the plan and carries nothing. That is how the next revision knows not to count on it."""
    channel: int = 0
    """Before the retunes."""
    retunes: list[Retune] = field(default_factory=list)
    """In order of time."""
    made_by_retune: bool = False
    """It replaces a span on another channel, which a handover broke."""
    held_backoffs_db: dict[str, float] = field(default_factory=dict)
    """By node: the higher power that an end keeps until `lowered_us`."""
    lowered_us: float = NEVER

    @property
    def last_channel(self) -> int:
        return self.channel_at(NEVER)

    def channel_at(self, at_us: float) -> int:
        channel = self.channel
        for retune in self.retunes:
            channel = retune.channel if retune.at_us <= at_us else channel
        return channel

    def backoff_db_at(self, end: End, at_us: float) -> float | None:
        held = self.held_backoffs_db if at_us < self.lowered_us else {}
        return held.get(end.node, end.power_backoff_db)


class Flip(NamedTuple):
    at_us: float
    node: str
    slot: int


@dataclass
class Timeline:
    stage_us: float
    spans: list[Span] = field(default_factory=list)
    slots: dict[str, int] = field(default_factory=dict)
    """Before the flips."""
    flips: list[Flip] = field(default_factory=list)
    """In order of time."""

    def changes_us(self) -> list[float]:
        """The times of the stages that change a link, a channel or a slot."""
        return sorted(self.clearings_us().union(span.made_us for span in self.spans if span.aimed) - {LONG_AGO, NEVER})

    def clearings_us(self) -> set[float]:
        """The times of the stages that take interference away: releases, retunes and flips."""
        times_us = {retune.at_us for span in self.spans if span.aimed for retune in span.retunes}
        return times_us.union((span.released_us for span in self.spans), (flip.at_us for flip in self.flips)) - {NEVER}

    def slots_at(self, at_us: float) -> dict[str, int]:
        return self.slots | {flip.node: flip.slot for flip in self.flips if flip.at_us <= at_us}

    def working(self, at_us: float) -> list[Key]:
        """The links that carry traffic once the commands of this time have been given."""
        return [span.key for span in self.usable(self.spans, at_us) if span.released_us > at_us]

    def usable(self, spans: Iterable[Span], at_us: float) -> list[Span]:
        """Those that would carry traffic unless released. Finding a peer, a retune and a flip each take a stage."""
        slots, done_us = self.slots_at(at_us), at_us - self.stage_us
        flipping = {flip.node for flip in self.flips if done_us < flip.at_us <= at_us}
        return [
            span
            for span in spans
            if span.carries
            and span.made_us <= done_us
            and slots.get(span.key[0]) != slots.get(span.key[1])
            and flipping.isdisjoint(span.key)
            and not (span.retunes and any(done_us < retune.at_us <= at_us for retune in span.retunes))
        ]


def microseconds(seconds: float) -> int:
    return round(seconds * 1e6)


def carries(link: Link) -> bool:
    return link.a.tx_rate_mbps > 0


def link_ends(link: Link) -> dict[str, End]:
    a, b = link.a, link.b
    return {
        a.node: End(a.node, a.antenna, b.node, a.power_backoff_db),
        b.node: End(b.node, b.antenna, a.node, b.power_backoff_db),
    }

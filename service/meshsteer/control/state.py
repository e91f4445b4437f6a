"""All that is stored about a network beside its plans. Times are Unix seconds on the network's clock."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from pydantic import BaseModel

from meshsteer.control.answers import NetworkPlan, Status
from meshsteer.control.config import NetworkSettings
from meshsteer.control.filters import Filter
from meshsteer.fields import Message
from meshsteer.planning.constraints import Constraints, Pair
from meshsteer.planning.problem import Running
from meshsteer.radio.nodes import Node


class Doubt(Message):
    """The latest of a run of fixes that agree with each other, but not with what is believed of their node."""

    node: Node
    stated_s: float | None = None
    heard_s: float
    count: int


class Motion(NamedTuple):
    place: Filter
    """Cartesian metres, at a height of 0."""
    height: Filter | None
    """Metres, on the first axis."""
    attitude: Filter
    """Heading, pitch and roll, in degrees."""


class Track(Message):
    """What is believed of one node."""

    node: Node
    status: Status = "live"
    fix_s: float
    """When it was there: as stated, less the error of its clock; or else when that was received."""
    stated_s: float | None = None
    """The time that the last believed fix stated."""
    interval_s: float | None = None
    """Between the last two fixes, if both stated a time."""
    heard_s: float
    linked_s: float = 0.0
    """When one of its links was last reported up."""
    lags_s: tuple[float, ...] = ()
    """How far its last few stated times lay behind the network's clock on arrival."""
    motion: Motion | None = None


class LinkHealth(Pair):
    """What radios have said of one link."""

    up: bool | None = None
    time_s: float
    """Of the last believed report."""
    heard_s: float
    failures: int = 0
    retry_s: float = 0.0
    waiting: bool = False
    """For `retry_s` to come."""


class NetworkState(BaseModel):
    """Changed only through a fork: other threads may be reading the original."""

    settings: NetworkSettings
    constraints: Constraints = Constraints()
    tracks: dict[str, Track] = {}
    links: dict[str, LinkHealth] = {}
    """By `link_name`."""
    departed_s: dict[str, float] = {}
    """The last stated times of removed nodes, oldest first, so that a retried report cannot bring one back."""
    report_clock_s: float | None = None
    doubts: dict[str, Doubt] = {}
    """By node, oldest first. A node need have no track."""
    frozen_links: Running | None = None
    """While frozen, the links and slots to keep to, with those that the plan lacks for now."""
    due: list[str] = []
    """Nodes whose links are owed a review."""
    review_s: float | None = None
    """When the changes that were held back for pending stages may be made."""
    silent_since_s: dict[str, tuple[float, float]] = {}
    """By node: when its stale and lost timers began, moved later by the time in which it could not be heard."""
    silence_counted_s: float = 0.0
    """The wall time up to which `silent_since_s` allows for that."""

    def fork(self) -> Self:
        tables = "tracks", "links", "departed_s", "doubts"
        return self.model_copy(update={name: getattr(self, name).copy() for name in tables})

    def now_s(self, wall_s: float) -> float:
        """The report clock stands at 0 until a report states a time."""
        return wall_s if self.settings.clock == "wall" else self.report_clock_s or 0.0

    def present(self) -> list[Track]:
        """The nodes that belong in the plan, sorted by id."""
        return [track for _, track in sorted(self.tracks.items()) if track.status != "lost"]

    def with_status(self, status: Status) -> list[str]:
        return sorted(node for node, track in self.tracks.items() if track.status == status)

    def failed(self) -> list[Pair]:
        return [Pair(a=link.a, b=link.b) for _, link in sorted(self.links.items()) if link.waiting]


def link_name(key: tuple[str, str]) -> str:
    """Unambiguous, since no id holds a control character."""
    return "\t".join(key)


@dataclass
class Draft:
    """A network's next state, while requests are applied to it."""

    state: NetworkState
    plan: NetworkPlan | None
    """The plan in force, unless the network is being created."""
    max_nodes: int
    reported_wall_s: float | None = None
    """When the latest report that it believed was received."""
    moved: bool = False
    """A position was believed, so a plan is owed even if nothing differs."""
    force_full: bool = False
    adopt: Running | None = None
    also_failed: list[Pair] = field(default_factory=list)

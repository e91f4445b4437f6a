"""What clients ask, over REST and gRPC alike. REST takes some fields from the path or the query."""

from collections.abc import Iterable
from datetime import timedelta
from itertools import pairwise
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, FailFast, Field, model_validator

from meshsteer.control.answers import NetworkPlan, ScheduledPlan
from meshsteer.control.config import Horizon, NetworkId, NetworkSettings
from meshsteer.control.reports import LinkReport, NodeReport
from meshsteer.fields import Flag, Message, NodeId, Time
from meshsteer.planning.constraints import Ban, Constraints, NodeAntenna, NodeSlot, Pair
from meshsteer.planning.options import Options
from meshsteer.planning.problem import RunningLink
from meshsteer.radio.nodes import DEFAULT_ANTENNAS, check_together
from meshsteer.radio.settings import ChannelIndex, Radio
from meshsteer.steering import Timing

_Item = TypeVar("_Item")
_ANSWER_ONLY = NetworkPlan.model_fields.keys() - ScheduledPlan.model_fields.keys()
_MOST_STAGES = 100


def _together(nodes: list[NodeReport]) -> list[NodeReport]:
    check_together(nodes)
    return nodes


def _bare_plan(plan: Any) -> Any:
    return {key: plan[key] for key in plan if key not in _ANSWER_ONLY} if isinstance(plan, dict) else plan


def _check_links(pairs: Iterable[tuple[str, str]], nodes: set[str]) -> None:
    seen = set()
    for pair in pairs:
        ends = frozenset(pair)
        if len(ends & nodes) < 2:
            raise ValueError(f"link {pair[0]!r}-{pair[1]!r} does not join two of the nodes")
        if ends in seen:
            raise ValueError(f"link {pair[0]!r}-{pair[1]!r} is listed twice")
        seen.add(ends)


Items = Annotated[list[_Item], FailFast()]
NodeReports = Annotated[Items[NodeReport], AfterValidator(_together)]
# Not strict, since REST has these as text in the query.
Revision = Annotated[int, Field(ge=0, lt=2**53)]


class PreviousPlan(Message):
    nodes: NodeReports
    """As they were when the plan was made: a stored plan's `positions`."""
    plan: Annotated[ScheduledPlan, BeforeValidator(_bare_plan, json_schema_input_type=ScheduledPlan | NetworkPlan)]
    """Any plan, as the service returned it."""
    radio: Radio | None = None
    """The one that it was made for, if that differs from this request's."""
    constraints: Constraints = Constraints()
    """Those that it was made under. While they and the nodes stay the same, so do the links."""

    @model_validator(mode="after")
    def _belong_together(self) -> Self:
        antennas = {node.id: len(node.antennas or DEFAULT_ANTENNAS) for node in self.nodes}
        if sorted(node.id for node in self.plan.nodes) != sorted(antennas):
            raise ValueError("plan.nodes and nodes do not have the same ids")
        _check_links((link.key for link in self.plan.links), set(antennas))
        for link in self.plan.links:
            if link.a.node > link.b.node:
                raise ValueError(f"link {link.a.node!r}-{link.b.node!r} should have the lesser id as a")
            for end in link.a, link.b:
                if end.antenna >= antennas[end.node]:
                    raise ValueError(f"{end.node!r} has no antenna {end.antenna}")
        return self

    @model_validator(mode="after")
    def _has_a_sound_schedule(self) -> Self:
        times = [stage.takes_effect for stage in self.plan.schedule.stages] if self.plan.schedule else []
        if len(times) > _MOST_STAGES:
            raise ValueError(f"plan.schedule has more than {_MOST_STAGES} stages")
        if not all(timedelta() < later - earlier < timedelta(days=1) for earlier, later in pairwise(times)):
            raise ValueError("plan.schedule: stages should be in order of time, and less than a day apart")
        return self


class PlanRequest(Message):
    radio: Radio
    options: Options = Options()
    nodes: NodeReports
    previous: PreviousPlan | None = None
    constraints: Constraints = Constraints()
    horizon_s: Horizon = 0.0
    """Links that the nodes' velocities would break within this time are replaced early."""
    time: Time | None = None
    """The time now, for bans and commands. The answer has a `schedule` only if this is given."""
    timing: Timing = Timing()

    @model_validator(mode="after")
    def _has_one_kind_of_position(self) -> Self:
        if self.previous and len({node.is_geodetic for node in self.nodes[:1] + self.previous.nodes[:1]}) > 1:
            raise ValueError("mixed coordinate kinds: of nodes and previous.nodes, one is local and one WGS84")
        return self


class ListNetworksRequest(Message):
    page_size: int = Field(100, ge=1, le=1000)
    page_token: NetworkId | None = None
    """The previous page's `next_page_token`."""


class NetworkRequest(Message):
    network: NetworkId


class NodeRequest(NetworkRequest):
    node: NodeId


class PutNetworkRequest(NetworkSettings, NetworkRequest):
    """A setting left out takes its default. Nodes and constraints stay."""


class ReportRequest(NetworkRequest):
    nodes: NodeReports
    """Some or all of the network's nodes. A new id joins it."""
    links: Items[LinkReport] = []


class GetPlanRequest(NetworkRequest):
    revision: Revision | None = None
    """Absent means the current one."""


class WatchRequest(NetworkRequest):
    """Starts with a snapshot, unless it resumes from a plan that is still in the history."""

    node: NodeId | None = None
    """Send only this node's part of each plan."""
    after_revision: Revision | None = None
    """Resume after this revision."""
    after_plan_id: str | None = Field(None, pattern="^[0-9a-f]{1,64}$")
    """That revision's `plan_id`. Without it the revision may be another network's, so a snapshot is sent."""


class PutConstraintsRequest(Constraints, NetworkRequest):
    """Replaces all the constraints."""


class ConstraintEntries(Message):
    pinned: Items[Pair] = []
    banned: Items[Ban] = []
    locked_slots: Items[NodeSlot] = []
    disabled_antennas: Items[NodeAntenna] = []
    disabled_channels: Items[ChannelIndex] = []
    drained: Items[NodeId] = []
    gateways: Items[NodeId] = []


class EditConstraintsRequest(NetworkRequest):
    """Changes some constraints and leaves the rest, so that two operators do not undo each other."""

    remove: ConstraintEntries = ConstraintEntries()
    add: ConstraintEntries = ConstraintEntries()
    """Applied after `remove`. A ban or a lock replaces one on the same link or node."""
    traffic: Literal["all_pairs", "gateways"] | None = None
    frozen: Flag | None = None


class AdoptRequest(NetworkRequest):
    """Takes over a running network's links, slots, channels and powers as they are."""

    positions: NodeReports = []
    """Reports to apply first, so that no other plan is ever published for a new network."""
    nodes: Items[NodeSlot]
    """The slot of every node."""
    links: Items[RunningLink]

    @model_validator(mode="after")
    def _belong_together(self) -> Self:
        ids = {node.id for node in self.nodes}
        if len(ids) < len(self.nodes):
            raise ValueError("nodes lists an id twice")
        _check_links(((link.a, link.b) for link in self.links), ids)
        channels: dict[tuple[str, int], int] = {}
        for link in self.links:
            for node, antenna in (link.a, link.a_antenna), (link.b, link.b_antenna):
                if (
                    antenna is not None
                    and (first := channels.setdefault((node, antenna), link.channel)) != link.channel
                ):
                    raise ValueError(
                        f"antenna {antenna} of {node!r} cannot be on both channels {first} and {link.channel}"
                    )
        return self


class WhatIfRequest(NetworkRequest):
    """A field left out stays as the network has it."""

    radio: Radio | None = None
    options: Options | None = None
    constraints: Constraints | None = None
    nodes: NodeReports = []
    """Nodes to move or add. None is doubted."""
    without: Items[NodeId] = []
    """Nodes to leave out."""
    failed: Items[Pair] = []
    """Links to take as down, besides those that are."""
    full: Flag = False
    """Plan afresh."""


class ExportRequest(NetworkRequest):
    format: Literal["netjson", "geojson"]

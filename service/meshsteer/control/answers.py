"""What the service answers, over REST and gRPC alike."""

from typing import Literal

from pydantic import AwareDatetime, Field

from meshsteer.control.config import NetworkId, NetworkSettings
from meshsteer.control.reports import Rejection
from meshsteer.fields import Flag, Integer, Message, NodeId, Number, Slot
from meshsteer.planning.constraints import Constraints, Pair
from meshsteer.planning.plan import Churn, Link, Plan
from meshsteer.radio.nodes import Node
from meshsteer.steering import Schedule

Status = Literal["live", "stale", "lost"]


class ScheduledPlan(Plan):
    """A plan that is not stored."""

    schedule: Schedule | None = None
    """The commands that lead here from what the nodes have been told."""


class LinkState(Pair):
    """Planned against actual. A planned link without one of these has not been reported on."""

    planned: Flag
    up: Flag | None = None
    """Absent while a retry awaits its first report."""
    failures: Integer = 0
    """Recent ones, which set the wait before a retry."""
    retry_at: AwareDatetime | None = None
    """Plans leave the link out until then."""


class NetworkPlan(ScheduledPlan):
    """One revision of a stored network."""

    schedule: Schedule
    """The commands that lead here from what the nodes have been told."""
    network: NetworkId
    revision: Integer
    """0 when the network is created, and one more for each plan after that."""
    plan_id: str
    """Tells this plan from one of the same revision before a delete or a restore."""
    previous_plan_id: str | None = None
    time: AwareDatetime
    """When it was made, on the network's clock."""
    positions: list[Node]
    """The nodes as they were planned, sorted by id, with reported or estimated velocities."""
    gateways: list[NodeId] = []
    stale: list[NodeId] = []
    """Silent nodes that are still in the plan."""
    lost: list[NodeId] = []
    """Nodes that left the plan through silence."""
    link_states: list[LinkState] = []
    rejected: list[Rejection] = []
    """Only in the answer to a request that had reports: those of its own that were set aside."""


class NodePlan(Message):
    """One node's part of a plan."""

    network: NetworkId
    revision: Integer
    plan_id: str
    time: AwareDatetime
    node: NodeId
    status: Literal[Status, "absent"]
    slot: Slot | None = None
    """Absent while the node is not in the plan."""
    links: list[Link]
    schedule: Schedule


class WatchEvent(Message):
    snapshot: Flag
    """This need not follow the last revision that the watcher saw: replace all that was known."""
    plan: NetworkPlan | None = None
    node_plan: NodePlan | None = None
    """In place of `plan`, if the watch names a node."""


class Summary(Message):
    """A network's current plan in figures."""

    id: NetworkId
    revision: Integer
    nodes: Integer
    stale_nodes: Integer
    lost_nodes: Integer
    links: Integer
    links_up: Integer
    """Planned links that radios report up."""
    links_failed: Integer
    """Links that wait for a retry."""
    weak_links: Integer
    bridges: Integer
    thin_margins: Integer = 0
    """Bridges that lack `fade_margin_db`."""
    islands: Integer
    parts: Integer
    """Sets of nodes that planned links join: more than `islands` if constraints split one."""
    gateways: Integer
    lost_gateways: Integer
    """Gateways that are not in the plan."""
    nodes_without_gateway: Integer
    """Nodes that no planned path joins to a gateway; 0 where none is marked."""
    capacity_mbps: Number
    sum_rate_mbps: Number
    churn: Churn
    """Since the network was created."""
    expects_reports: Flag
    """It has nodes, and runs its silence timers on the wall clock."""
    planned_at: AwareDatetime
    """By the wall clock."""
    reported_at: AwareDatetime | None = None
    """When a report was last believed, by the wall clock."""


class Network(NetworkSettings):
    id: NetworkId
    constraints: Constraints
    summary: Summary


class NetworkList(Message):
    networks: list[Summary]
    """In order of id."""
    damaged: list[NetworkId] = Field([], exclude_if=lambda ids: not ids)
    """Those of this page whose stored figures cannot be read."""
    next_page_token: str | None = None
    """Absent on the last page."""


class Export(Message):
    """A plan in another tool's format. REST sends the text itself."""

    media_type: str
    text: str


class Deleted(Message):
    """The network and its history are gone."""

"""A plan: the whole topology, where each antenna points, and what an operator should know about it."""

from typing import Literal

from pydantic import Field

from meshsteer.fields import Integer, Message, NodeId, Number
from meshsteer.planning.constraints import NodeAntenna, NodeSlot, Pair
from meshsteer.planning.options import Method
from meshsteer.radio.nodes import AntennaIndex
from meshsteer.radio.settings import ChannelIndex

MOST_STREAK = 100

Mode = Literal["full", "standard", "minor", "reaim"]
Chooser = Literal[Method, "adopted"]
DropReason = Literal["out_of_range", "no_antenna", "same_slot", "failed", "banned"]
SplitCause = Literal["banned", "failed", "antennas", "slots", "drained", "frozen"]


class LinkEnd(Message):
    """One antenna's side of a link."""

    node: NodeId
    antenna: AntennaIndex
    azimuth_deg: Number
    """To the peer, clockwise from true north."""
    elevation_deg: Number
    """To the peer, above the node's horizon."""
    body_azimuth_deg: Number
    """To the peer, clockwise from the node's nose, with pitch and roll taken out."""
    body_elevation_deg: Number
    """To the peer, above the node's deck."""
    off_boresight_deg: Number
    """How far the antenna steers from where it is mounted; clockwise is positive."""
    power_backoff_db: Number
    """How far below full power this end sends, with the planner's trim."""
    tx_sinr_db: Number
    """Signal over noise and interference of what this end sends, at the peer."""
    tx_rate_mbps: Number


class Link(Message):
    """Two antennas that point at each other. `a` has the lesser node id."""

    a: LinkEnd
    b: LinkEnd
    distance_m: Number
    channel: ChannelIndex = 0
    """Links that share an antenna have the same one."""
    handover_streak: Integer = Field(0, ge=0, le=MOST_STREAK)
    """In how many plans in a row, up to this one, the link has changed antenna. It stops counting at 100."""

    @property
    def key(self) -> tuple[str, str]:
        return self.a.node, self.b.node


class DroppedLink(Pair):
    """A link that the operator asked for, and that the plan cannot have."""

    asked_by: Literal["pin", "freeze", "adoption"]
    reason: DropReason


class UnmetConstraint(Message):
    """An operator's entry that the plan does not carry out."""

    constraint: Literal[
        "pinned", "banned", "locked_slots", "disabled_antennas", "disabled_channels", "drained", "gateways"
    ]
    nodes: list[NodeId]
    """Those that the entry names."""
    reason: Literal["unknown_node", "no_such_antenna", "no_such_channel", "frozen"]
    """The entry waits for a node, an antenna or a channel that the network lacks, or for the freeze to end."""


class GuessedHeight(Message):
    """A node that has stated no height, in a network where others have."""

    id: NodeId
    height_m: Number
    """What the plan takes for its `z_m` or `alt_m`: level with its neighbours."""


class Split(Message):
    """An island that the plan leaves in parts."""

    parts: list[list[NodeId]]
    causes: list[SplitCause]
    """What rules out the in-range links between the parts."""


class Risks(Message):
    """Where the plan is fragile, or took a last resort."""

    bridges: list[Pair] = []
    """Working links whose loss would split an island."""
    cut_nodes: list[NodeId] = []
    """Nodes whose loss would split an island."""
    weak_links: list[Pair] = []
    """Links under `min_sinr_db`, kept because nothing better joins their ends."""
    thin_margins: list[Pair] = []
    """Bridges that lack `fade_margin_db`, so that a fade could cut nodes off."""
    shared_antennas: list[NodeAntenna] = []
    """Antennas whose links take turns."""


class Churn(Message):
    """Counts of what differs from the previous plan."""

    links_added: Integer = 0
    links_removed: Integer = 0
    handovers: Integer = 0
    slot_flips: Integer = 0
    retunes: Integer = 0
    """Kept links that changed channel."""


class Plan(Message):
    """Nodes, links and islands are sorted by node id."""

    mode: Mode
    """`full` starts afresh, `standard` and `minor` start from the previous links, and `reaim` keeps them all."""
    method: Chooser
    """What really chose the links; `adopted` if they were taken over from a running network."""
    fallback_reason: str | None = None
    """Why `method` is not the one asked for."""
    nodes: list[NodeSlot]
    links: list[Link]
    islands: list[list[NodeId]]
    """Sets of nodes that chains of in-range hops can join."""
    sum_rate_mbps: Number
    estimated_capacity_mbps: Number
    """Delivered when all pairs in an island send equally, by the tightest cut found. A split island counts 0."""
    estimated_traffic_mbps: Number | None = None
    """The same for the traffic that the constraints ask for. Absent when that is `all_pairs`."""
    churn: Churn = Churn()
    risks: Risks = Risks()
    splits: list[Split] = []
    dropped: list[DroppedLink] = []
    unmet: list[UnmetConstraint] = []
    guessed_heights: list[GuessedHeight] = []

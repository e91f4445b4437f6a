"""What the operator demands of a plan. Entries that name an absent node wait for it."""

from typing import Literal, Self

from meshsteer.fields import Flag, Message, NodeId, Slot, Time
from meshsteer.radio.nodes import AntennaIndex
from meshsteer.radio.settings import ChannelIndex


class Pair(Message):
    """Two nodes, in either order."""

    a: NodeId
    b: NodeId

    @property
    def key(self) -> tuple[str, str]:
        return (self.a, self.b) if self.a < self.b else (self.b, self.a)


class Ban(Pair):
    """A link that plans must not use."""

    expires: Time | None = None
    """When the ban lifts, on the network's clock. Absent means never."""


class NodeSlot(Message):
    """A node and the slot that it sends in."""

    id: NodeId
    slot: Slot


class NodeAntenna(Message):
    """One antenna of one node."""

    node: NodeId
    antenna: AntennaIndex


class Constraints(Message):
    """Range, slots and sectors win over all of these, and these win over joining every island."""

    pinned: list[Pair] = []
    """Links that every plan has, while they are in range."""
    banned: list[Ban] = []
    locked_slots: list[NodeSlot] = []
    disabled_antennas: list[NodeAntenna] = []
    disabled_channels: list[ChannelIndex] = []
    """Channels that no link may use, as when they are jammed. Links leave them even in a frozen network."""
    drained: list[NodeId] = []
    """Nodes that relay nothing: each keeps one link, so that it can still be reached."""
    gateways: list[NodeId] = []
    """Where commands enter the mesh."""
    traffic: Literal["all_pairs", "gateways"] = "all_pairs"
    """Plan for equal traffic between all pairs, or between each node and the gateways."""
    frozen: Flag = False
    """Only re-aim: add no link and change no slot."""

    def in_force(self, now_s: float) -> Self:
        """Without the bans that have lifted by this Unix time."""
        banned = [ban for ban in self.banned if not ban.expires or ban.expires.timestamp() > now_s]
        return self if len(banned) == len(self.banned) else self.model_copy(update={"banned": banned})

"""The commands that take a network from one plan to the next."""

from typing import Literal, Self

from pydantic import AwareDatetime, Field

from meshsteer.fields import Integer, Message, NodeId, Number
from meshsteer.planning.constraints import NodeSlot
from meshsteer.radio.nodes import AntennaIndex
from meshsteer.radio.settings import ChannelIndex

Action = Literal["establish", "reaim", "handover", "release", "retune"]


class Timing(Message):
    """How quickly a network's radios act on commands."""

    lead_s: Number = Field(0.1, ge=0, le=600)
    """From the plan to its first stage: the time that commands take to cross the mesh."""
    stage_s: Number = Field(0.1, gt=0, le=600)
    """From one stage to the next: the time that a radio takes to find a peer, or to change slot or channel."""
    valid_s: Number = Field(10.0, gt=0, le=86_400)
    """How long after it is due a stage may still be started."""


class BeamCommand(Message):
    """What one antenna does about one peer. Angles are predicted for when it takes effect; `release` has none."""

    node: NodeId
    antenna: AntennaIndex
    action: Action
    """`establish` finds a new peer, `reaim` follows one, `handover` takes one over, and `release` lets one go.
    `retune` moves a link to another channel, which interrupts it for this stage."""
    peer: NodeId
    from_antenna: AntennaIndex | None = None
    """In a handover, or a retune that is also one, the antenna that lets go once this one has the peer."""
    channel: ChannelIndex = 0
    """The link's. Every command but `release` puts the antenna on it."""
    from_channel: ChannelIndex | None = None
    """In a retune, the channel that the link works on until then. Absent if a handover has broken it already."""
    azimuth_deg: Number | None = None
    """Clockwise from true north."""
    elevation_deg: Number | None = None
    """Above the node's horizon."""
    body_azimuth_deg: Number | None = None
    """Clockwise from the node's nose, with pitch and roll taken out."""
    body_elevation_deg: Number | None = None
    """Above the node's deck."""
    off_boresight_deg: Number | None = None
    """From where the antenna is mounted; clockwise is positive."""
    power_backoff_db: Number | None = None
    """How far below full power to send to this peer, from this stage on."""


class Stage(Message):
    """Commands that take effect together, nearest the gateways first."""

    index: Integer
    """Its place in the whole schedule, from 0."""
    takes_effect: AwareDatetime
    """On the network's clock."""
    expires: AwareDatetime
    """Discard these commands if they arrive later than this. Beams that are up stay up."""
    beams: list[BeamCommand] = []
    slots: list[NodeSlot] = []
    """Nodes that take a new slot, which interrupts all their links for this stage."""
    cut_off: list[NodeId] = []
    """Nodes that have had a path to a root, and have none as this stage begins."""

    def changes(self) -> bool:
        """Whether it makes, retunes or releases a link or changes a slot, rather than only aim."""
        return bool(self.slots) or any(beam.action in ("establish", "retune", "release") for beam in self.beams)


class Schedule(Message):
    """Names every beam of the plan, so that a node that missed a schedule catches up with the next."""

    roots: list[NodeId] = []
    """Where commands enter the mesh: the gateways, and one stand-in for each island that has none."""
    stages: list[Stage] = []

    def for_node(self, node_id: str) -> Self:
        """One node's part: its own commands, and the stages in which it is cut off."""
        parts = [
            stage.model_copy(
                update={
                    "beams": [beam for beam in stage.beams if beam.node == node_id],
                    "slots": [change for change in stage.slots if change.id == node_id],
                    "cut_off": [node_id] if node_id in stage.cut_off else [],
                }
            )
            for stage in self.stages
        ]
        return self.model_copy(update={"stages": [part for part in parts if part.beams or part.slots or part.cut_off]})

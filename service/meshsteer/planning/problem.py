"""What the planner is given, and what it gives back."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from pydantic import Field

from meshsteer.fields import Message, NodeId, Number
from meshsteer.planning.constraints import Constraints, NodeSlot, Pair
from meshsteer.planning.options import Options
from meshsteer.planning.plan import Plan
from meshsteer.radio.nodes import AntennaIndex, Node
from meshsteer.radio.settings import ChannelIndex, Radio


class RunningLink(Message):
    """A link that exists already. An antenna left out is the one that faces the peer."""

    a: NodeId
    b: NodeId
    a_antenna: AntennaIndex | None = None
    b_antenna: AntennaIndex | None = None
    channel: ChannelIndex = 0
    a_power_backoff_db: Number | None = Field(None, ge=0)
    """How far below full power `a` sends. Absent means no further than `max_snr_db` demands."""
    b_power_backoff_db: Number | None = Field(None, ge=0)


class Running(Message):
    """The links and slots that a network has now."""

    nodes: list[NodeSlot]
    links: list[RunningLink]


@dataclass(frozen=True)
class Previous:
    """The plan in force, and the nodes as they were when it was made."""

    nodes: Sequence[Node]
    """Its estimates, if it had any."""
    plan: Plan


@dataclass(frozen=True)
class Problem:
    """Nodes may come in any order, and must pass `check_together`. The caller removes expired bans."""

    radio: Radio
    nodes: Sequence[Node]
    options: Options = field(default_factory=Options)
    constraints: Constraints = field(default_factory=Constraints)
    failed: Sequence[Pair] = ()
    """Links that radios report down, and that are not yet due for a retry."""
    previous: Previous | None = None
    settings_changed: bool = False
    """The radio or the constraints differ from the previous plan's."""
    force_full: bool = False
    adopt: Running | None = None
    """Take these links and slots as they are, dropping only what breaks a rule."""
    horizon_s: float = 0.0
    """How long the plan should last. Links that the nodes' velocities would break by then are replaced early."""
    estimates: Sequence[Node] | None = None
    """The same nodes without the noise of their fixes. Links are chosen for these, and then stated for `nodes`."""
    frozen_links: Running | None = None
    """While frozen: all that was frozen, with what the previous plan had to leave out."""
    due: Collection[str] = ()
    """Nodes whose links are to be reviewed, however little they have moved."""
    hold_below_movement: float = 0.0
    """Changes that can wait are held back, unless some node's movement reaches this."""
    checkpoint: Callable[[], None] = lambda: None
    """Called often while the plan is made. What it raises ends the plan."""


@dataclass(frozen=True)
class Outcome:
    plan: Plan
    stage_seconds: dict[str, float]
    """Time by stage, of `candidates`, `diffusion`, `correction`, `search`, `check` and `steering`."""
    corrections: dict[str, int]
    """Links that the correction changed in the first sample, by `slot`, `sector`, `weak` and `reconnect`."""
    model_failed: bool
    """This plan asked for the model, and had to do without."""
    held_back: list[str]
    """Nodes whose review was put off. Pass them as `due` next time."""

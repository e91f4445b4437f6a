"""What the planner is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from meshsteer.fields import Message, NodeId
from meshsteer.planning.constraints import Constraints, NodeSlot, Pair
from meshsteer.planning.options import Options
from meshsteer.planning.plan import Plan
from meshsteer.radio.nodes import AntennaIndex, Node
from meshsteer.radio.settings import Radio


class RunningLink(Message):
    """A link that exists already. An antenna left out is the one that faces the peer."""

    a: NodeId
    b: NodeId
    a_antenna: AntennaIndex | None = None
    b_antenna: AntennaIndex | None = None


class Running(Message):
    """The links and slots that a network has now."""

    nodes: list[NodeSlot]
    links: list[RunningLink]


@dataclass(frozen=True)
class Previous:
    """The plan in force, and the nodes as they were when it was made."""

    nodes: Sequence[Node]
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
    """The radio, the constraints or the failed links differ from the previous plan's."""
    force_full: bool = False
    adopt: Running | None = None
    """Take these links and slots as they are, dropping only what breaks a rule."""
    horizon_s: float = 0.0
    """How long the plan should last. Links that the nodes' velocities would break by then are replaced early."""
    checkpoint: Callable[[], None] = lambda: None
    """Called often while the plan is made. What it raises ends the plan."""


@dataclass(frozen=True)
class Outcome:
    plan: Plan
    stage_seconds: dict[str, float]
    """Time by stage, of `candidates`, `diffusion`, `correction`, `search`, `check` and `steering`."""
    corrections: dict[str, int]
    """Links that the correction changed in the chosen sample, by `slot`, `sector`, `weak` and `reconnect`."""

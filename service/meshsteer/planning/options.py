"""How to plan."""

from typing import Literal

from pydantic import Field

from meshsteer.fields import Integer, Message, Number

Method = Literal["diffusion", "search", "greedy"]
Effort = Literal["fast", "balanced", "best"]


class Options(Message):
    """The same input, effort and seed give the same plan."""

    method: Method = "diffusion"
    """`search` is the same planner without the model; `greedy` is the paper's baseline."""
    effort: Effort = "balanced"
    """A fixed amount of work."""
    time_budget_ms: Number | None = Field(None, gt=0, le=60_000)
    """Spend about this long, whatever `effort` says."""
    seed: Integer = Field(0, ge=0, lt=2**32)
    stability: Number = Field(0.5, ge=0, le=1)
    """What a change must gain: 0 takes any gain in capacity, and 1 changes next to nothing that still works."""

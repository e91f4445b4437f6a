"""What an operator sets for a network."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from meshsteer.fields import Flag, Message, Number
from meshsteer.planning.options import Options
from meshsteer.radio.settings import Radio
from meshsteer.steering import Timing

NetworkId = Annotated[str, Field(max_length=128, pattern=r"^[A-Za-z0-9][A-Za-z0-9._:-]*$")]
Horizon = Annotated[Number, Field(ge=0, le=3600)]


class Silence(Message):
    """What becomes of a node that stops reporting."""

    enabled: Flag = True
    """Off, no node is ever stale or lost."""
    stale_after_s: Number = Field(30.0, gt=0, le=1e8)
    """A stale node stays in the plan, where it last was."""
    lost_after_s: Number = Field(120.0, gt=0, le=1e8)
    """A lost node leaves the plan until it reports again."""


class Retry(Message):
    """When a link that radios reported down may be planned again."""

    first_after_s: Number = Field(5.0, gt=0, le=86_400)
    """The first wait, which doubles with each failure."""
    longest_s: Number = Field(300.0, gt=0, le=86_400)
    """The longest wait. A link's failures are forgotten this long after its last wait ends."""

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.longest_s < self.first_after_s:
            raise ValueError("longest_s is less than first_after_s")
        return self


class NetworkSettings(Message):
    radio: Radio
    options: Options = Options()
    clock: Literal["wall", "reports"] = "wall"
    """With `reports`, the network's time is the one that most nodes state, so recordings replay at any speed."""
    silence: Silence = Silence()
    retry: Retry = Retry()
    timing: Timing = Timing()
    max_speed_mps: Number = Field(1000.0, gt=0, le=2e4)
    """A fix that needs more speed than this, between stated times, is doubted."""
    horizon_s: Horizon | None = None
    """How long a plan should last. Absent means the usual interval between stated times, up to a minute."""

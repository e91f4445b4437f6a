"""The radio that every node of a network carries."""

from typing import Annotated

from pydantic import Field

from meshsteer.fields import Integer, Message, Number

MOST_CHANNELS = 8

ChannelIndex = Annotated[Integer, Field(ge=0, lt=MOST_CHANNELS)]


class Radio(Message):
    """Settings of the link budget."""

    max_range_m: Number = Field(ge=1, le=1e7)
    """No link is longer than this."""
    snr_at_max_range_db: Number = Field(10.0, ge=-30, le=100)
    """Signal over noise of a link of the greatest length, at full power."""
    max_snr_db: Number = Field(25.0, ge=-30, le=100)
    """Shorter links turn their power down to this."""
    min_sinr_db: Number = Field(0.0, ge=-30, le=100)
    """A link under this in either direction is weak, and carries nothing."""
    beamwidth_deg: Number = Field(60.0, ge=0.1, le=360)
    """Width of a beam between its half-power points."""
    sidelobe_attenuation_db: Number = Field(30.0, ge=0, le=100)
    """The most that an antenna attenuates off its beam."""
    bandwidth_mhz: Number = Field(10.0, ge=0.001, le=1e5)
    """Width of each channel."""
    power_trim_db: Number = Field(20.0, ge=0, le=100)
    """How much further than `max_snr_db` demands the planner may turn each end of a link down. 0 forbids it."""
    fade_margin_db: Number = Field(3.0, ge=0, le=50)
    """The margin over `min_sinr_db` that the planner seeks on links that a node depends on."""
    channels: Integer = Field(1, ge=1, le=MOST_CHANNELS)
    """How many there are, numbered from 0. Links on different channels do not interfere."""

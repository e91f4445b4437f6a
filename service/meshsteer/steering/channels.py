"""What follows from an antenna being on one channel at a time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from meshsteer.steering.paths import Key
from meshsteer.steering.timeline import Span

Antenna = tuple[str, int]


class Retuning(NamedTuple):
    """Antennas that must change channel in the same stage, by the links that they hold."""

    links: set[Key]
    """Planned links, kept or new. They work on their planned channel from the next stage."""
    broken: set[Key]
    """Outgoing links, which are released in that stage."""


def clashing(spans: Sequence[Span], planned: Mapping[Antenna, int], at_us: float) -> list[Span]:
    """Where a handover puts links of two channels on one antenna: those that are not on its planned channel."""
    losers = []
    for antenna, held in _by_antenna(span for span in spans if span.made_us <= at_us < span.released_us).items():
        channels = [span.channel_at(at_us) for span in held]
        if len(set(channels)) > 1:
            losers += [span for span, on in zip(held, channels, strict=True) if on != planned.get(antenna, channels[0])]
    return losers


def retunings(lasting: Sequence[Span], planned: Mapping[Key, Span], channels: Mapping[Antenna, int]) -> list[Retuning]:
    """Groups the antennas that hold a `lasting` link on another channel than their planned one."""
    held, wanted = _by_antenna(lasting), _by_antenna(planned.values())
    left = {antenna for antenna, channel in channels.items() if any(s.last_channel != channel for s in held[antenna])}
    groups = []
    for first in sorted(left):
        group, queue = Retuning(set(), set()), [first]
        for antenna in queue:
            if antenna in left:
                left.remove(antenna)
                group.links.update(span.key for span in wanted[antenna])
                group.broken.update(span.key for span in held[antenna] if span.key not in planned)
                queue += [other for span in wanted[antenna] for other in _antennas(span)]
        if group.links:
            groups.append(group)
    return groups


def _antennas(span: Span) -> list[Antenna]:
    return [(end.node, end.antenna) for end in span.ends.values()]


def _by_antenna(spans: Iterable[Span]) -> defaultdict[Antenna, list[Span]]:
    held = defaultdict(list)
    for span in spans:
        for antenna in _antennas(span) if span.aimed else ():
            held[antenna].append(span)
    return held

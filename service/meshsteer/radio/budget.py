"""The link budget. Powers are linear, with noise as 1."""

import math
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Floats, Ints, Singles
from meshsteer.jit import inlined, inner, kernel
from meshsteer.quick_math import acos, decay
from meshsteer.radio.nodes import MOST_ANTENNAS
from meshsteer.radio.settings import Radio
from meshsteer.radio.topology import Topology

NEAREST_M = 1.0  # nodes closer than this count as this far apart, and as 90 degrees off every beam
_NEPERS_PER_DB = math.log(10) / 10


class Channel(NamedTuple):
    """The radio and the nodes' positions, as compiled code reads them."""

    axes_m: Floats  # [3, nodes], the positions one axis a row
    distance_m: Floats  # [nodes, nodes]
    blur_m: Floats  # [nodes], how far each is taken to be out of place, the worst way for interference
    snr_at_1_m: float
    max_snr: float
    min_sinr: float
    rolloff: float  # nepers a square radian off the beam
    sidelobe: float  # nepers
    bandwidth_mhz: float

    def among(self, nodes: Ints) -> "Channel":
        distance_m = self.distance_m[nodes].take(nodes, 1)
        return self._replace(axes_m=self.axes_m.take(nodes, 1), distance_m=distance_m, blur_m=self.blur_m[nodes])


class Signals(NamedTuple):
    """Each [links, 2] is for what the first end sends, and then the second."""

    power: Floats  # [links], as a share of full power
    heard: Floats  # the interference that meets it
    sinr: Floats
    rate_mbps: Floats  # both zero on a weak link


def make_channel(radio: Radio, points_m: Floats, distance_m: Floats) -> Channel:
    return Channel(
        points_m.T.copy(),
        distance_m,
        blur_m=np.zeros(len(points_m)),
        snr_at_1_m=10 ** (radio.snr_at_max_range_db / 10) * radio.max_range_m**2,
        max_snr=10 ** (radio.max_snr_db / 10),
        min_sinr=10 ** (radio.min_sinr_db / 10),
        rolloff=12 * _NEPERS_PER_DB / math.radians(radio.beamwidth_deg) ** 2,
        sidelobe=radio.sidelobe_attenuation_db * _NEPERS_PER_DB,
        bandwidth_mhz=float(radio.bandwidth_mhz),
    )


@inlined
def path_snr(channel: Channel, a: int, b: int) -> float:
    """At full power, with both beams on target."""
    return channel.snr_at_1_m / max(channel.distance_m[a, b], NEAREST_M) ** 2


@inlined
def tx_power(channel: Channel, a: int, b: int) -> float:
    return min(1.0, channel.max_snr / path_snr(channel, a, b))


@inlined
def link_snr(channel: Channel, a: int, b: int) -> float:
    """After power control."""
    return min(channel.max_snr, path_snr(channel, a, b))


@inlined
def beam_reach(channel: Channel, node: int, peer: int, other: int) -> float:
    """The gain toward `other` of a beam aimed at `peer`, times the root of the path to it.

    Two beams couple by the product of their reaches toward each other's node.
    """
    axes, to_peer, to_other = channel.axes_m, channel.distance_m[node, peer], channel.distance_m[node, other]
    product = 0.0
    for axis in range(3):
        product += (axes[axis, peer] - axes[axis, node]) * (axes[axis, other] - axes[axis, node])
    nearness = 1 / max(to_other, NEAREST_M)
    has_direction = (to_peer >= NEAREST_M) & (to_other >= NEAREST_M)
    cosine = product * nearness / max(to_peer, NEAREST_M) if has_direction else 0.0
    blur_m = channel.blur_m
    blur = (blur_m[node] + blur_m[other]) * nearness + (blur_m[node] + blur_m[peer]) / max(to_peer, NEAREST_M)
    loss = min(channel.rolloff * max(acos(cosine) - blur, 0.0) ** 2, channel.sidelobe)
    return decay(loss) * math.sqrt(channel.snr_at_1_m) * nearness


@inner
def fill_reach(channel: Channel, node: int, peer: int, reach: Singles) -> None:
    """A beam's reach toward every node."""
    for other in range(len(reach)):
        reach[other] = beam_reach(channel, np.uint64(node), np.uint64(peer), other)  # type: ignore[arg-type]


@inner
def coupling(channel: Channel, node: int, peer: int, other: int, others_peer: int) -> float:
    """What each of two beams, at `node` and at `other`, hears of the other at full power."""
    return beam_reach(channel, node, peer, other) * beam_reach(channel, other, others_peer, node)


@inlined
def rate_mbps(channel: Channel, bits_per_hz: float, antenna_load: float) -> float:
    """Each end sends half of the time, and links on one antenna take turns."""
    return channel.bandwidth_mhz * bits_per_hz / (2 * antenna_load)


def signals(channel: Channel, topology: Topology) -> Signals:
    """For a topology whose links all join different slots."""
    ends, antennas, slots = topology
    heard, sinr = np.zeros((2, *ends.shape))
    reach, power = np.empty((len(ends), 2, len(slots)), np.float32), np.empty(len(ends))
    _measure(channel, ends, ends * MOST_ANTENNAS + antennas, slots, reach, power, heard, sinr)
    works = sinr.min(1, keepdims=True) >= channel.min_sinr
    load = topology.antenna_load().max(1, keepdims=True)
    return Signals(power, heard, sinr, rate_mbps(channel, np.log2(1 + sinr), load) * works)


def loudness(channel: Channel, topology: Topology, victims: Ints) -> Floats:
    """How much each link is heard by these ones, in all [links]."""
    heard = np.zeros(len(topology.ends))
    _add_loudness(channel, topology.ends, topology.slots, victims, heard)
    return heard


@kernel
def _add_loudness(channel: Channel, ends: Ints, slots: Ints, victims: Ints, heard: Floats) -> None:
    for victim in victims:
        a, b = ends[victim, 0], ends[victim, 1]
        for link in range(len(ends)):
            with_a = slots[a] ^ slots[ends[link, 0]]
            c, d = ends[link, with_a], ends[link, 1 - with_a]
            heard[link] += tx_power(channel, c, d) * (coupling(channel, a, b, d, c) + coupling(channel, b, a, c, d))


@kernel
def _measure(
    channel: Channel,
    ends: Ints,
    antennas: Ints,
    slots: Ints,
    reach: Singles,
    power: Floats,
    heard: Floats,
    sinr: Floats,
) -> None:
    for link in range(len(ends)):
        a, b = ends[link, 0], ends[link, 1]
        power[link] = tx_power(channel, a, b)
        fill_reach(channel, a, b, reach[link, 0])
        fill_reach(channel, b, a, reach[link, 1])
        for other in range(link):
            with_a = slots[a] ^ slots[ends[other, 0]]  # which end of the other link sends when `a` does
            if antennas[link, 0] == antennas[other, with_a] or antennas[link, 1] == antennas[other, 1 - with_a]:
                continue  # they take turns
            for side in range(2):
                facing = 1 - (side ^ with_a)
                coupled = reach[link, side, ends[other, facing]] * reach[other, facing, ends[link, side]]
                heard[other, 1 - facing] += power[link] * coupled
                heard[link, 1 - side] += power[other] * coupled
    for link in range(len(ends)):
        for side in range(2):
            sinr[link, side] = link_snr(channel, ends[link, 0], ends[link, 1]) / (1 + heard[link, side])

"""The link budget. Powers are linear, with noise as 1."""

import math
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Floats, Ints
from meshsteer.jit import inlined, inner, kernel
from meshsteer.radio.settings import Radio
from meshsteer.radio.topology import Topology

NEAREST_M = 1.0  # nodes closer than this count as this far apart, and as 90 degrees off every beam
_NEPERS_PER_DB = math.log(10) / 20


class Channel(NamedTuple):
    """The radio and the nodes' positions, as compiled code reads them."""

    points_m: Floats  # [nodes, 3]
    distance_m: Floats  # [nodes, nodes]
    snr_at_1_m: float
    max_snr: float
    min_sinr: float
    rolloff: float  # nepers a square radian off the beam
    sidelobe: float  # nepers
    bandwidth_mhz: float


class Signals(NamedTuple):
    """Each [links, 2], for what the first end sends and then the second."""

    sinr: Floats
    rate_mbps: Floats  # both zero on a weak link


def make_channel(radio: Radio, points_m: Floats, distance_m: Floats) -> Channel:
    return Channel(
        points_m,
        distance_m,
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


@inner
def beam_reach(channel: Channel, node: int, peer: int, other: int) -> float:
    """The gain toward `other` of a beam aimed at `peer`, times the root of the path to it.

    Two beams couple by the product of their reaches toward each other's node.
    """
    points, to_peer, to_other = channel.points_m, channel.distance_m[node, peer], channel.distance_m[node, other]
    cosine = 0.0
    if min(to_peer, to_other) >= NEAREST_M:
        for axis in range(3):
            cosine += (points[peer, axis] - points[node, axis]) * (points[other, axis] - points[node, axis])
        cosine = min(1.0, max(-1.0, cosine / (to_peer * to_other)))
    loss = min(channel.rolloff * math.acos(cosine) ** 2, channel.sidelobe)
    return math.exp(-2 * loss) * math.sqrt(path_snr(channel, node, other))


@inlined
def coupling(channel: Channel, node: int, peer: int, other: int, others_peer: int) -> float:
    """What each of two beams, at `node` and at `other`, hears of the other at full power."""
    return beam_reach(channel, node, peer, other) * beam_reach(channel, other, others_peer, node)


@inlined
def rate_mbps(channel: Channel, bits_per_hz: float, antenna_load: float) -> float:
    """Each end sends half of the time, and links on one antenna take turns."""
    return channel.bandwidth_mhz * bits_per_hz / (2 * antenna_load)


def signals(channel: Channel, topology: Topology) -> Signals:
    heard, sinr = np.zeros((2, *topology.ends.shape))
    measure_sinr(channel, *topology, heard, sinr)
    works = (sinr >= channel.min_sinr).all(1, keepdims=True)
    load = topology.antenna_load().max(1, keepdims=True)
    return Signals(sinr, rate_mbps(channel, np.log2(1 + sinr), load) * works)  # type: ignore[arg-type]


@kernel
def measure_sinr(channel: Channel, ends: Ints, antennas: Ints, slots: Ints, heard: Floats, sinr: Floats) -> None:
    """Add to `heard` the interference that meets what each end sends, and fill `sinr`. Ends may share a slot."""
    for link in range(len(ends)):
        for other in range(link):
            for side in range(2):
                tx, rx = ends[link, side], ends[link, 1 - side]
                for other_side in range(2):
                    other_tx, other_rx = ends[other, other_side], ends[other, 1 - other_side]
                    if slots[tx] != slots[other_tx]:
                        continue
                    if tx == other_tx and antennas[link, side] == antennas[other, other_side]:
                        continue
                    if rx == other_rx and antennas[link, 1 - side] == antennas[other, 1 - other_side]:
                        continue
                    heard[other, other_side] += tx_power(channel, tx, rx) * coupling(
                        channel, tx, rx, other_rx, other_tx
                    )
                    heard[link, side] += tx_power(channel, other_tx, other_rx) * coupling(
                        channel, other_tx, other_rx, rx, tx
                    )
    for link in range(len(ends)):
        for side in range(2):
            sinr[link, side] = link_snr(channel, ends[link, 0], ends[link, 1]) / (1 + heard[link, side])


@inlined
def link_snr(channel: Channel, a: int, b: int) -> float:
    """After power control."""
    return min(channel.max_snr, path_snr(channel, a, b))

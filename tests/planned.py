"""Plans for the planner's tests, each judged by a plain second reading of the radio model."""

import math
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pymap3d
import pytest

from meshsteer.diffusion.loading import load_sampler
from meshsteer.planning.compiling import free_instance
from meshsteer.planning.options import Options
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Previous, Problem, Running, RunningLink
from meshsteer.radio.nodes import DEFAULT_ANTENNAS
from meshsteer.radio.scene import Scene
from meshsteer.radio.settings import Radio
from meshsteer.simulation.layouts import random_layout

RADIO = Radio(max_range_m=2000)
FIXED_POWERS = Radio(max_range_m=2000, power_trim_db=0)
FAST = Options(effort="fast")


@cache
def planner():
    return Planner(load_sampler(device="cpu"))


def layout(seed, count=16, shape="uniform"):
    return random_layout(np.random.default_rng(seed), count, shape)


def instance_of(nodes, radio=RADIO):
    return free_instance(Scene(nodes, radio))


def plan(nodes, options=FAST, radio=RADIO, after=None, **rest):
    """`after` is the previous nodes and their plan."""
    made = planner().plan(Problem(radio, nodes, options, previous=after and Previous(*after), **rest)).plan
    judge(nodes, radio, made)
    return made


def links_of(made):
    return {link.key for link in made.links}


def slots_of(made):
    return {node.id: node.slot for node in made.nodes}


def channels_of(made):
    return {link.key: link.channel for link in made.links}


def backoffs_of(made):
    return {(link.key, end.node): end.power_backoff_db for link in made.links for end in (link.a, link.b)}


def running_of(made):
    links = [
        RunningLink(
            a=link.b.node,
            b=link.a.node,
            channel=link.channel,
            a_power_backoff_db=link.b.power_backoff_db,
            b_power_backoff_db=link.a.power_backoff_db,
        )
        for link in made.links
    ]
    return Running(nodes=made.nodes, links=links)


def least_backoff_db(radio, distance_m):
    return max(0, _full_snr_db(radio, distance_m) - radio.max_snr_db)


def judge(nodes, radio, made):
    by_id, slot = {node.id: node for node in nodes}, slots_of(made)
    point = {node.id: _point(node) for node in nodes}
    assert sorted(slot) == sorted(by_id)
    assert len(links_of(made)) == len(made.links)
    channel_of = {}
    for link in made.links:
        assert 0 <= link.channel < radio.channels
        least_db = least_backoff_db(radio, math.dist(point[link.a.node], point[link.b.node]))
        for end in (link.a, link.b):
            assert -1e-3 < end.power_backoff_db - least_db < radio.power_trim_db + 1e-3
            assert channel_of.setdefault((end.node, end.antenna), link.channel) == link.channel
        assert link.a.node < link.b.node
        assert math.dist(point[link.a.node], point[link.b.node]) <= radio.max_range_m * (1 + 1e-9)
        assert slot[link.a.node] != slot[link.b.node]
        _judge_pointing(link.a, by_id[link.a.node], by_id[link.b.node])
        _judge_pointing(link.b, by_id[link.b.node], by_id[link.a.node])
    in_range, linked = nx.empty_graph(by_id), nx.empty_graph(by_id)
    in_range.add_edges_from(p for p in combinations(by_id, 2) if math.dist(*map(point.get, p)) <= radio.max_range_m)
    linked.add_edges_from(links_of(made))
    assert made.islands == _groups(in_range)
    split = {node for entry in made.splits for part in entry.parts for node in part}
    whole = [island for island in made.islands if island[0] not in split]
    assert sorted(whole + [part for entry in made.splits for part in entry.parts]) == _groups(linked)
    if len(nodes) <= 40:
        stated = [end.tx_rate_mbps for link in made.links for end in (link.a, link.b)]
        assert stated == pytest.approx(_rates(made, radio, point, slot), rel=1e-4, abs=1e-6)


def _full_snr_db(radio, distance_m):
    return radio.snr_at_max_range_db + 20 * math.log10(radio.max_range_m / max(1, distance_m))


def _groups(graph):
    return sorted(map(sorted, nx.connected_components(graph)))


def _point(node):
    if node.is_geodetic:
        return np.array(pymap3d.geodetic2ecef(node.lat_deg, node.lon_deg, node.alt_m or 0))
    return np.array([node.x_m, node.y_m, node.z_m or 0])


def _judge_pointing(end, node, peer):
    offset = _point(peer) - _point(node)
    east, north, up = pymap3d.ecef2enuv(*offset, node.lat_deg, node.lon_deg) if node.is_geodetic else offset
    if math.hypot(east, north) < 1:
        return
    azimuth_deg = math.degrees(math.atan2(east, north))
    assert abs(math.remainder(end.azimuth_deg - azimuth_deg, 360)) < 1e-3
    assert end.elevation_deg == pytest.approx(math.degrees(math.atan2(up, math.hypot(east, north))), abs=1e-3)
    if not (node.pitch_deg or node.roll_deg):
        antenna = (node.antennas or DEFAULT_ANTENNAS)[end.antenna]
        off_deg = math.remainder(azimuth_deg - (node.heading_deg or 0) - antenna.mount_deg, 360)
        assert abs(off_deg) <= antenna.scan_limit_deg + 1e-3


def _rates(made, radio, point, slot):
    def path(a, b):
        return 10 ** (_full_snr_db(radio, math.dist(point[a], point[b])) / 10)

    def gain(at, aim, other):
        u, v = point[aim] - point[at], point[other] - point[at]
        lengths = math.hypot(*u), math.hypot(*v)
        off_deg = 90 if min(lengths) < 1 else math.degrees(math.acos(max(-1, min(1, u @ v / math.prod(lengths)))))
        return 10 ** (-min(12 * (off_deg / radio.beamwidth_deg) ** 2, radio.sidelobe_attenuation_db) / 10)

    def power(a, b):
        return 10 ** (-backoff_db[(min(a, b), max(a, b)), a] / 10)

    backoff_db = backoffs_of(made)
    channel = {(end.node, end.antenna): link.channel for link in made.links for end in (link.a, link.b)}
    sides = [
        ((end.node, end.antenna), (far.node, far.antenna)) for k in made.links for end, far in ((k.a, k.b), (k.b, k.a))
    ]
    sinr, busiest = [], []
    for tx, rx in sides:
        a, b = tx[0], rx[0]
        at_once = [(c, d) for c, d in sides if slot[c[0]] == slot[a] and c != tx and d != rx]
        others = [(c[0], d[0]) for c, d in at_once if channel[c] == channel[tx]]
        heard = sum(power(c, d) * path(c, b) * gain(c, d, b) * gain(b, a, c) for c, d in others)
        sinr.append(power(a, b) * path(a, b) / (1 + heard))
        busiest.append(max(sum(c == end for c, _ in sides) for end in (tx, rx)))
    works = [min(sinr[i], sinr[i ^ 1]) >= 10 ** (radio.min_sinr_db / 10) for i in range(len(sinr))]
    return [ok * radio.bandwidth_mhz / 2 / n * math.log2(1 + s) for ok, n, s in zip(works, busiest, sinr, strict=True)]

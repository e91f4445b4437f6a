"""The topology that is running, and how the nodes have moved since it was planned."""

from dataclasses import dataclass, replace

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.planning.plan import Plan
from meshsteer.planning.problem import Previous, Running
from meshsteer.problem.solution import Solution
from meshsteer.radio import frames
from meshsteer.radio.budget import NEAREST_M
from meshsteer.radio.heights import with_heights
from meshsteer.radio.scene import Scene

_NEIGHBOURS = 3
_BLURRED_IN_ACCURACIES = 30  # a nearer neighbour counts as this far, since its bearing is mostly noise

# A link's nodes, antennas and backoffs; its channel, whether it was weak, and its handover streak.
Row = tuple[str, str, int, int, float, float, int, bool, int]


@dataclass(frozen=True)
class History:
    running: Solution  # the links between nodes that are still here, the lesser node first
    was_weak: Bools  # [links]
    handover_streak: Ints  # [links]
    link_count: int  # with those of the nodes that have left
    is_new: Bools  # [nodes]
    lost_peer: Bools  # [nodes], whose peer has left
    movement: Floats  # [nodes], from 0 to 1: how far its neighbours have moved in its view, over their distance

    def with_links(self, solution: Solution) -> "History":
        """As if these had been running."""
        blank = np.zeros(len(solution.ends), np.int64)
        return replace(self, running=solution, was_weak=blank > 0, handover_streak=blank)


def recall_plan(scene: Scene, previous: Previous) -> History:
    rows = [
        (
            a.node,
            b.node,
            a.antenna,
            b.antenna,
            a.power_backoff_db,
            b.power_backoff_db,
            link.channel,
            not a.tx_rate_mbps,
            link.handover_streak,
        )
        for link in previous.plan.links
        for a, b in [(link.a, link.b)]
    ]
    return _recall(scene, previous.plan, rows, _movement(scene, previous))


def recall_running(scene: Scene, running: Running) -> History:
    def antenna(node: str, peer: str, stated: int | None) -> int:
        if stated is not None or not {node, peer} <= scene.index.keys():
            return stated or 0
        serving = int(scene.serving[scene.index[node], scene.index[peer]])
        return max(0, (serving & -serving).bit_length() - 1)

    rows = []
    for link in running.links:
        antennas = antenna(link.a, link.b, link.a_antenna), antenna(link.b, link.a, link.b_antenna)
        backoffs_db = link.a_power_backoff_db or 0.0, link.b_power_backoff_db or 0.0
        rows.append((link.a, link.b, *antennas, *backoffs_db, link.channel, True, 0))
    return _recall(scene, running, rows, np.zeros(scene.size))


def _recall(scene: Scene, source: Plan | Running, rows: list[Row], movement: Floats) -> History:
    slot_of = {node.id: node.slot for node in source.nodes}
    slots = np.array([slot_of.get(node, -1) for node in scene.ids], np.int64)
    links, lost_peer, gone = {}, np.zeros(scene.size, bool), 0
    for name_a, name_b, at_a, at_b, a_db, b_db, *rest in rows:
        a, b = scene.index.get(name_a), scene.index.get(name_b)
        if a is None or b is None:
            lost_peer[[node for node in (a, b) if node is not None]] = True
            gone += 1
        elif a != b:
            ends = (a, b, at_a, at_b, a_db, b_db) if a < b else (b, a, at_b, at_a, b_db, a_db)
            links[ends[:2]] = (*ends, *rest)
    figures = np.array(list(links.values()), float).reshape(-1, 9)
    table = figures.astype(np.int64)
    running = Solution(
        table[:, :2].copy(), table[:, 2:4].copy(), table[:, 6].copy(), figures[:, 4:6].copy(), np.maximum(slots, 0)
    )
    return History(running, table[:, 7] > 0, table[:, 8], len(links) + gone, slots < 0, lost_peer, movement)


def _movement(scene: Scene, previous: Previous) -> Floats:
    """Measured in each node's body frame, so that turning counts and travelling in formation does not."""
    before = {node.id: node for node in with_heights(previous.nodes)}
    nodes = [before.get(node.id, node) for node in scene.nodes]
    if scene.size < 2 or any(node.is_geodetic != scene.nodes[0].is_geodetic for node in nodes):
        return np.ones(scene.size)
    neighbours = scene.nearest[:, 1 : _NEIGHBOURS + 1]

    def view_m(points_m: Floats, body_axes: Floats) -> Floats:
        return np.asarray((points_m[neighbours] - points_m[:, None]) @ body_axes.transpose(0, 2, 1))

    then_m = view_m(frames.cartesian_m(nodes), frames.body_axes(nodes) @ frames.level_axes(nodes))
    now_m = view_m(scene.points_m, scene.body_axes)
    square_m2 = np.square([now_m - then_m, then_m, now_m]).sum(-1)
    blurred_m = _BLURRED_IN_ACCURACIES * np.hypot(scene.accuracy_m[:, None], scene.accuracy_m[neighbours])
    distance_m2 = np.maximum(square_m2[1:].max(0, initial=NEAREST_M**2), blurred_m**2)
    shift = np.sqrt(np.minimum(1, square_m2[0] / distance_m2))
    return np.asarray(shift.sum(1) / shift.shape[1]).round(9)

"""The topology that is running, and how the nodes have moved since it was planned."""

from dataclasses import dataclass

import numpy as np

from meshsteer.arrays import Bools, Floats, Ints
from meshsteer.planning.plan import Plan
from meshsteer.planning.problem import Previous, Running, RunningLink
from meshsteer.radio import frames
from meshsteer.radio.budget import NEAREST_M
from meshsteer.radio.scene import Scene
from meshsteer.radio.topology import Topology

_NEIGHBOURS = 3
# A node counts as moved when a neighbour passes from one cell of its view to the next. Unlike a threshold on each
# step, fixed cells also notice a slow drift.
_CELL_DEG = 6.0
_CELL_LOG_DISTANCE = 0.12


@dataclass(frozen=True)
class History:
    running: Topology  # the links between nodes that are still here, the lesser node first
    is_new: Bools  # [nodes]
    bereft: Bools  # [nodes], whose peer has left
    was_weak: Bools  # [links]
    link_count: int  # with those of the nodes that have left
    movement: Floats  # [nodes], from 0 to 1: how far its neighbours have moved in its view, over their distance
    moved: Bools  # [nodes]


def recall_plan(scene: Scene, previous: Previous) -> History:
    plan = previous.plan
    links = [
        (link.a.node, link.b.node, link.a.antenna, link.b.antenna, link.a.tx_rate_mbps == 0) for link in plan.links
    ]
    return _recall(scene, plan, links, *_movement(scene, previous))


def recall_running(scene: Scene, running: Running) -> History:
    def antenna(node: str, peer: str, stated: int | None) -> int:
        if stated is not None or not {node, peer} <= scene.index.keys():
            return stated or 0
        serving = int(scene.serving[scene.index[node], scene.index[peer]])
        return max(0, (serving & -serving).bit_length() - 1)

    def entry(link: RunningLink) -> tuple[str, str, int, int, bool]:
        return link.a, link.b, antenna(link.a, link.b, link.a_antenna), antenna(link.b, link.a, link.b_antenna), True

    still = np.zeros(scene.size)
    return _recall(scene, running, list(map(entry, running.links)), still, still > 0)


def _recall(
    scene: Scene, source: Plan | Running, links: list[tuple[str, str, int, int, bool]], movement: Floats, moved: Bools
) -> History:
    slot_of = {node.id: node.slot for node in source.nodes}
    slots = np.array([slot_of.get(node, -1) for node in scene.ids], np.int64)
    rows = [(scene.index.get(a, -1), scene.index.get(b, -1), *rest) for a, b, *rest in links if a != b]
    table = np.array(rows, np.int64).reshape(-1, 5)
    table = np.where(table[:, :1] > table[:, 1:2], table[:, [1, 0, 3, 2, 4]], table)
    gone = table[:, 0] < 0
    bereft = np.isin(np.arange(scene.size), table[gone, 1])
    table = table[~gone]
    table = table[np.unique(table[:, :2] @ (scene.size, 1), return_index=True)[1]]
    running = Topology(table[:, :2].copy(), table[:, 2:4].copy(), slots.clip(0))
    return History(running, slots < 0, bereft, table[:, 4] > 0, len(table) + int(gone.sum()), movement, moved)


def _movement(scene: Scene, previous: Previous) -> tuple[Floats, Bools]:
    """Measured in each node's body frame, so that turning counts and travelling in formation does not."""
    before = {node.id: node for node in previous.nodes}
    nodes = [before.get(node.id, node) for node in scene.nodes]
    if scene.size < 2 or any(node.is_geodetic != scene.nodes[0].is_geodetic for node in nodes):
        return np.ones(scene.size), np.ones(scene.size, bool)
    neighbours = scene.nearest[:, 1 : _NEIGHBOURS + 1]
    then_m = _in_view_m(frames.cartesian_m(nodes), frames.body_axes(nodes) @ frames.level_axes(nodes), neighbours)
    views_m = np.stack([then_m, _in_view_m(scene.points_m, scene.body_axes, neighbours)])
    distance_m = np.maximum(np.linalg.norm(views_m, axis=-1), NEAREST_M)
    shift = np.linalg.norm(views_m[1] - views_m[0], axis=-1) / distance_m.max(0)
    # The offsets keep round numbers off the cells' edges.
    cells = np.floor(
        np.stack([frames.bearing_deg(views_m)[0] / _CELL_DEG, np.log(distance_m) / _CELL_LOG_DISTANCE]) + 0.37
    )
    return shift.clip(max=1).mean(1), ((cells[:, 0] != cells[:, 1]) & (shift > 1e-6)).any((0, 2))


def _in_view_m(points_m: Floats, body_axes: Floats, neighbours: Ints) -> Floats:
    return np.asarray((points_m[neighbours] - points_m[:, None]) @ body_axes.transpose(0, 2, 1))

"""Which position reports to believe, and what they say about velocity."""

import math
from collections.abc import Sequence

import numpy as np

from meshsteer.control.clock import Receipt
from meshsteer.control.reports import NodeReport, Reason, Rejection
from meshsteer.control.state import Doubt, Draft, NetworkState, Track
from meshsteer.errors import InvalidError, NotFoundError, TooLargeError
from meshsteer.radio.frames import cartesian_m, level_axes
from meshsteer.radio.nodes import Node, Velocity

JUMP_IN_RANGES = 10
NOISE_IN_RANGES = 0.1
AGREEING_FIXES = 3
DEPARTURES_KEPT = 256

_ZEROS = Node(id="zeros", lat_deg=0, lon_deg=0)
_KEPT_IF_OMITTED = ("z_m", "alt_m", "heading_deg", "pitch_deg", "roll_deg", "antennas")


def take_fixes(draft: Draft, reports: Sequence[NodeReport], receipt: Receipt) -> list[Rejection]:
    """Apply each report that is believed, and name the others."""
    state = draft.state
    make_room(draft, reports)
    tracks = [state.tracks.get(report.id) for report in reports]
    after = [filled_in(report, track) for report, track in zip(reports, tracks, strict=True)]
    before = [track.node if track else node for track, node in zip(tracks, after, strict=True)]
    # All at once, because numpy costs the same for one node as for a hundred.
    steps_m = np.einsum("nij,nj->ni", level_axes(after), cartesian_m(after) - cartesian_m(before)).tolist()
    zeros_are_far = any(map(_is_zeros, after)) and _far_from_zeros(state, after)
    rejected = []
    for report, track, node, step_m in zip(reports, tracks, after, steps_m, strict=True):
        stated_s = report.time.timestamp() if report.time else None
        no_fix: Reason | None = "no_fix" if zeros_are_far and _is_zeros(node) else None
        if reason := _misdated(state, node.id, stated_s, receipt) or no_fix or _jumped(state, node, stated_s, step_m):
            rejected.append(Rejection(id=report.id, reason=reason))
        else:
            state.tracks[report.id] = _believed(state, track, node, stated_s, step_m, receipt.now_s)
            state.departed_s.pop(report.id, None)
            draft.moved, draft.reported_wall_s = True, receipt.wall_s
    return rejected


def make_room(draft: Draft, reports: Sequence[NodeReport]) -> None:
    """Refuse reports that do not fit the network. Lost nodes are forgotten to let new ones in, longest silent first."""
    tracks, reported = draft.state.tracks, {report.id for report in reports}
    if reports and tracks and (known := next(iter(tracks.values())).node).is_geodetic != reports[0].is_geodetic:
        kind = "WGS84" if known.is_geodetic else "local"
        raise InvalidError(f"nodes: mixed coordinate kinds: the network's positions are {kind}")
    joining = len(reported - tracks.keys())
    if joining and (excess := len(tracks) + joining - draft.max_nodes) > 0:
        lost = sorted(set(draft.state.with_status("lost")) - reported, key=lambda node: (tracks[node].heard_s, node))
        check_node_count(len(tracks) + joining - len(lost), draft.max_nodes)
        for node in lost[:excess]:
            del tracks[node]


def check_node_count(count: int, max_nodes: int) -> None:
    if count > max_nodes:
        raise TooLargeError(f"nodes: a network holds at most {max_nodes}")


def remove_node(draft: Draft, node: str) -> None:
    state = draft.state
    if node not in state.tracks:
        raise NotFoundError(f"the network has no node {node!r}")
    if (stated_s := state.tracks.pop(node).stated_s) is not None:
        state.departed_s = dict([*state.departed_s.items(), (node, stated_s)][-DEPARTURES_KEPT:])


def filled_in(report: NodeReport, track: Track | None) -> Node:
    fields = {name: value for name, value in vars(report).items() if value is not None and name != "time"}
    kept = {name: getattr(track.node, name) for name in _KEPT_IF_OMITTED} if track else {}
    return Node.model_validate(kept | fields)


def _misdated(state: NetworkState, node: str, stated_s: float | None, receipt: Receipt) -> Reason | None:
    if stated_s is None:
        return None
    track = state.tracks.get(node)
    if stated_s == (track.stated_s if track else state.departed_s.get(node)):
        return "repeat"
    if stated_s < (track.fix_s if track else state.departed_s.get(node, 0.0)):
        return "late"
    return "future" if stated_s > receipt.latest_s else None


def _jumped(state: NetworkState, node: Node, stated_s: float | None, step_m: list[float]) -> Reason | None:
    """Remembers a doubted fix, so that a node that really moved is believed once its fixes agree."""
    track = state.tracks.get(node.id)
    if track is None or track.status == "lost" or _is_zeros(track.node):
        return None
    if _reachable(state, math.hypot(*step_m), track.stated_s, stated_s):
        return None
    count = 1
    if doubt := track.doubt:
        if stated_s is not None and doubt.stated_s is not None and stated_s <= doubt.stated_s:
            return "jump"  # A retry is not a second opinion.
        if _reachable(state, math.dist(*cartesian_m([doubt.node, node])), doubt.stated_s, stated_s):
            count += doubt.count
    if count >= AGREEING_FIXES:
        return None
    state.tracks[node.id] = track.model_copy(update={"doubt": Doubt(node=node, stated_s=stated_s, count=count)})
    return "jump"


def _is_zeros(node: Node) -> bool:
    """What a GPS reports while it boots, however often."""
    return node.lat_deg == 0 and node.lon_deg == 0


def _far_from_zeros(state: NetworkState, batch: Sequence[Node]) -> bool:
    others = [other for other in (*batch, *(track.node for track in state.tracks.values())) if not _is_zeros(other)]
    if not others:
        return False
    nearest_m = np.linalg.norm(cartesian_m(others) - cartesian_m([_ZEROS]), axis=1).min()
    return bool(nearest_m > JUMP_IN_RANGES * state.settings.radio.max_range_m)


def _reachable(state: NetworkState, distance_m: float, from_s: float | None, to_s: float | None) -> bool:
    range_m = state.settings.radio.max_range_m
    if from_s is None or to_s is None:
        return distance_m <= JUMP_IN_RANGES * range_m
    return distance_m <= state.settings.max_speed_mps * (to_s - from_s) + NOISE_IN_RANGES * range_m


def _believed(
    state: NetworkState, track: Track | None, node: Node, stated_s: float | None, step_m: list[float], now_s: float
) -> Track:
    interval_s = None
    if track and track.status != "lost" and track.stated_s is not None and stated_s is not None:
        interval_s = stated_s - track.stated_s
        if node.velocity is None and 0 < math.hypot(*step_m) < state.settings.max_speed_mps * interval_s:
            east, north, up = (part_m / interval_s for part_m in step_m)
            velocity = Velocity(east_mps=east, north_mps=north, up_mps=up)
            node = node.model_copy(update={"velocity": velocity})
    fix_s = now_s if stated_s is None else stated_s
    return Track(node=node, fix_s=fix_s, stated_s=stated_s, interval_s=interval_s, heard_s=now_s)

"""Which position reports to believe."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from meshsteer.arrays import Floats
from meshsteer.control.clock import LONGEST_STEP_S, Receipt
from meshsteer.control.filters import Vector
from meshsteer.control.motion import Priors, fleet_priors, followed, newly_parked, with_velocity
from meshsteer.control.reports import NodeReport, Reason, Rejection
from meshsteer.control.state import Doubt, Draft, Motion, NetworkState, Track
from meshsteer.errors import InvalidError, NotFoundError, TooLargeError
from meshsteer.radio.frames import FAR_IN_RANGES, cartesian_m, is_at_zeros, lacks_fix, level_axes
from meshsteer.radio.nodes import Node

NOISE_IN_RANGES = 0.1
AGREEING_FIXES = 3
DEPARTURES_KEPT = 256
# Reports that are delayed or sent again lie no further behind than this.
_RESENT_S, _RESENT_INTERVALS = 30.0, 40

_KEPT_IF_OMITTED = Node.model_fields.keys() - {"id", "x_m", "y_m", "lat_deg", "lon_deg", "velocity"}


class Fix(NamedTuple):
    node: Node
    stated_s: float | None
    place_m: Vector  # Cartesian, at a height of 0
    level: Floats  # its east, north and up


def take_fixes(draft: Draft, reports: Sequence[NodeReport], receipt: Receipt) -> list[Rejection]:
    """Apply each report that is believed, and name the others."""
    state = draft.state
    make_room(draft, reports)
    fixes, priors, rejected = _located(state, reports), fleet_priors(state), []
    nodes = [fix.node for fix in fixes]
    unfixed = [False] * len(nodes)
    if any(map(is_at_zeros, nodes)):
        unfixed = lacks_fix(nodes + [track.node for track in state.tracks.values()], state.settings.radio.max_range_m)
    for fix, has_no_fix in zip(fixes, unfixed, strict=False):
        misdated = _misdated(state, fix, receipt)
        reason = "no_fix" if has_no_fix else misdated or _jumped(state, fix)
        if reason in ("repeat", "no_fix") or (reason and not _is_confirmed(draft, fix, reason, receipt.now_s)):
            rejected.append(Rejection(id=fix.node.id, reason=reason))
        else:
            _believe(state, fix, receipt, priors, overruled=reason)
            draft.moved, draft.reported_wall_s = True, receipt.wall_s
    while len(state.doubts) > draft.max_nodes:
        del state.doubts[next(iter(state.doubts))]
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


def _located(state: NetworkState, reports: Sequence[NodeReport]) -> list[Fix]:
    """All at once, because numpy costs the same for one node as for a hundred."""
    nodes = [filled_in(report, state.tracks.get(report.id)) for report in reports]
    times_s = [report.time.timestamp() if report.time else None for report in reports]
    return list(map(Fix, nodes, times_s, _places_m(nodes), level_axes(nodes)))


def _places_m(nodes: Sequence[Node]) -> list[Vector]:
    return list(map(tuple, cartesian_m(nodes, with_height=False).tolist()))


def _distance_m(fix: Fix, node: Node, motion: Motion | None = None) -> float:
    """To an earlier fix. To learn a height is not to climb to it."""
    (place_m,) = [motion.place.fix] if motion else _places_m([node])
    climb_m = 0.0 if fix.node.height_m is None or node.height_m is None else fix.node.height_m - node.height_m
    return math.hypot(math.dist(fix.place_m, place_m), climb_m)


def _last_stated_s(state: NetworkState, node: str) -> float | None:
    return state.tracks[node].stated_s if node in state.tracks else state.departed_s.get(node)


def _misdated(state: NetworkState, fix: Fix, receipt: Receipt) -> Reason | None:
    if fix.stated_s is None:
        return None
    track, last_s = state.tracks.get(fix.node.id), _last_stated_s(state, fix.node.id)
    if fix.stated_s == last_s:
        return "repeat"
    if track and last_s is None:
        last_s = track.fix_s - receipt.offset_s(track.lags_s)
    if last_s is not None and fix.stated_s < last_s:
        return "late"
    return "future" if receipt.is_future(track, fix.stated_s) else None


def _jumped(state: NetworkState, fix: Fix) -> Reason | None:
    track = state.tracks.get(fix.node.id)
    if track is None or track.status == "lost" or is_at_zeros(track.node):
        return None
    step_m = _distance_m(fix, track.node, track.motion)
    return None if _reachable(state, step_m, track.stated_s, fix.stated_s) else "jump"


def _reachable(state: NetworkState, distance_m: float, from_s: float | None, to_s: float | None) -> bool:
    range_m = state.settings.radio.max_range_m
    if from_s is None or to_s is None:
        return distance_m <= FAR_IN_RANGES * range_m
    return distance_m <= state.settings.max_speed_mps * (to_s - from_s) + NOISE_IN_RANGES * range_m


def _is_confirmed(draft: Draft, fix: Fix, reason: Reason, now_s: float) -> bool:
    """Remembers a doubted fix, so that a node or a clock that really leapt is believed once its fixes agree."""
    state, count = draft.state, 1
    if doubt := state.doubts.get(fix.node.id):
        if fix.stated_s is not None and fix.stated_s == doubt.stated_s:
            return False  # A retry is not a second opinion.
        if _agrees(state, doubt, fix, reason, now_s):
            count += doubt.count
        if count >= AGREEING_FIXES:
            return True
        del state.doubts[fix.node.id]
    state.doubts[fix.node.id] = Doubt(node=fix.node, stated_s=fix.stated_s, heard_s=now_s, count=count)
    return False


def _agrees(state: NetworkState, doubt: Doubt, fix: Fix, reason: Reason, now_s: float) -> bool:
    if doubt.node.is_geodetic != fix.node.is_geodetic:
        return False
    if fix.stated_s is not None and doubt.stated_s is not None:
        step_s, passed_s = fix.stated_s - doubt.stated_s, now_s - doubt.heard_s
        if not 0 < step_s <= max(LONGEST_STEP_S, 2 * passed_s):
            return False
        # Old reports come in a burst. A clock that was set back keeps pace with the network's.
        if reason == "late" and _could_be_resent(state, fix.node.id, fix.stated_s) and passed_s < step_s / 2:
            return False
    return _reachable(state, _distance_m(fix, doubt.node), doubt.stated_s, fix.stated_s)


def _could_be_resent(state: NetworkState, node: str, stated_s: float) -> bool:
    track, last_s = state.tracks.get(node), _last_stated_s(state, node)
    interval_s = min(track.interval_s or 0.0, LONGEST_STEP_S) if track else LONGEST_STEP_S
    return last_s is not None and last_s - stated_s <= max(_RESENT_S, _RESENT_INTERVALS * interval_s)


def _believe(state: NetworkState, fix: Fix, receipt: Receipt, priors: Priors, overruled: Reason | None) -> None:
    node, stated_s, now_s = fix.node, fix.stated_s, receipt.now_s
    track, doubt = state.tracks.get(node.id), state.doubts.pop(node.id, None)
    lags_s = track.lags_s if track and overruled not in ("late", "future") else ()
    before, last_s = None, None
    if overruled and doubt:
        before, last_s = _started_at(doubt.node, priors), doubt.stated_s
    elif track and track.status != "lost" and not is_at_zeros(track.node):
        before, last_s = track.motion or _started_at(track.node, priors), track.stated_s
    fix_s, interval_s = now_s, None
    if stated_s is not None:
        lags_s = receipt.lags_s(lags_s, stated_s)
        fix_s = min(now_s, stated_s + receipt.offset_s(lags_s))
        interval_s = None if last_s is None else stated_s - last_s
    motion = followed(before, node, fix.place_m, interval_s, priors)
    if newly_parked(before, motion):
        state.due = [*state.due, node.id]
    state.departed_s.pop(node.id, None)
    state.tracks[node.id] = Track(
        node=with_velocity(node, motion, fix.level, state.settings.max_speed_mps),
        fix_s=fix_s,
        stated_s=stated_s,
        interval_s=interval_s,
        heard_s=now_s,
        lags_s=lags_s,
        motion=motion,
    )


def _started_at(node: Node, priors: Priors) -> Motion:
    return followed(None, node, _places_m([node])[0], None, priors)

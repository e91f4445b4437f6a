"""What the passing of time changes: silent nodes, link retries and bans."""

import math
from collections.abc import Collection

from meshsteer.control.silence import timer_starts_s
from meshsteer.control.state import NetworkState, Track
from meshsteer.steering.paths import Key


def run_timers(state: NetworkState, planned: Collection[Key], wall_s: float, backlog_s: float) -> float | None:
    """Apply all that is due, and return the wall time at which more will be.

    Reports of the last `backlog_s` may not have been applied yet, so silence is judged as of that long ago.
    """
    now_s = state.now_s(wall_s)
    state.constraints = state.constraints.in_force(now_s)
    for node, track in state.tracks.items():
        state.tracks[node] = _age(state, track, state.now_s(wall_s - backlog_s))
    _age_links(state, planned, now_s)
    return next_due_s(state, wall_s)


def next_due_s(state: NetworkState, wall_s: float) -> float | None:
    """The wall time at which a timer runs out, given that the timers were last run at `wall_s`."""
    if state.settings.clock != "wall":
        return None
    deadlines_s = [ban.expires.timestamp() for ban in state.constraints.banned if ban.expires]
    deadlines_s += [link.retry_s for link in state.links.values() if link.waiting]
    if state.review_s is not None and state.review_s > wall_s:
        deadlines_s.append(state.review_s)
    for track in state.tracks.values():
        stale_s, lost_s = _deadlines_s(state, track)
        deadlines_s.append({"live": min(stale_s, lost_s), "stale": lost_s, "lost": math.inf}[track.status])
    due_s = min(deadlines_s, default=math.inf)
    return due_s if due_s < math.inf else None


def _deadlines_s(state: NetworkState, track: Track) -> tuple[float, float]:
    """When the node goes stale, and when it is lost."""
    silence = state.settings.silence
    if track.node.fixed or not silence.enabled:
        return math.inf, math.inf
    starts_s = timer_starts_s(state, track)
    return starts_s[0] + silence.stale_after_s, starts_s[1] + silence.lost_after_s


def _age(state: NetworkState, track: Track, now_s: float) -> Track:
    stale_s, lost_s = _deadlines_s(state, track)
    if lost_s == math.inf:
        return track if track.status == "live" else track.model_copy(update={"status": "live"})
    status = track.status
    if now_s >= lost_s:
        status = "lost"
    elif status == "live" and now_s >= stale_s:
        status = "stale"
    if status == track.status:
        return track
    return track.model_copy(update={"status": status, "node": track.node.model_copy(update={"velocity": None})})


def _age_links(state: NetworkState, planned: Collection[Key], now_s: float) -> None:
    memory_s = state.settings.retry.longest_s
    for name, link in list(state.links.items()):
        forget_s = max(link.heard_s, link.retry_s) + memory_s
        if link.a not in state.tracks or link.b not in state.tracks or (now_s >= forget_s and link.key not in planned):
            del state.links[name]
        elif link.waiting and now_s >= link.retry_s:
            state.links[name] = link.model_copy(update={"waiting": False})
        elif link.failures and now_s >= link.retry_s + memory_s:
            state.links[name] = link.model_copy(update={"failures": 0})

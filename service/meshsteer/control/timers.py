"""What the passing of time changes: silent nodes, link retries and bans."""

import math
from collections.abc import Collection

from meshsteer.control.config import Silence
from meshsteer.control.links import Key
from meshsteer.control.state import NetworkState, Track


def run_timers(state: NetworkState, planned: Collection[Key], wall_s: float, listening_since_s: float) -> float | None:
    """Apply all that is due, and return the wall time at which more will be.

    Silence counts only from `listening_since_s`: no node is blamed for an outage of the service.
    """
    on_wall, now_s = state.settings.clock == "wall", state.now_s(wall_s)
    state.constraints = state.constraints.in_force(now_s)
    deadlines_s = [ban.expires.timestamp() for ban in state.constraints.banned if ban.expires]
    for node, track in state.tracks.items():
        state.tracks[node], due_s = _age(track, state.settings.silence, now_s, listening_since_s if on_wall else 0.0)
        deadlines_s.append(due_s)
    deadlines_s += _age_links(state, planned, now_s)
    due_s = min(deadlines_s, default=math.inf)
    return due_s if on_wall and due_s < math.inf else None


def _age(track: Track, silence: Silence, now_s: float, since_s: float) -> tuple[Track, float]:
    if not silence.enabled:
        return track if track.status == "live" else track.model_copy(update={"status": "live"}), math.inf
    stale_s = max(track.heard_s, since_s) + silence.stale_after_s
    # A node whose radio still holds a link has lost only its telemetry.
    lost_s = max(track.heard_s, track.linked_s, since_s) + silence.lost_after_s
    status = track.status
    if now_s >= lost_s:
        status = "lost"
    elif status == "live" and now_s >= stale_s:
        status = "stale"
    if status != track.status:
        track = track.model_copy(update={"status": status, "node": track.node.model_copy(update={"velocity": None})})
    return track, {"live": min(stale_s, lost_s), "stale": lost_s, "lost": math.inf}[status]


def _age_links(state: NetworkState, planned: Collection[Key], now_s: float) -> list[float]:
    deadlines_s, memory_s = [], state.settings.retry.longest_s
    for name, link in list(state.links.items()):
        forget_s = max(link.heard_s, link.retry_s) + memory_s
        if link.a not in state.tracks or link.b not in state.tracks or (now_s >= forget_s and link.key not in planned):
            del state.links[name]
        elif link.waiting and now_s < link.retry_s:
            deadlines_s.append(link.retry_s)
        elif link.waiting:
            state.links[name] = link.model_copy(update={"waiting": False})
        elif link.failures and now_s >= link.retry_s + memory_s:
            state.links[name] = link.model_copy(update={"failures": 0})
    return deadlines_s

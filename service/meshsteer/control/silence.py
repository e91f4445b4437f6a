"""Which time counts as a node's silence on the wall clock: only time in which the service could have heard it."""

import math
from collections.abc import Iterable

from meshsteer.control.state import NetworkState, Track

Span = tuple[float, float]
"""From one wall time to another."""

# Any client may be waiting for a slow plan before it reports again. But if no such wait counted at all, a network that
# is always busy would never lose a node. So one wait counts for at most this share of a timer.
SHARE_OF_A_WAIT = 0.1


def excuse(state: NetworkState, before: NetworkState, deaf: Iterable[Span], wait: Span) -> None:
    """Move the start of each node's timers later, by the time since `before` in which it could not be heard.

    `deaf` is when the service could take no report. `wait` runs from the receipt of the changes that led from `before`
    to `state`, until now.
    """
    silence, (received_s, now_s) = state.settings.silence, wait
    state.silent_since_s, state.silence_counted_s = {}, 0.0
    if state.settings.clock != "wall" or not silence.enabled:
        return
    deaf, counted_s = sorted(deaf), before.silence_counted_s
    busy_since_s = max(counted_s, received_s)
    deaf_s = _covered_s(deaf, counted_s, now_s)
    busy_s = now_s - busy_since_s - _covered_s(deaf, busy_since_s, now_s)
    limits_s = silence.stale_after_s, silence.lost_after_s
    usual_s = [deaf_s + max(0.0, busy_s - SHARE_OF_A_WAIT * limit_s) for limit_s in limits_s]
    # A feed that goes round the nodes, and waits for each answer, has yet to reach those heard after the one in hand.
    # They are excused the whole wait. A silent node falls to the front of that line within one round.
    in_line_s = [_covered_s(deaf, counted_s, min(received_s, now_s)) + max(0.0, now_s - received_s)] * 2
    front_s = _longest_unheard_s(state, before)
    for node, track in state.tracks.items():
        starts_s = [now_s, now_s]  # One that was just heard is waiting for its own answer.
        if earlier := before.tracks.get(node):
            excused_s = in_line_s if track.heard_s >= front_s else usual_s
            for timer, start_s in enumerate(timer_starts_s(before, earlier)):
                if _signs_of_life_s(track)[timer] == _signs_of_life_s(earlier)[timer]:
                    starts_s[timer] = min(now_s, start_s + excused_s[timer])
        if track.status != "lost":
            state.silent_since_s[node] = starts_s[0], starts_s[1]
    state.silence_counted_s = now_s


def timer_starts_s(state: NetworkState, track: Track) -> tuple[float, float]:
    """When the silence began that makes the node stale, and that which makes it lost."""
    signs_s, excused_s = _signs_of_life_s(track), state.silent_since_s.get(track.node.id, (0.0, 0.0))
    return max(signs_s[0], excused_s[0]), max(signs_s[1], excused_s[1])


def _signs_of_life_s(track: Track) -> tuple[float, float]:
    """A node whose radio still holds a link has lost only its telemetry."""
    return track.heard_s, max(track.heard_s, track.linked_s)


def _longest_unheard_s(state: NetworkState, before: NetworkState) -> float:
    """Of the nodes and links heard since `before`, the earliest time at which one had last been heard."""
    now, then = (
        {name: each.heard_s for group in (one.tracks, one.links) for name, each in group.items()}
        for one in (state, before)
    )
    return min((then.get(name, -math.inf) for name in now if now[name] != then.get(name)), default=math.inf)


def _covered_s(spans: list[Span], from_s: float, to_s: float) -> float:
    """How much of the time between the two lies in the spans, which are sorted and may overlap."""
    covered_s = 0.0
    for start_s, end_s in spans:
        start_s, end_s = max(start_s, from_s), min(end_s, to_s)
        if start_s < end_s:
            covered_s, from_s = covered_s + end_s - start_s, end_s
    return covered_s

"""A network's time, and how far each node's own clock is from it. The time is the wall's, or that of the reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median_high, median_low

from meshsteer.control.state import NetworkState, Track

TOLERANCE_S = 5.0  # how far ahead a stated time may always be
LONGEST_STEP_S = 600.0  # from one fix to the next, where no usual interval is known
_LAGS_KEPT = 9
_IN_STEP_S = 0.5  # clocks within this of each other count as one
_LONGEST_DELAY_S = 2.0  # a lag that all nodes share is their reports' journey, up to this
_VOTE_S, _VOTE_INTERVALS = 10.0, 3  # a node has a say in the report clock for this long after it was heard
_LEAP_INTERVALS = 5


@dataclass(frozen=True)
class Receipt:
    """When a request arrived."""

    wall_s: float
    now_s: float
    """On the network's clock."""
    latest_s: float
    """A stated time after this is from the future, unless its node's clock is known to be fast."""
    delay_s: float
    """How long reports usually take to arrive."""

    def lags_s(self, earlier_s: Sequence[float], stated_s: float) -> tuple[float, ...]:
        """A track's, after one more fix."""
        return *earlier_s[1 - _LAGS_KEPT :], round(self.now_s - stated_s, 3)

    def offset_s(self, lags_s: Sequence[float]) -> float:
        """What to add to a node's stated times. A steady lag is the error of its clock, not the age of its fixes."""
        offset_s = median_low(lags_s) - self.delay_s if lags_s else 0.0
        return offset_s if abs(offset_s) > _IN_STEP_S else 0.0

    def is_future(self, track: Track | None, stated_s: float) -> bool:
        if track is None:
            return stated_s > self.latest_s
        offset_s = min(0.0, self.offset_s(track.lags_s))
        return stated_s + offset_s > self.latest_s and not (offset_s and _own_step_s(track, stated_s))


def receive(state: NetworkState, fixes_s: Mapping[str, float], links_s: Sequence[float], wall_s: float) -> Receipt:
    """Take the times that a request states, of fixes by node and of links. They may move the report clock."""
    if state.settings.clock == "reports":
        latest_s = _follow_reports(state, fixes_s, links_s)
        return Receipt(wall_s, state.now_s(wall_s), latest_s, 0.0)
    lags_s = {node: wall_s - stated_s for node, stated_s in fixes_s.items()}
    lags_s |= {node: median_low(track.lags_s) for node, track in state.tracks.items() if track.lags_s}
    # A node that states no time lags by nothing, or one slow clock among such nodes would pass for a delay.
    delay_s = median_low([*lags_s.values(), *[0.0] * len(state.tracks.keys() - lags_s.keys())] or [0.0])
    return Receipt(wall_s, wall_s, wall_s + TOLERANCE_S, delay_s if 0 < delay_s <= _LONGEST_DELAY_S else 0.0)


def usual_interval_s(state: NetworkState) -> float | None:
    """Between the stated times of a live node."""
    intervals_s = [track.interval_s for track in state.tracks.values() if track.interval_s and track.status == "live"]
    return median_low(intervals_s) if intervals_s else None


def shift_times(state: NetworkState, by_s: float) -> None:
    """The clock is reset by this much, and no time has passed: every wait and every silence is as long as it was."""
    for node, track in state.tracks.items():
        shifted = {name: getattr(track, name) + by_s for name in ("fix_s", "heard_s", "linked_s")}
        state.tracks[node] = track.model_copy(update=shifted | {"lags_s": tuple(lag + by_s for lag in track.lags_s)})
    for name, link in state.links.items():
        shifted = {field: getattr(link, field) + by_s for field in ("time_s", "heard_s", "retry_s")}
        state.links[name] = link.model_copy(update=shifted)
    state.doubts, state.review_s = {}, None


def _follow_reports(state: NetworkState, fixes_s: Mapping[str, float], links_s: Sequence[float]) -> float:
    """Move the report clock as far as most nodes agree, and return the latest time that is not from the future."""
    if state.report_clock_s is None:
        if not (fixes_s or links_s):
            return 0.0
        state.report_clock_s = median_low(fixes_s.values() or links_s)
        shift_times(state, state.report_clock_s)
    clock_s, usual_s = state.report_clock_s, usual_interval_s(state)
    leap_s = LONGEST_STEP_S if usual_s is None else max(TOLERANCE_S, _LEAP_INTERVALS * usual_s)
    since_s = clock_s - max(_VOTE_S, _VOTE_INTERVALS * (usual_s or 0.0))
    voters = {node: track for node, track in state.tracks.items() if track.lags_s and track.heard_s >= since_s}
    votes_s = _votes_s(state, voters, fixes_s, since_s)
    if not fixes_s:
        # Where nodes seldom report, as fixed sites do, only their links keep the time.
        silence = state.settings.silence
        if links_s and usual_s is None and not (silence.enabled and max(links_s) - clock_s >= silence.stale_after_s):
            state.report_clock_s = max([clock_s, *(time_s for time_s in links_s if time_s <= clock_s + leap_s)])
        return state.report_clock_s + leap_s

    agreed_s = median_low(votes_s)
    if agreed_s > clock_s + leap_s and 2 * sum(abs(vote - agreed_s) <= leap_s for vote in votes_s) <= len(votes_s):
        agreed_s = clock_s  # wrong dates that do not even agree with each other
    lag_s = median_low([min(track.lags_s[-3:]) for track in voters.values()] or [0.0])
    if lag_s > max(2 * _IN_STEP_S, usual_s or TOLERANCE_S) and agreed_s < clock_s - lag_s / 2:
        clock_s -= lag_s  # it was started by a fast clock, which the others now outvote
        shift_times(state, -lag_s)
    # Nodes report in turn, so the first of a round is ahead of the majority by up to an interval.
    stated_s = median_low(fixes_s.values())
    stated_s = max(time_s for time_s in fixes_s.values() if time_s <= stated_s + _IN_STEP_S)
    in_turn_s = stated_s if stated_s <= agreed_s + 1.1 * (usual_s or _IN_STEP_S) else agreed_s
    state.report_clock_s = max(clock_s, agreed_s, in_turn_s)
    if state.report_clock_s == clock_s:
        state.report_clock_s += _lone_step_s(state, fixes_s)
    # Where half say one thing and half another, neither half is doubted.
    return max(state.report_clock_s, median_high(votes_s) if len(voters) < len(fixes_s) else 0.0) + leap_s


def _votes_s(
    state: NetworkState, voters: Mapping[str, Track], fixes_s: Mapping[str, float], since_s: float
) -> list[float]:
    """The latest time that each node has stated, doubted or not. A node has one vote, however often it asks."""
    votes_s = {node: track.stated_s for node, track in voters.items() if track.stated_s is not None}
    doubted_s = {node: doubt.stated_s for node, doubt in state.doubts.items() if doubt.heard_s >= since_s}
    for node, stated_s in (*doubted_s.items(), *fixes_s.items()):
        if stated_s is not None:
            votes_s[node] = max(stated_s, votes_s.get(node, stated_s))
    return list(votes_s.values())


def _lone_step_s(state: NetworkState, fixes_s: Mapping[str, float]) -> float:
    """While most nodes are silent, time passes at the pace of those that go on, whatever date they give."""
    tracks = ((state.tracks[node], stated_s) for node, stated_s in fixes_s.items() if node in state.tracks)
    return max(
        [0.0, *(_own_step_s(track, time_s) for track, time_s in tracks if track.heard_s == state.report_clock_s)]
    )


def _own_step_s(track: Track, stated_s: float) -> float:
    """The time that has surely passed since the node's last fix: none if this one breaks its rhythm."""
    step_s = 0.0 if track.stated_s is None else stated_s - track.stated_s
    is_usual = step_s <= max(TOLERANCE_S, _LEAP_INTERVALS * (track.interval_s or 0.0))
    return min(step_s, track.interval_s or step_s) if is_usual else 0.0

"""A network's time: the wall's, or that of its reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

from meshsteer.control.state import NetworkState

WALL_TOLERANCE_S = 5.0
# On the report clock, one node's wrong date would otherwise expire all the others.
LEAP_S = 86_400.0
AGREEING_LEAPS = 2


@dataclass(frozen=True)
class Receipt:
    """When a request arrived."""

    wall_s: float
    now_s: float
    """On the network's clock."""
    latest_s: float
    """A stated time after this is from the future."""


def receive(state: NetworkState, stated_s: Sequence[float], wall_s: float) -> Receipt:
    """Advance the report clock to a request's stated times."""
    if state.settings.clock == "wall":
        return Receipt(wall_s, wall_s, wall_s + WALL_TOLERANCE_S)
    if stated_s:
        if state.report_clock_s is None:
            state.report_clock_s = median_low(stated_s)
            restart_timers(state, state.report_clock_s)
        plausible_s = [time_s for time_s in stated_s if time_s <= state.report_clock_s + LEAP_S]
        state.leaps = 0 if plausible_s else state.leaps + len(stated_s)
        if state.leaps >= AGREEING_LEAPS:
            state.leaps, limit_s = 0, median_low(stated_s) + LEAP_S
            plausible_s = [time_s for time_s in stated_s if time_s <= limit_s]
        state.report_clock_s = max([state.report_clock_s, *plausible_s])
    now_s = state.now_s(wall_s)
    return Receipt(wall_s, now_s, now_s)


def restart_timers(state: NetworkState, now_s: float) -> None:
    """Forget the times of another clock."""
    anew = {"fix_s": 0.0, "stated_s": None, "interval_s": None, "heard_s": now_s, "linked_s": 0.0, "doubt": None}
    state.tracks = {node: track.model_copy(update=anew) for node, track in state.tracks.items()}
    state.links, state.departed_s = {}, {}

"""What radios report of links: which have failed, and when to try them again."""

from collections.abc import Collection, Sequence

from meshsteer.control.answers import LinkState
from meshsteer.control.clock import TOLERANCE_S, Receipt
from meshsteer.control.config import Retry
from meshsteer.control.reports import LinkReport, Reason, Rejection, as_time
from meshsteer.control.state import Draft, LinkHealth, NetworkState, link_name
from meshsteer.errors import TooLargeError
from meshsteer.planning.plan import Plan
from meshsteer.radio.nodes import MOST_ANTENNAS
from meshsteer.steering.paths import Key


def link_keys(plan: Plan | None) -> set[Key]:
    return {link.key for link in plan.links} if plan else set()


def take_link_reports(draft: Draft, reports: Sequence[LinkReport], receipt: Receipt) -> list[Rejection]:
    """Apply each report that is believed, and name the others."""
    if not reports:
        return []
    state, planned, rejected = draft.state, link_keys(draft.plan), []
    for report in reports:
        known = state.links.get(link_name(report.key))
        stated_s = _stated_s(state, report, receipt)
        if reason := _disbelieved(state, report, stated_s, known, receipt):
            rejected.append(Rejection(id=report.a, peer=report.b, reason=reason))
            continue
        state.links[link_name(report.key)] = _health(
            report, stated_s, known, report.key in planned, state.settings.retry, receipt
        )
        draft.reported_wall_s = receipt.wall_s
        for node in report.key if report.up else ():
            state.tracks[node] = state.tracks[node].model_copy(update={"linked_s": receipt.now_s})
    if len(state.links) > MOST_ANTENNAS * draft.max_nodes:
        raise TooLargeError(f"links: a network keeps reports of at most {MOST_ANTENNAS * draft.max_nodes}")
    return rejected


def _stated_s(state: NetworkState, report: LinkReport, receipt: Receipt) -> float | None:
    """On the network's clock. The stamp may be either end's, so the likeliest correction is made."""
    if report.time is None:
        return None
    offsets_s = [0.0, *(receipt.offset_s(state.tracks[node].lags_s) for node in report.key if node in state.tracks)]
    return min((report.time.timestamp() + offset_s for offset_s in offsets_s), key=lambda s: abs(s - receipt.now_s))


def _disbelieved(
    state: NetworkState, report: LinkReport, stated_s: float | None, known: LinkHealth | None, receipt: Receipt
) -> Reason | None:
    if report.a not in state.tracks or report.b not in state.tracks:
        return "unknown_node"
    if stated_s is None:
        return None
    if known and stated_s < known.time_s:
        return "late"
    # When the two ends disagree about one instant, down wins.
    if known and stated_s == known.time_s and (report.up or not known.up):
        return "repeat"
    return "future" if stated_s > receipt.latest_s else None


def _health(
    report: LinkReport, stated_s: float | None, known: LinkHealth | None, planned: bool, retry: Retry, receipt: Receipt
) -> LinkHealth:
    failures, retry_s, waiting = (known.failures, known.retry_s, known.waiting) if known else (0, 0.0, False)
    if report.up:
        waiting = False
    elif planned and not waiting:  # A link that a plan released goes down too, and has not failed.
        retry_s = receipt.now_s + min(retry.first_after_s * 2 ** min(failures, 32), retry.longest_s)
        failures, waiting = failures + 1, True
    return LinkHealth(
        a=report.key[0],
        b=report.key[1],
        up=report.up,
        time_s=receipt.now_s if stated_s is None else min(stated_s, receipt.now_s + TOLERANCE_S),
        heard_s=receipt.now_s,
        failures=failures,
        retry_s=retry_s,
        waiting=waiting,
    )


def follow_plan(state: NetworkState, planned: Collection[Key], running: Collection[Key]) -> None:
    """A link that is planned again is no longer known to be down, nor up unless it was already running."""
    for name, link in state.links.items():
        if link.key in planned and not (link.up and link.key in running):
            state.links[name] = link.model_copy(update={"up": None})


def link_states(state: NetworkState, planned: Collection[Key]) -> list[LinkState]:
    return [
        LinkState(
            a=link.a,
            b=link.b,
            planned=link.key in planned,
            up=link.up,
            failures=link.failures,
            retry_at=as_time(link.retry_s) if link.waiting else None,
        )
        for _, link in sorted(state.links.items())
    ]

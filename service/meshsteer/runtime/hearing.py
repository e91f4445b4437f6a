"""When this process could take no report. The event loop writes here, and workers read."""

import time
from collections.abc import Collection

from meshsteer.control.silence import Span

# Polls further apart than this mean that the process, its event loop or its database stood still.
LONGEST_GAP_S = 0.35
# A little of each such gap counts, so that even a service that stalls all the time loses a silent node in the end.
COUNTED_S = 0.1
# A client that was refused takes up to this long to try again.
RETRY_S = 2.0
MOST_SPANS = 256


class Hearing:
    def __init__(self) -> None:
        self._polled_s = 0.0  # So all the time before the first poll is a gap.
        self._gaps: list[Span] = []
        self._by_network: dict[str, list[Span]] = {}

    def deaf(self, network: str) -> list[Span]:
        """In no order, and they may overlap."""
        return self._open_gap(time.time()) + self._gaps + self._by_network.get(network, [])

    def polled(self, networks: Collection[str]) -> None:
        """The database has answered, and holds these networks."""
        now_s = time.time()
        if now_s < self._polled_s:  # The clock was set back, and what lies ahead of it is no longer a gap.
            self._gaps = [(start_s, min(end_s, now_s)) for start_s, end_s in self._gaps if start_s < now_s]
            self._by_network = {}
        for gap in self._open_gap(now_s):
            self._gaps = _with(self._gaps, gap)
        self._polled_s = now_s
        self._by_network = {network: self._by_network.get(network, []) for network in networks}

    def refused(self, network: str, received_s: float) -> None:
        """A report was refused through no fault of its own."""
        if network in self._by_network:
            self._by_network[network] = _with(self._by_network[network], (received_s, time.time() + RETRY_S))

    def stored(self, network: str, counted_s: float, took_reports: bool) -> None:
        """The stored state allows for all up to `counted_s`, but not for the time that it took to write."""
        now_s = time.time()
        refusals = [] if took_reports else [span for span in self._by_network.get(network, []) if span[1] > now_s]
        self._by_network[network] = _with(refusals, (counted_s, now_s))

    def is_refusing(self, network: str) -> bool:
        return any(end_s > time.time() for _, end_s in self._by_network.get(network, []))

    def _open_gap(self, now_s: float) -> list[Span]:
        return [(self._polled_s + COUNTED_S, now_s)] if now_s - self._polled_s > LONGEST_GAP_S else []


def _with(spans: list[Span], span: Span) -> list[Span]:
    """A new list, since a worker may be reading the old one."""
    if spans and span[0] <= spans[-1][1]:
        return [*spans[:-1], (min(span[0], spans[-1][0]), max(span[1], spans[-1][1]))]
    if len(spans) < MOST_SPANS:
        return [*spans, span]
    # The oldest two become one, as long as both together.
    oldest, (start_s, end_s), *rest = spans
    return [(start_s - (oldest[1] - oldest[0]), end_s), *rest, span]

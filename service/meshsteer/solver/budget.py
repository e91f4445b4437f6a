"""How much search to do: a count of moves, which is repeatable, or the time up to a deadline."""

import time
from collections.abc import Iterator

_FIRST_SLICE_MOVES = 200
_SLICES = 3


class Budget:
    """Spent in shares that add up to 1. With a deadline, `moves` is only a forecast."""

    def __init__(self, moves: float, deadline_s: float | None = None) -> None:
        self.moves = moves
        self._deadline_s = deadline_s  # on time.perf_counter's clock
        self._share_left = 1.0
        self._moves_a_second = 0.0

    @property
    def is_overdue(self) -> bool:
        return self._deadline_s is not None and time.perf_counter() > self._deadline_s

    def spend(self, share: float) -> Iterator[tuple[int, float, float]]:
        """Yield the moves to make, with how far through the share they start and end. Always at least once."""
        part_of_rest = min(1.0, share / max(self._share_left, 1e-9))
        self._share_left -= share
        if self._deadline_s is None:
            yield int(self.moves * share), 0.0, 1.0
            return
        start_s = now_s = time.perf_counter()
        span_s = max((self._deadline_s - start_s) * part_of_rest, 1e-9)
        progress = 0.0
        while progress < 0.97:
            until = min(1.0, progress + 1.1 / _SLICES) if self._moves_a_second else progress
            moves = int(self._moves_a_second * (until - progress) * span_s) or _FIRST_SLICE_MOVES
            yield 0 if self.is_overdue else moves, progress, until
            began_s, now_s = now_s, time.perf_counter()
            self._moves_a_second = moves / (now_s - began_s)
            progress = (now_s - start_s) / span_s

"""Time by stage, and the checkpoints at which a plan can be ended."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator

_SLICE_S = 0.01
_MOST_GROWTH = 8


class Stopwatch:
    def __init__(self, checkpoint: Callable[[], None]) -> None:
        self._checkpoint = checkpoint
        self.is_cancelled = False
        self.began_s = self._last_s = time.perf_counter()
        self.stage_seconds: dict[str, float] = defaultdict(float)

    def checkpoint(self) -> None:
        """Raises what the caller's checkpoint does, and `is_cancelled` then tells that error from a fault."""
        self.is_cancelled = True
        self._checkpoint()
        self.is_cancelled = False

    def lap(self, stage: str) -> None:
        """Count the time since the last lap toward this stage."""
        self.checkpoint()
        now_s = time.perf_counter()
        self.stage_seconds[stage] += now_s - self._last_s
        self._last_s = now_s


def slices(steps: int, checkpoint: Callable[[], None], first_length: int = 128) -> Iterator[tuple[int, int]]:
    """Cut a compiled loop into ranges of about 10 ms, with a checkpoint before each.

    They go by the clock, so the loop's result must not depend on where they fall.
    """
    start, length = 0, first_length
    while start < steps:
        checkpoint()
        began_s, stop = time.perf_counter(), min(steps, start + length)
        yield start, stop
        growth = _SLICE_S / max(time.perf_counter() - began_s, 1e-9)
        start, length = stop, max(1, int(length * min(growth, _MOST_GROWTH)))

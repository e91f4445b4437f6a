"""Time by stage."""

import time
from collections import defaultdict
from collections.abc import Callable


class Stopwatch:
    def __init__(self, checkpoint: Callable[[], None]) -> None:
        self.checkpoint = checkpoint
        self.began_s = self._last_s = time.perf_counter()
        self.stage_seconds: dict[str, float] = defaultdict(float)

    def lap(self, stage: str) -> None:
        """Count the time since the last lap toward this stage."""
        self.checkpoint()
        now_s = time.perf_counter()
        self.stage_seconds[stage] += now_s - self._last_s
        self._last_s = now_s

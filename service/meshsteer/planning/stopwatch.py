"""Time by stage."""

import time
from collections import defaultdict


class Stopwatch:
    def __init__(self) -> None:
        self.began_s = self._last_s = time.perf_counter()
        self.stage_seconds: dict[str, float] = defaultdict(float)

    def lap(self, stage: str) -> None:
        """Count the time since the last lap toward this stage."""
        now_s = time.perf_counter()
        self.stage_seconds[stage] += now_s - self._last_s
        self._last_s = now_s

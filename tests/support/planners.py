"""The real planner, with faults that a test can switch on."""

import threading
import time

from meshsteer.planning.planner import Planner
from meshsteer.runtime.engine import Engine


class FaultyPlanner(Planner):
    """Crashes on a node called `poison`, and holds a plan with one called `slow` until `release` is set.

    One called `endless` holds it too, but passes checkpoints meanwhile, as a search does.
    Each plan takes `pause_s` more.
    """

    def __init__(self):
        super().__init__(None)
        self.holding, self.release, self.problems = threading.Event(), threading.Event(), []
        self.pause_s = 0.0

    def load(self, *_):
        """For `running_service(load=...)`."""
        return Engine(self)

    def plan(self, problem):
        self.problems.append(problem)
        ids = {node.id for node in problem.nodes}
        if "poison" in ids:
            raise MemoryError
        if "slow" in ids:
            self.holding.set()
            assert self.release.wait(60)
        if "endless" in ids:
            self.holding.set()
            while not self.release.wait(0.01):
                problem.checkpoint()
        time.sleep(self.pause_s)
        return super().plan(problem)

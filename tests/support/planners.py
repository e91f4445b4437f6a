"""The real planner, with faults that a test can switch on."""

import threading

from meshsteer.planning.planner import Planner
from meshsteer.runtime.engine import Engine


class FaultyPlanner(Planner):
    """Crashes on a node called `poison`, and holds a plan with one called `slow` until `release` is set."""

    def __init__(self):
        super().__init__(None)
        self.holding, self.release, self.problems = threading.Event(), threading.Event(), []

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
        return super().plan(problem)

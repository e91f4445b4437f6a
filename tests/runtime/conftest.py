import pytest

from tests.support.planners import FaultyPlanner


@pytest.fixture
def planner():
    """For `running_service(load=planner.load)`."""
    faulty = FaultyPlanner()
    yield faulty
    faulty.release.set()

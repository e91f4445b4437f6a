import time

import pytest

from benchmarks import fleet
from tests.support.transports import Rest


@pytest.mark.parametrize("connect", [fleet.over_rest, fleet.over_grpc])
def test_every_report_is_planned_and_timed_from_when_it_was_due(service, network, connect):
    with connect(service) as prepare, Rest(service) as rest:
        sends = [prepare(request) for request in fleet.flight(network, nodes=4, seconds=3, seed=0)]
        times_ms = fleet.fly(sends, first_due_s=time.monotonic() - 10)
        assert rest.get_plan(network=network)["revision"] == len(times_ms) == 3
    assert times_ms[0] >= 10_000

from datetime import UTC, datetime

import pytest

from meshsteer.planning.constraints import NodeSlot
from meshsteer.simulation.antennas import SimulatedAntennas
from meshsteer.steering import BeamCommand, Schedule, Stage
from tests.quick_plans import local

NOW = datetime(2026, 5, 17, tzinfo=UTC)
A = BeamCommand(node="a", antenna=1, action="establish", peer="b")
B = BeamCommand(node="b", antenna=3, action="establish", peer="a")


def stage(beams=(), **slots):
    changes = [NodeSlot(id=node, slot=slot) for node, slot in slots.items()]
    return Stage(index=0, takes_effect=NOW, expires=NOW, beams=list(beams), slots=changes)


def antennas_apart(distance_m):
    antennas = SimulatedAntennas(2000)
    antennas.move(local(a=(0, 0), b=(distance_m, 0)))
    return antennas


@pytest.mark.parametrize(
    ("distance_m", "commands", "is_up"),
    [
        (2000, stage([A, B], a=0, b=1), True),
        (2001, stage([A, B], a=0, b=1), False),
        (1000, stage([A], a=0, b=1), False),
        (1000, stage([A, B], a=1, b=1), False),
        (1000, stage([A.model_copy(update={"antenna": 0}), B], a=0, b=1), False),
    ],
)
def test_a_link_needs_range_both_beams_their_sectors_and_two_slots(distance_m, commands, is_up):
    antennas = antennas_apart(distance_m)
    antennas.obey(Schedule(stages=[commands]))
    assert antennas.links() == ({("a", "b")} if is_up else set())


def test_finding_a_peer_and_retuning_each_cost_a_stage():
    release = stage([A.model_copy(update={"action": "release"})])
    stages = [stage(a=0, b=1), stage([A, B]), stage(), stage(a=1, b=0), stage(), release]
    assert [len(up) for up in antennas_apart(1000).obey(Schedule(stages=stages))] == [0, 0, 1, 0, 1, 0]

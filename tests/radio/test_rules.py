import numpy as np
import pytest

from meshsteer.radio.nodes import Node
from meshsteer.radio.rules import BrokenRuleError, check_rules
from meshsteer.radio.scene import Scene
from meshsteer.radio.topology import Topology
from tests.planned import RADIO

SCENE = Scene([Node(id=name, x_m=1500 * i, y_m=0) for i, name in enumerate("abc")], RADIO)


def check(ends=((0, 1), (1, 2)), antennas=(1, 3), slots=(0, 1, 0)):
    check_rules(SCENE, Topology(np.array(ends), np.tile(antennas, (len(ends), 1)), np.array(slots)), SCENE.in_range)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"ends": [(0, 1), (0, 2)], "slots": (0, 1, 1)}, "'a'-'c' is out of range"),
        ({"ends": [(0, 1), (1, 2), (1, 0)]}, "listed twice"),
        ({"slots": (0, 1, 1)}, "'b'-'c' joins nodes of one slot"),
        ({"antennas": (0, 3)}, "outside its sector"),
        ({"antennas": (5, 3)}, "outside its sector"),
        ({"ends": [(0, 1)]}, "'b' and 'c' can be joined"),
    ],
)
def test_each_broken_rule_is_named(change, fault):
    check()
    with pytest.raises(BrokenRuleError, match=fault):
        check(**change)

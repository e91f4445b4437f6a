import numpy as np
import pytest

from meshsteer.planning.constraints import Constraints
from meshsteer.planning.restrictions import Restrictions
from meshsteer.planning.rules import BrokenRuleError, check_rules
from meshsteer.problem.solution import Solution
from meshsteer.radio.nodes import Node
from meshsteer.radio.scene import Scene
from meshsteer.radio.settings import Radio

ROW = [Node(id=name, x_m=1500 * i, y_m=0) for i, name in enumerate("abc")]
HUDDLE = [Node(id=name, x_m=0, y_m=0) for name in "abc"]  # any antenna serves any peer


def check(ends=((0, 1), (1, 2)), antennas=(1, 3), slots=(0, 1, 0), channels=(0, 1), nodes=ROW):
    scene = Scene(nodes, Radio(max_range_m=2000, channels=3))
    solution = Solution.untuned(np.array(ends), np.tile(antennas, (len(ends), 1)), np.array(slots))
    restrictions = Restrictions(scene, Constraints(disabled_channels=[2]))
    check_rules(restrictions, solution._replace(channels=np.resize(channels, len(ends))))


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"ends": [(0, 1), (0, 2)], "slots": (0, 1, 1)}, "'a'-'c' is out of range"),
        ({"ends": [(0, 1), (1, 2), (1, 0)]}, "listed twice"),
        ({"slots": (0, 1, 1)}, "'b'-'c' joins nodes of one slot"),
        ({"antennas": (0, 3)}, "outside its sector"),
        ({"antennas": (5, 3)}, "outside its sector"),
        ({"nodes": HUDDLE, "antennas": (1, 1)}, "shares an antenna with another channel"),
        ({"channels": (0, 2)}, "'b'-'c' is on a channel that it may not use"),
        ({"channels": (3, 0)}, "'a'-'b' is on a channel that it may not use"),
        ({"ends": [(0, 1)]}, "'b' and 'c' can be joined"),
    ],
)
def test_each_broken_rule_is_named(change, fault):
    check()
    with pytest.raises(BrokenRuleError, match=fault):
        check(**change)

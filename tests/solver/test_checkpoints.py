"""A plan can be ended at any point, and where it pauses to ask changes nothing."""

from itertools import count

import numpy as np
import pytest

from meshsteer.planning.options import Options
from meshsteer.planning.problem import Problem
from meshsteer.simulation.layouts import nodes_at
from meshsteer.solver import stopwatch
from tests.planned import FAST, FIXED_POWERS, RADIO, layout, planner
from tests.solver.tight_groups import tight_groups

PROBLEMS = {
    "ordinary": (RADIO, layout(0), Options()),
    "in patches": (RADIO, layout(0, 210), FAST),
    "rescued": (FIXED_POWERS, nodes_at(*tight_groups(np.random.default_rng(2), 6, 2)), FAST),
    "timed": (RADIO, layout(0), Options(time_budget_ms=60_000)),
}


class CallerLeftError(Exception):
    pass


def planned(name, leaving_at=None):
    """The plan, and how many checkpoints it passed."""
    calls = count()

    def checkpoint():
        if next(calls) == leaving_at:
            raise CallerLeftError

    return planner().plan(Problem(*PROBLEMS[name], checkpoint=checkpoint)).plan, next(calls)


@pytest.mark.parametrize("name", ["ordinary", "in patches", "rescued"])
def test_a_slower_machine_has_more_checkpoints_and_the_same_plan(name, monkeypatch):
    monkeypatch.setattr(stopwatch, "_SLICE_S", np.inf)
    made, few = planned(name)
    monkeypatch.setattr(stopwatch, "_SLICE_S", 0)
    same, many = planned(name)
    assert same == made
    assert many > few + 100


@pytest.mark.parametrize("name", PROBLEMS)
def test_what_any_checkpoint_raises_ends_the_plan(name, monkeypatch, caplog):
    monkeypatch.setattr(stopwatch, "_SLICE_S", np.inf)
    for leaving_at in range(planned(name)[1] if name in ("ordinary", "rescued") else 14):
        with pytest.raises(CallerLeftError):
            planned(name, leaving_at)
    assert "model failed" not in caplog.text

"""A plan's commands, which lead from what the antennas have been told."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from meshsteer.planning.plan import Plan
from meshsteer.planning.problem import Previous, Problem
from meshsteer.radio.nodes import Node
from meshsteer.steering import Schedule, Timing, build_schedule


def schedule_for(
    problem: Problem,
    plan: Plan,
    told: Plan | None,
    now: datetime,
    timing: Timing,
    estimates: Sequence[Node],
    fix_ages_s: Mapping[str, float],
) -> Schedule:
    """`told` is the plan in force. `estimates` are the nodes as their tracks put them, `fix_ages_s` before now."""
    return build_schedule(
        Previous(problem.nodes, plan) if problem.adopt else Previous(problem.nodes, told) if told else None,
        plan,
        estimates,
        radio=problem.radio,
        gateways=problem.constraints.gateways,
        now=now,
        failed=problem.failed,
        fix_ages_s=fix_ages_s,
        timing=timing,
    )


def settles_s(schedule: Schedule, timing: Timing) -> float:
    """The Unix time at which the schedule's changes of links and slots are done; 0 if it has none."""
    changing = (stage for stage in schedule.stages if stage.slots or any(b.action != "reaim" for b in stage.beams))
    return max((stage.takes_effect.timestamp() + timing.stage_s for stage in changing), default=0.0)

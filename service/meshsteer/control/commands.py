"""A plan's commands, which lead from what the antennas have been told."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from meshsteer.control.answers import NetworkPlan, ScheduledPlan
from meshsteer.planning.plan import Plan
from meshsteer.planning.problem import Problem
from meshsteer.radio.nodes import Node
from meshsteer.steering import Schedule, Timing, Told, build_schedule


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
        problem.adopt or _as_told(told),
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
    """The Unix time at which the schedule's changes of links, channels and slots are done; 0 if it has none."""
    changing = (stage for stage in schedule.stages if stage.changes())
    return max((stage.takes_effect.timestamp() + timing.stage_s for stage in changing), default=0.0)


def _as_told(plan: Plan | None) -> Told | None:
    if isinstance(plan, ScheduledPlan):
        return Told(plan, plan.schedule, plan.time if isinstance(plan, NetworkPlan) else None)
    return Told(plan) if plan else None

"""What the antennas have been told, and when they will have done it."""

from meshsteer.control.answers import NetworkPlan, ScheduledPlan
from meshsteer.planning.plan import Plan
from meshsteer.steering import Schedule, Timing, Told


def settles_s(schedule: Schedule, timing: Timing) -> float:
    """The Unix time at which the schedule's changes of links, channels and slots are done; 0 if it has none."""
    changing = (stage for stage in schedule.stages if stage.changes())
    return max((stage.takes_effect.timestamp() + timing.stage_s for stage in changing), default=0.0)


def as_told(plan: Plan | None) -> Told | None:
    if isinstance(plan, ScheduledPlan):
        return Told(plan, plan.schedule, plan.time if isinstance(plan, NetworkPlan) else None)
    return Told(plan) if plan else None

"""From a draft or a request to a plan with its commands. All of this blocks, and runs on a worker."""

import math
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from meshsteer.control.answers import NetworkPlan, ScheduledPlan
from meshsteer.control.changes import checked
from meshsteer.control.clock import usual_interval_s
from meshsteer.control.commands import as_told, settles_s
from meshsteer.control.links import follow_plan, link_keys, link_states
from meshsteer.control.motion import aim_points, steady_nodes
from meshsteer.control.reports import as_time
from meshsteer.control.requests import PlanRequest
from meshsteer.control.state import Draft, NetworkState
from meshsteer.metrics import Metrics
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.freezing import frozen_links
from meshsteer.planning.plan import Plan
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Outcome, Previous, Problem
from meshsteer.radio.heights import with_heights
from meshsteer.radio.nodes import Node
from meshsteer.radio.settings import Radio
from meshsteer.steering import Schedule, Timing, build_schedule

LONGEST_HORIZON_S = 60.0
# Reports without times may come faster than real time, so only after steps as small as this does a review wait.
_UNTIMED_HOLD_MOVEMENT = 0.03


def owes_plan(draft: Draft, before: NetworkState, wall_s: float) -> bool:
    """Whether the draft differs in anything that a plan shows or depends on."""
    state, plan = draft.state, draft.plan
    if plan is None or draft.moved or draft.force_full or draft.adopt:
        return True
    if state.review_s is not None and state.now_s(wall_s) >= state.review_s:
        return True
    return (
        (state.settings, state.constraints) != (before.settings, before.constraints)
        or [track.node for track in state.present()] != plan.positions
        or (state.with_status("stale"), state.with_status("lost")) != (plan.stale, plan.lost)
        or link_states(state, link_keys(plan)) != plan.link_states
    )


@dataclass(frozen=True)
class Drafter:
    planner: Planner
    metrics: Metrics
    wall_s: Callable[[], float]
    """Reads the wall clock. A plan takes time, so its commands are timed from a second reading."""
    checkpoint: Callable[[], None] = lambda: None
    """See `Problem.checkpoint`."""

    def plan_request(self, request: PlanRequest, max_nodes: int) -> ScheduledPlan:
        now_s = request.time.timestamp() if request.time else self.wall_s()
        before = request.previous
        constraints = checked(
            request.constraints, before.constraints if before else None, request.radio, request.nodes, now_s, max_nodes
        )
        problem = Problem(
            request.radio,
            request.nodes,
            request.options,
            constraints,
            previous=_previous(before.nodes, before.plan, request.nodes) if before else None,
            settings_changed=before is not None
            and _rules(request.radio, constraints) != _rules(before.radio or request.radio, before.constraints),
            horizon_s=request.horizon_s,
        )
        plan, schedule = self._plan(problem).plan, None
        if request.time:
            told = before.plan if before else None
            schedule = self._schedule(problem, plan, told, request.time, request.timing, request.nodes, {})
        return ScheduledPlan(**vars(plan), schedule=schedule)

    def plan_draft(self, draft: Draft, before: NetworkState) -> tuple[Plan, Schedule, datetime]:
        state, present = draft.state, draft.state.present()
        problem = _problem(draft, before, state.now_s(self.wall_s()))
        outcome = self._plan(problem)
        now_s = state.now_s(self.wall_s())
        ages_s = {track.node.id: now_s - track.fix_s for track in present}
        timing, plan = state.settings.timing, outcome.plan
        schedule = self._schedule(problem, plan, draft.plan, as_time(now_s), timing, aim_points(present), ages_s)
        state.due = outcome.held_back
        # The first deadline stands, or a network that always has some stage pending would never be reviewed.
        state.review_s = (state.review_s or settles_s(schedule, timing) or now_s) if state.due else None
        earlier = None if draft.adopt else state.frozen_links
        state.frozen_links = frozen_links(plan, earlier, state.tracks) if state.constraints.frozen else None
        return plan, schedule, as_time(now_s)

    def revise(self, network: str, draft: Draft, before: NetworkState) -> NetworkPlan:
        """The network's next revision."""
        plan, schedule, now = self.plan_draft(draft, before)
        state, planned = draft.state, link_keys(plan)
        follow_plan(state, planned, planned if draft.adopt else link_keys(draft.plan))
        return NetworkPlan(
            **vars(plan),
            schedule=schedule,
            network=network,
            revision=draft.plan.revision + 1 if draft.plan else 0,
            plan_id=secrets.token_hex(8),
            previous_plan_id=draft.plan.plan_id if draft.plan else None,
            time=now,
            positions=[track.node for track in state.present()],
            gateways=state.constraints.gateways,
            stale=state.with_status("stale"),
            lost=state.with_status("lost"),
            link_states=link_states(state, planned),
        )

    def _plan(self, problem: Problem) -> Outcome:
        outcome = self.planner.plan(replace(problem, checkpoint=self.checkpoint))
        self.metrics.observe_plan(outcome)
        return outcome

    def _schedule(
        self,
        problem: Problem,
        plan: Plan,
        told: Plan | None,
        now: datetime,
        timing: Timing,
        estimates: Sequence[Node],
        fix_ages_s: Mapping[str, float],
    ) -> Schedule:
        """`told` is the plan in force. `estimates` are the nodes as their tracks put them, `fix_ages_s` before now."""
        with self.metrics.stage_seconds.labels("commands").time():
            return build_schedule(
                problem.adopt or as_told(told),
                plan,
                with_heights(estimates),
                radio=problem.radio,
                gateways=problem.constraints.gateways,
                now=now,
                failed=problem.failed,
                fix_ages_s=fix_ages_s,
                timing=timing,
            )


def _problem(draft: Draft, before: NetworkState, now_s: float) -> Problem:
    state, plan, settings, present = draft.state, draft.plan, draft.state.settings, draft.state.present()
    nodes, failed, usual_s = (
        [track.node for track in present],
        state.failed() + draft.also_failed,
        usual_interval_s(state),
    )
    previous, hold_below_movement = None, 0.0
    if plan:
        previous = _previous(steady_nodes(before.present()) or plan.positions, plan, nodes)
        if state.constraints.frozen and not plan.nodes:
            previous = Previous([], plan)  # It says what chose the links that are to return.
        if now_s < min(settles_s(plan.schedule, before.settings.timing), state.review_s or math.inf):
            hold_below_movement = _UNTIMED_HOLD_MOVEMENT if usual_s is None else math.inf
    # The planner mends a newly failed link where it is. Only one that is due again needs a wider look.
    may_retry = not set(before.failed()) <= set(failed)
    return Problem(
        settings.radio,
        nodes,
        settings.options,
        state.constraints,
        failed,
        previous,
        settings_changed=_rules(settings.radio, state.constraints) != _rules(before.settings.radio, before.constraints),
        force_full=draft.force_full,
        adopt=draft.adopt,
        horizon_s=min(usual_s or 0.0, LONGEST_HORIZON_S) if settings.horizon_s is None else settings.horizon_s,
        estimates=steady_nodes(present),
        frozen_links=state.frozen_links,
        due=[node.id for node in nodes] if may_retry else state.due,
        hold_below_movement=hold_below_movement,
    )


def _rules(radio: Radio, constraints: Constraints) -> tuple[Radio, Constraints]:
    """What the choice of links depends on. Gateways alone only order the commands."""
    return radio, constraints if constraints.traffic == "gateways" else constraints.model_copy(update={"gateways": []})


def _previous(before: Sequence[Node], plan: Plan, nodes: Sequence[Node]) -> Previous | None:
    """None if there is nothing to go on from. A network that was emptied may have changed its kind of position."""
    return Previous(before, plan) if before and (not nodes or before[0].is_geodetic == nodes[0].is_geodetic) else None

"""What the antennas have been told, worked out from the plan in force or from an adopted network."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from meshsteer.planning.plan import Plan
from meshsteer.planning.problem import Running
from meshsteer.steering.paths import Key, key_of
from meshsteer.steering.pointing import Predictor
from meshsteer.steering.schedule import Schedule, Stage, Timing
from meshsteer.steering.timeline import LONG_AGO, NEVER, End, Flip, Span, Timeline, carries, link_ends


@dataclass(frozen=True)
class Told:
    """The plan in force. Without its schedule, it is taken as carried out."""

    plan: Plan
    schedule: Schedule | None = None
    time: datetime | None = None
    """When it was made."""

    def ahead_of(self, now: datetime, timing: Timing) -> timedelta:
        """How far the clock has gone back since the plan was made."""
        if self.time:
            return max(self.time - now, timedelta())
        first = self.schedule.stages[0].takes_effect if self.schedule and self.schedule.stages else now
        return max(first - now - timedelta(seconds=timing.lead_s), timedelta())


@dataclass
class Orders:
    """What is in effect, and what is under way or still to come."""

    timeline: Timeline
    cut_off: dict[float, list[str]] = field(default_factory=dict)
    """By the time of each stage that is not over."""
    roots: list[str] = field(default_factory=list)
    """Those that `cut_off` is measured from, if the next schedule should keep them."""


def recall_told(told: Told, now: datetime, stage_us: float) -> Orders:
    schedule = told.schedule or Schedule()
    stages = [((stage.takes_effect - now) / timedelta(microseconds=1), stage) for stage in schedule.stages]
    # A stage that only aims is over once it is due. Any other lasts a stage's time.
    unfinished = {at_us: stage for at_us, stage in stages if at_us > 0 or (at_us > -stage_us and stage.changes())}
    flips = [Flip(at_us, new.id, new.slot) for at_us, stage in unfinished.items() for new in stage.slots]
    slots = {node.id: node.slot for node in told.plan.nodes}
    slots.update((flip.node, 1 - flip.slot) for flip in reversed(flips))
    spans = [span for span in _spans(told.plan, stages, stage_us) if span.released_us > -stage_us]
    keeps_roots = any(stage.cut_off or stage.changes() for stage in unfinished.values())
    return Orders(
        Timeline(stage_us, spans, slots, flips),
        {at_us: stage.cut_off for at_us, stage in unfinished.items()},
        schedule.roots if keeps_roots else [],
    )


def _spans(plan: Plan, stages: list[tuple[float, Stage]], stage_us: float) -> list[Span]:
    """A link's spans are in order of time."""
    changed = {key_of(beam.node, beam.peer) for _, stage in stages for beam in stage.beams if beam.action != "reaim"}
    spans: list[Span] = []
    latest: dict[Key, Span] = {}
    for at_us, stage in stages if changed else ():
        for beam in stage.beams:
            if (key := key_of(beam.node, beam.peer)) not in changed:
                continue
            if key not in latest or latest[key].released_us < at_us:
                latest[key] = Span(key, {}, carries=False, aimed=False)
                spans.append(latest[key])
            span, handing_over = latest[key], beam.from_antenna if at_us > 0 else None
            end = End(beam.node, beam.antenna, beam.peer, beam.power_backoff_db, handing_over)
            if beam.action == "release":
                span.released_us = at_us
                span.ends.setdefault(beam.node, end)
            else:
                span.ends[beam.node], span.carries, span.aimed = end, True, True
            if beam.action == "establish":
                span.made_us = at_us if at_us > -stage_us else LONG_AGO
    for link in plan.links:
        if (known := latest.get(link.key)) and known.released_us == NEVER:
            known.carries = carries(link)
        else:
            spans.append(Span(link.key, link_ends(link), carries=carries(link)))
    return spans


def recall_adopted(running: Running, plan: Plan, predictor: Predictor, stage_us: float) -> Orders:
    """An antenna or a power that the adoption does not state is taken to be the plan's."""
    planned = {link.key: link for link in plan.links}
    spans = []
    for link in running.links:
        key = key_of(link.a, link.b)
        kept = planned.get(key)
        ends = link_ends(kept) if kept else {a: End(a, predictor.facing(a, b), b, 0.0) for a, b in (key, key[::-1])}
        for node, antenna in (link.a, link.a_antenna), (link.b, link.b_antenna):
            if antenna is not None:
                ends[node] = ends[node]._replace(antenna=antenna)
        spans.append(Span(key, ends, carries=kept is None or carries(kept)))
    return Orders(Timeline(stage_us, spans, {node.id: node.slot for node in running.nodes}))

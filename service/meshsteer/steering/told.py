"""What the antennas have been told, worked out from the plan in force or from an adopted network."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from meshsteer.planning.plan import Plan
from meshsteer.planning.problem import Running
from meshsteer.steering.paths import Key, key_of
from meshsteer.steering.pointing import Predictor
from meshsteer.steering.schedule import BeamCommand, Schedule, Stage, Timing
from meshsteer.steering.timeline import LONG_AGO, NEVER, End, Flip, Retune, Span, Timeline, carries, link_ends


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
    aims_us = next((at_us for at_us, stage in stages if any(beam.action == "reaim" for beam in stage.beams)), NEVER)
    changed = {
        key_of(beam.node, beam.peer)
        for at_us, stage in stages
        for beam in stage.beams
        if beam.action != "reaim" or at_us > aims_us
    }
    spans: list[Span] = []
    latest: dict[Key, Span] = {}
    for at_us, stage in stages if changed else ():
        for beam in stage.beams:
            if (key := key_of(beam.node, beam.peer)) not in changed:
                continue
            if key not in latest or latest[key].released_us < at_us:
                latest[key] = Span(key, {}, carries=False, aimed=False, channel=beam.channel)
                spans.append(latest[key])
            if beam.action == "release":
                latest[key].released_us = at_us
                latest[key].ends.setdefault(beam.node, End(beam.node, beam.antenna, beam.peer))
            else:
                _recall_end(latest[key], beam, at_us)
                _recall_link(latest[key], beam, at_us if at_us > -stage_us else LONG_AGO)
    for link in plan.links:
        if (known := latest.get(link.key)) and known.released_us == NEVER:
            known.carries = carries(link)
        else:
            spans.append(Span(link.key, link_ends(link), carries=carries(link), channel=link.channel))
    return spans


def _recall_end(span: Span, beam: BeamCommand, at_us: float) -> None:
    """A handover or a lowering of power that is not yet due stays pending."""
    end = End(beam.node, beam.antenna, beam.peer, beam.power_backoff_db, beam.from_antenna if at_us > 0 else None)
    if at_us > 0 and (earlier := span.ends.get(beam.node)):
        if earlier.from_antenna is not None:
            end = end._replace(from_antenna=earlier.from_antenna)
        if earlier.power_backoff_db is not None and earlier.power_backoff_db < (end.power_backoff_db or 0):
            span.held_backoffs_db[beam.node], span.lowered_us = earlier.power_backoff_db, at_us
    span.ends[beam.node] = end


def _recall_link(span: Span, beam: BeamCommand, at_us: float) -> None:
    """`at_us` is long ago for a stage that is over."""
    span.carries = span.aimed = True
    if beam.action == "retune" and beam.from_channel is not None:
        if at_us == LONG_AGO:
            span.channel = beam.channel
        elif not span.retunes:
            span.channel, span.retunes = beam.from_channel, [Retune(at_us, beam.channel)]
        elif span.retunes[-1].at_us < at_us:
            span.retunes.append(Retune(at_us, beam.channel))
    elif beam.action in ("establish", "retune"):
        span.made_us, span.made_by_retune = at_us, beam.action == "retune" and at_us > LONG_AGO


def recall_adopted(running: Running, plan: Plan, predictor: Predictor, stage_us: float) -> Orders:
    """An antenna or a power that the adoption does not state is taken to be the plan's."""
    planned = {link.key: link for link in plan.links}
    spans = []
    for link in running.links:
        key = key_of(link.a, link.b)
        kept = planned.get(key)
        ends = link_ends(kept) if kept else {a: End(a, predictor.facing(a, b), b, 0.0) for a, b in (key, key[::-1])}
        stated = (link.a, link.a_antenna, link.a_power_backoff_db), (link.b, link.b_antenna, link.b_power_backoff_db)
        for node, antenna, backoff_db in stated:
            if antenna is not None:
                ends[node] = ends[node]._replace(antenna=antenna)
            if backoff_db is not None:
                ends[node] = ends[node]._replace(power_backoff_db=backoff_db)
        spans.append(Span(key, ends, carries=kept is None or carries(kept), channel=link.channel))
    return Orders(Timeline(stage_us, spans, {node.id: node.slot for node in running.nodes}))

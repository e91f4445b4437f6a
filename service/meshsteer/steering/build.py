"""Writes the schedule that leads to a plan."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial

from meshsteer.planning.constraints import NodeSlot, Pair
from meshsteer.planning.plan import Plan
from meshsteer.planning.problem import Running
from meshsteer.radio.nodes import Node
from meshsteer.radio.settings import Radio
from meshsteer.steering.merge import Merger
from meshsteer.steering.paths import Key, hops_from, neighbours
from meshsteer.steering.pointing import Predictor
from meshsteer.steering.schedule import Action, BeamCommand, Schedule, Stage, Timing
from meshsteer.steering.timeline import LONG_AGO, NEVER, End, Span, Timeline, microseconds
from meshsteer.steering.told import Orders, Told, recall_adopted, recall_told

DEFAULT_TIMING = Timing()
# A clock that goes back by less is waited for. After a longer step, pending stages move back with it.
LONGEST_WAIT = timedelta(seconds=5)


def build_schedule(
    before: Told | Running | None,
    plan: Plan,
    nodes: Sequence[Node],
    *,
    radio: Radio,
    gateways: Collection[str],
    now: datetime,
    failed: Sequence[Pair] = (),
    fix_ages_s: Mapping[str, float] | None = None,
    timing: Timing = DEFAULT_TIMING,
) -> Schedule:
    """The commands that lead to `plan` from the plan in force, or from an adopted network.

    Beams are aimed from `nodes`, and `fix_ages_s` says how long before `now` each was where it is given.
    `failed` are links that radios report down.
    """
    predictor = Predictor(nodes, fix_ages_s or {})
    lead_us, stage_us = microseconds(timing.lead_s), max(microseconds(timing.stage_s), 1)
    start = now
    if isinstance(before, Told):
        step_back = before.ahead_of(now, timing)
        orders = recall_told(before, now + step_back, stage_us)
        start = now + step_back if step_back <= LONGEST_WAIT else now
    else:
        orders = recall_adopted(before, plan, predictor, stage_us) if before else Orders(Timeline(stage_us))
    line = orders.timeline
    working = line.working(0)
    holds = partial(predictor.holds, max_range_m=radio.max_range_m)
    ordering = Merger(orders, plan, lead_us).merge(gateways, {pair.key for pair in failed}, holds)

    # Aims join the next stage that nodes are waiting for. Were they always a lead away, a stream of revisions would
    # replace each before it was due.
    aims_us = min([lead_us, *(at_us for at_us in orders.cut_off if at_us > 0)])
    beams = _beams(line, aims_us, predictor, (start - now).total_seconds())
    times_us = sorted({aims_us, *line.changes_us(), *beams})
    cut_offs = _cut_offs(orders, working, times_us, aims_us, ordering.roots, {node.id for node in plan.nodes})

    def outward(node: str) -> tuple[int, str]:
        return ordering.hops.get(node, len(plan.nodes)), node

    def stage(index: int, at_us: float, cut_off: set[str]) -> Stage:
        slots = {flip.node: flip.slot for flip in line.flips if flip.at_us == at_us}
        valid_from_us = at_us if at_us > -stage_us else lead_us  # A stage that is dated in the past must yet arrive.
        return Stage(
            index=index,
            takes_effect=start + timedelta(microseconds=at_us),
            expires=start + timedelta(microseconds=valid_from_us, seconds=timing.valid_s),
            beams=sorted(beams[at_us], key=lambda beam: outward(beam.node)),
            slots=[NodeSlot(id=node, slot=slots[node]) for node in sorted(slots, key=outward)],
            cut_off=sorted(cut_off),
        )

    return Schedule(roots=ordering.roots, stages=list(map(stage, range(len(times_us)), times_us, cut_offs)))


def _beams(line: Timeline, aims_us: float, predictor: Predictor, wait_s: float) -> dict[float, list[BeamCommand]]:
    """By time. `wait_s` is how far the timeline's zero lies ahead of now."""
    aims = [(at_us, action, span, end) for span in line.spans for at_us, action, end in _aims(span, aims_us)]
    # A link that is about to be released is aimed before its antenna is given another channel.
    aims.sort(key=lambda aim: aim[1] in ("establish", "retune"))
    angles = predictor.predict([end for *_, end in aims], [wait_s + max(at_us, 0) / 1e6 for at_us, *_ in aims])
    beams = defaultdict(list)
    for (at_us, action, span, end), aim in zip(aims, angles, strict=True):
        command = BeamCommand(
            node=end.node,
            antenna=end.antenna,
            action=action,
            peer=end.peer,
            from_antenna=end.from_antenna if span.made_us < at_us == aims_us else None,
            channel=span.channel_at(at_us),
            from_channel=span.channel_at(at_us - 1) if action == "retune" and span.made_us < at_us else None,
            azimuth_deg=aim.azimuth_deg,
            elevation_deg=aim.elevation_deg,
            body_azimuth_deg=aim.body_azimuth_deg,
            body_elevation_deg=aim.body_elevation_deg,
            off_boresight_deg=aim.off_boresight_deg,
            power_backoff_db=span.backoff_db_at(end, at_us),
        )
        beams[at_us].append(command)
    for span in line.spans:
        for end in span.ends.values() if span.released_us < NEVER else ():
            command = BeamCommand(
                node=end.node, antenna=end.antenna, action="release", peer=end.peer, channel=span.last_channel
            )
            beams[span.released_us].append(command)
    return beams


def _aims(span: Span, aims_us: float) -> Iterator[tuple[float, Action, End]]:
    """Each command that points one of the link's antennas. An end gets at most one in a stage."""
    for end in span.ends.values() if span.aimed else ():
        actions: dict[float, Action] = {}
        if end.node in span.held_backoffs_db and aims_us < span.lowered_us < NEVER:
            actions[span.lowered_us] = "reaim"
        if span.made_us < aims_us <= span.released_us:
            actions[aims_us] = "reaim" if end.from_antenna is None else "handover"
        if span.made_us > LONG_AGO:
            actions[span.made_us] = "retune" if span.made_by_retune else "establish"
        for retune in span.retunes:
            actions[retune.at_us] = "retune"
        for at_us, action in actions.items():
            yield at_us, action, end


def _cut_offs(
    orders: Orders, working: list[Key], times_us: list[float], aims_us: float, roots: list[str], present: set[str]
) -> Iterator[set[str]]:
    """For each stage, the nodes that have had a path to a root and have none. `working` is the links up until now."""

    def reached(links: list[Key]) -> set[str]:
        return set(hops_from(roots, neighbours(links)))

    line, served = orders.timeline, set[str]()
    next_told_us = min((at_us for at_us in orders.cut_off if at_us > 0), default=0)
    for at_us in times_us:
        if at_us < aims_us:  # It has begun.
            yield present.intersection(orders.cut_off.get(at_us, ()))
            continue
        if apart := present - reached(line.working(at_us)):
            served |= reached(working) | reached(line.working(at_us - 1))
            served.update(*(named for when_us, named in orders.cut_off.items() if when_us <= max(at_us, next_told_us)))
        yield apart & served
        served |= present - apart

"""Turns two successive plans into a schedule."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta

from meshsteer.planning.constraints import NodeSlot, Pair
from meshsteer.planning.plan import Link, LinkEnd, Plan
from meshsteer.planning.problem import Previous
from meshsteer.radio.nodes import Node
from meshsteer.radio.settings import Radio
from meshsteer.steering.order import Change, Ordering
from meshsteer.steering.paths import Key
from meshsteer.steering.pointing import Beam, Pointing, Predictor
from meshsteer.steering.schedule import Action, BeamCommand, Schedule, Stage, Timing

DEFAULT_TIMING = Timing()


def build_schedule(
    previous: Previous | None,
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
    """The commands that turn `previous` into `plan`, which was made for `nodes`.

    `failed` are links that radios report down, and `fix_ages_s` says how long before `now` each position was true.
    For an adopted network, whose links are up already, pass the adopted plan as `previous` too.
    """
    old = {link.key: link for link in previous.plan.links} if previous else {}
    new = {link.key: link for link in plan.links}
    slots = {node.id: node.slot for node in plan.nodes}
    predictor = Predictor(nodes, fix_ages_s or {})
    released = [link for key, link in old.items() if key not in new]
    down = {pair.key for pair in failed}
    weak = {key for key, link in new.items() if not _carries(link)}
    doubtful = [link for link in released if _carries(link) and link.key not in down]
    change = Change(
        old_slots={node.id: node.slot for node in previous.plan.nodes} if previous else {},
        new_slots=slots,
        carried=[key for key, link in old.items() if _carries(link)],
        kept=[key for key in new if key in old and key not in weak and key not in down],
        outgoing=_still_held([link for link in doubtful if set(link.key) <= slots.keys()], predictor, radio),
        added=[key for key in new if key not in old],
        weak=weak,
        releases=any(node in slots for link in released for node in link.key),
    )
    ordering = Ordering(change, gateways, plan.islands)
    delays_s = [timing.lead_s + index * timing.stage_s for index in range(len(ordering.steps))]
    stage_of = {key: index for index, step in enumerate(ordering.steps) for key in step.make}

    ends = [(stage_of.get(key, 0), old.get(key), *pair) for key, link in new.items() for pair in _ends(link)]
    aims = predictor.predict([_beam(end, peer) for _, _, end, peer in ends], [delays_s[index] for index, *_ in ends])
    beams: list[list[BeamCommand]] = [[] for _ in ordering.steps]
    for (index, before, end, peer), aim in zip(ends, aims, strict=True):
        beams[index].append(_steer(end, peer.node, before, aim or end))
    beams[-1] += [_release(end, peer) for link in released for end, peer in _ends(link) if end.node in slots]

    def outward(node: str) -> tuple[int, str]:
        return ordering.hops.get(node, len(slots)), node

    stages = [
        Stage(
            index=index,
            takes_effect=now + timedelta(seconds=delays_s[index]),
            expires=now + timedelta(seconds=delays_s[index] + timing.valid_s),
            beams=sorted(beams[index], key=lambda beam: outward(beam.node)),
            slots=[NodeSlot(id=node, slot=slots[node]) for node in sorted(step.retune, key=outward)],
            cut_off=sorted(step.cut_off),
        )
        for index, step in enumerate(ordering.steps)
    ]
    return Schedule(roots=ordering.roots, stages=stages)


def _carries(link: Link) -> bool:
    return link.a.tx_rate_mbps > 0


def _ends(link: Link) -> Iterator[tuple[LinkEnd, LinkEnd]]:
    yield link.a, link.b
    yield link.b, link.a


def _beam(end: LinkEnd, peer: LinkEnd) -> Beam:
    return Beam(end.node, end.antenna, peer.node)


def _still_held(links: Sequence[Link], predictor: Predictor, radio: Radio) -> list[Key]:
    held = predictor.holds([_beam(*pair) for link in links for pair in _ends(link)], radio.max_range_m)
    return [link.key for link, at_a, at_b in zip(links, held[::2], held[1::2], strict=True) if at_a and at_b]


def _steer(end: LinkEnd, peer: str, before: Link | None, aim: Pointing | LinkEnd) -> BeamCommand:
    old_antenna = None if before is None else (before.a if before.a.node == end.node else before.b).antenna
    action: Action = "establish" if before is None else "reaim" if old_antenna == end.antenna else "handover"
    return BeamCommand(
        node=end.node,
        antenna=end.antenna,
        action=action,
        peer=peer,
        from_antenna=old_antenna if action == "handover" else None,
        azimuth_deg=aim.azimuth_deg,
        elevation_deg=aim.elevation_deg,
        body_azimuth_deg=aim.body_azimuth_deg,
        body_elevation_deg=aim.body_elevation_deg,
        off_boresight_deg=aim.off_boresight_deg,
        power_backoff_db=end.power_backoff_db,
    )


def _release(end: LinkEnd, peer: LinkEnd) -> BeamCommand:
    return BeamCommand(node=end.node, antenna=end.antenna, action="release", peer=peer.node)

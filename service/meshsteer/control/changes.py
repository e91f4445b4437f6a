"""What each request does to a draft. One that raises leaves a draft that is thrown away."""

from collections.abc import Hashable, Sequence
from typing import Any

from meshsteer.control.clock import receive, shift_times
from meshsteer.control.config import NetworkSettings
from meshsteer.control.fixes import filled_in, make_room, remove_node, take_fixes
from meshsteer.control.links import take_link_reports
from meshsteer.control.reports import LinkReport, NodeReport, Rejection
from meshsteer.control.requests import AdoptRequest, ConstraintEntries, EditConstraintsRequest, WhatIfRequest
from meshsteer.control.state import Draft, Track
from meshsteer.errors import InvalidError, TooLargeError
from meshsteer.planning.constraints import Constraints, NodeSlot, Pair
from meshsteer.planning.contradictions import check_constraints
from meshsteer.planning.problem import Running
from meshsteer.radio.nodes import DEFAULT_ANTENNAS, MOST_ANTENNAS, Node
from meshsteer.radio.settings import Radio


def configure(draft: Draft, settings: NetworkSettings, wall_s: float) -> None:
    state = draft.state
    checked(state.constraints, state.constraints, settings.radio, [], state.now_s(wall_s), draft.max_nodes)
    before, then_s, state.settings = state.settings, state.now_s(wall_s), settings
    anew: dict[str, Any] = {}
    if settings.clock != before.clock:
        state.report_clock_s, state.departed_s = None, {}
        shift_times(state, state.now_s(wall_s) - then_s)
        anew = {"stated_s": None, "interval_s": None, "lags_s": ()}
    if (settings.clock, settings.silence) != (before.clock, before.silence):
        # No node is blamed for a silence that was allowed when it began.
        anew["heard_s"] = state.now_s(wall_s)
        state.tracks = {node: track.model_copy(update=anew) for node, track in state.tracks.items()}


def report(draft: Draft, nodes: Sequence[NodeReport], links: Sequence[LinkReport], wall_s: float) -> list[Rejection]:
    fixes_s = {node.id: node.time.timestamp() for node in nodes if node.time}
    receipt = receive(draft.state, fixes_s, [link.time.timestamp() for link in links if link.time], wall_s)
    return take_fixes(draft, nodes, receipt) + take_link_reports(draft, links, receipt)


def constrain(draft: Draft, constraints: Constraints, wall_s: float) -> None:
    state = draft.state
    nodes = [track.node for track in state.tracks.values()]
    state.constraints = checked(
        constraints, state.constraints, state.settings.radio, nodes, state.now_s(wall_s), draft.max_nodes
    )


def checked(
    constraints: Constraints,
    standing: Constraints | None,
    radio: Radio,
    nodes: Sequence[Node],
    now_s: float,
    max_nodes: int,
) -> Constraints:
    """The constraints that are in force now, unless they are too many or contradict each other."""
    for name in ConstraintEntries.model_fields:
        if len(getattr(constraints, name)) > MOST_ANTENNAS * max_nodes:
            raise TooLargeError(f"{name}: at most {MOST_ANTENNAS * max_nodes} entries")
    constraints = constraints.in_force(now_s)
    try:
        check_constraints(constraints, nodes, standing, channels=radio.channels)
    except ValueError as contradiction:
        raise InvalidError(f"constraints: {contradiction}") from None
    return constraints


def edit_constraints(draft: Draft, edit: EditConstraintsRequest, wall_s: float) -> None:
    update = edit.model_dump(include={"traffic", "frozen"}, exclude_none=True)
    for name in ConstraintEntries.model_fields:
        entries = {_subject(entry): entry for entry in getattr(draft.state.constraints, name)}
        for entry in getattr(edit.remove, name):
            entries.pop(_subject(entry), None)
        update[name] = list((entries | {_subject(entry): entry for entry in getattr(edit.add, name)}).values())
    constrain(draft, draft.state.constraints.model_copy(update=update), wall_s)


def _subject(entry: Any) -> Hashable:
    """What a constraint is about."""
    return entry.key if isinstance(entry, Pair) else entry.id if isinstance(entry, NodeSlot) else entry


def force_full(draft: Draft) -> None:
    if draft.state.constraints.frozen:
        raise InvalidError("the network is frozen, so it cannot be planned afresh")
    draft.force_full = True


def adopt(draft: Draft, request: AdoptRequest, wall_s: float) -> list[Rejection]:
    rejected = report(draft, request.positions, [], wall_s)
    antennas = {track.node.id: len(track.node.antennas or DEFAULT_ANTENNAS) for track in draft.state.present()}
    slotted = {node.id for node in request.nodes}
    if unplaced := slotted - antennas.keys():
        raise InvalidError(f"nodes: {min(unplaced)!r} has no believed position")
    if unslotted := antennas.keys() - slotted:
        raise InvalidError(f"nodes: {min(unslotted)!r} needs a slot")
    channels = draft.state.settings.radio.channels
    for link in request.links:
        if link.channel >= channels:
            raise InvalidError(
                f"links: {link.a!r}-{link.b!r} is on channel {link.channel}, but radio.channels is {channels}"
            )
        for node, antenna in (link.a, link.a_antenna), (link.b, link.b_antenna):
            if (antenna or 0) >= antennas[node]:
                raise InvalidError(f"links: {node!r} has no antenna {antenna}")
    draft.adopt = Running(nodes=request.nodes, links=request.links)
    return rejected


def suppose(draft: Draft, request: WhatIfRequest, wall_s: float) -> None:
    state, now_s = draft.state, draft.state.now_s(wall_s)
    state.settings = state.settings.model_copy(
        update={"radio": request.radio or state.settings.radio, "options": request.options or state.settings.options}
    )
    for node in dict.fromkeys(request.without):
        remove_node(draft, node)
    make_room(draft, request.nodes)
    for moved in request.nodes:
        state.tracks[moved.id] = Track(node=filled_in(moved, state.tracks.get(moved.id)), fix_s=now_s, heard_s=now_s)
    constrain(draft, request.constraints or state.constraints, wall_s)
    draft.also_failed = request.failed
    if request.full:
        force_full(draft)

"""Fits a new plan's changes in among the commands that are still pending.

A stage that is due before a new command could arrive is closed: it goes ahead as it is. Later ones are open: their
commands keep their times, those that the plan no longer wants are called off, and new ones join them.
"""

from collections.abc import Callable, Collection, Sequence

from meshsteer.planning.plan import Link, Plan
from meshsteer.steering.channels import Retuning, clashing, retunings
from meshsteer.steering.order import Difference, Ordering
from meshsteer.steering.paths import Key, cheapest_paths, hops_from, key_of, neighbours, on_paths
from meshsteer.steering.timeline import LONG_AGO, NEVER, End, Flip, Retune, Span, carries, link_ends
from meshsteer.steering.told import Orders


class Merger:
    """Turns the timeline of `orders`, in place, into one that ends on the plan."""

    def __init__(self, orders: Orders, plan: Plan, lead_us: float) -> None:
        self._orders, self._line, self._plan = orders, orders.timeline, plan
        self._slots = {node.id: node.slot for node in plan.nodes}
        self._links = {link.key: link for link in plan.links}
        self._channels = {(end.node, end.antenna): link.channel for link in plan.links for end in (link.a, link.b)}
        self._lead_us = lead_us
        self._open_us = max(lead_us, 1)  # With no lead, a stage that is due now has been carried out.
        self._planned: dict[Key, Span] = {}
        self._added: dict[Key, Span] = {}
        """The planned links that an open stage makes."""
        self._outgoing: list[Span] = []
        self._called_off: list[Span] = []
        self._flips_us: dict[str, float] = {}
        """The open flips that have not been taken up again."""
        self._retunes_us: dict[Key, float] = {}
        """The times that open retunes had."""
        self._broken_us: dict[Key, float] = {}
        """When outgoing links lose an antenna to another channel."""

    def merge(
        self, gateways: Collection[str], down: Collection[Key], holds: Callable[[list[End]], list[bool]]
    ) -> Ordering:
        """`down` are links that have failed, and `holds` says whether antennas can still serve their peers."""
        line = self._line
        self._space_out()
        self._match_links(down)
        self._write_off(down, holds)
        self._break_clashes()
        self._added = {key: span for key, span in self._planned.items() if span.made_us >= self._open_us}
        line.spans = [span for span in self._outgoing if span.ends] + list(self._planned.values())
        self._flips_us = {flip.node: flip.at_us for flip in line.flips if flip.at_us >= self._open_us}
        line.flips = [each for each in line.flips if each.at_us < self._open_us and each.node in self._slots]
        ordering = Ordering(self._difference(), gateways, self._plan.islands, self._orders.roots)
        self._release(self._time_changes(ordering), ordering.roots)
        self._lower_powers()
        self._restate_called_off()
        return ordering

    def _space_out(self) -> None:
        """Open stages keep their times, unless `stage_s` has grown so that they would overlap."""
        line, moved_us, last_us = self._line, {}, LONG_AGO
        for at_us in line.changes_us():
            last_us = at_us if at_us < self._open_us else max(at_us, last_us + line.stage_us)
            if last_us != at_us:
                moved_us[at_us] = last_us
        for span in line.spans if moved_us else ():
            span.made_us = moved_us.get(span.made_us, span.made_us)
            span.released_us = moved_us.get(span.released_us, span.released_us)
            span.lowered_us = moved_us.get(span.lowered_us, span.lowered_us)
            span.retunes = [each._replace(at_us=moved_us.get(each.at_us, each.at_us)) for each in span.retunes]
        line.flips = [each._replace(at_us=moved_us.get(each.at_us, each.at_us)) for each in line.flips]

    def _match_links(self, down: Collection[Key]) -> None:
        """Give each of the plan's links a span. The other spans are on their way out."""
        links, planned, outgoing = self._links, self._planned, self._outgoing
        for span in self._line.spans:
            while span.retunes and span.retunes[-1].at_us >= self._open_us:
                self._retunes_us[span.key] = span.retunes.pop().at_us
            wanted = span.key in links and span.key not in planned and span.released_us >= self._open_us
            if wanted and span.aimed:
                if span.released_us < NEVER:
                    self._called_off.append(span)
                planned[span.key] = span
            elif span.made_us >= self._open_us:
                self._called_off.append(span)
            elif not wanted:  # A wanted link that nobody has been aiming is made afresh.
                span.lowered_us = NEVER
                outgoing.append(span)
        for key, link in links.items():
            if key not in planned:
                planned[key] = Span(key, {}, made_us=NEVER)
            span = planned[key]
            if span.made_us >= self._open_us and span.channel != link.channel:
                span.made_us, span.channel = NEVER, link.channel
            ends = _handed_over(span.ends, link)
            span.held_backoffs_db = _higher_powers(span, ends) if span.made_us <= 0 else {}
            span.ends, span.released_us = ends, NEVER
            span.carries = carries(link) and key not in down

    def _write_off(self, down: Collection[Key], holds: Callable[[list[End]], list[bool]]) -> None:
        """Stop aiming the outgoing links that carry nothing. They only await their release."""
        for span in self._outgoing:
            span.ends = {node: end for node, end in span.ends.items() if node in self._slots}
            span.carries = span.aimed = span.carries and len(span.ends) == 2 and span.key not in down
        doubtful = [span for span in self._outgoing if span.carries]
        held = holds([end for span in doubtful for end in span.ends.values()])
        for span, at_a, at_b in zip(doubtful, held[::2], held[1::2], strict=True):
            span.carries = span.aimed = at_a and at_b

    def _break_clashes(self) -> None:
        """A handover cannot wait, so it breaks the links on its antenna that are off the planned channel."""
        spans = [*self._outgoing, *self._planned.values()]
        if len({span.channel for span in spans}) < 2 and not any(span.retunes for span in spans):
            return
        for at_us in 0, *(at_us for at_us in self._line.changes_us() if 0 < at_us < self._open_us):
            for span in clashing(spans, self._channels, at_us):
                if self._planned.get(span.key) is span:
                    link = self._links[span.key]
                    anew = Span(span.key, link_ends(link), made_us=NEVER, carries=span.carries, channel=link.channel)
                    anew.made_by_retune = span.channel_at(0) != link.channel
                    self._planned[span.key] = anew
                span.carries = span.aimed = False

    def _difference(self) -> Difference:
        """What is left to do after the closed stages."""
        old_slots = self._line.slots_at(NEVER)
        lasting = [span for span in self._line.spans if span.made_us < self._open_us <= span.released_us]
        linked = {node for span in lasting for node in span.key} if self._flips_us else set()
        for node in self._flips_us.keys() - linked:
            if old_slots[node] == self._slots.get(node):  # A node without links may never have had a slot.
                del old_slots[node], self._flips_us[node]
        return Difference(
            old_slots=old_slots,
            new_slots=self._slots,
            kept=[span.key for span in lasting if span.carries and span.key in self._planned],
            outgoing=[span.key for span in lasting if span.carries and span.key not in self._planned],
            added=list(self._added),
            weak={key for key, span in self._added.items() if not span.carries},
            retunings=retunings(lasting, self._planned, self._channels),
        )

    def _time_changes(self, ordering: Ordering) -> float:
        """Time the new links, channels and slots. Returns the time of the stage after them."""
        line, stage_us = self._line, self._line.stage_us
        pending_us = sorted({*line.changes_us(), *self._flips_us.values(), *self._retunes_us.values()})

        def stage_from(earliest_us: float) -> float:
            """Join a pending stage, rather than overlap it."""
            return next((at_us for at_us in pending_us if 0 <= at_us - earliest_us < stage_us), earliest_us)

        def flip(nodes: Collection[str], at_us: float) -> None:
            line.flips += [Flip(self._flips_us.pop(node, at_us), node, self._slots[node]) for node in nodes]

        next_us = max([self._lead_us, *(at_us + stage_us for at_us in pending_us if at_us < self._open_us)])
        flip(ordering.unlinked, stage_from(next_us))
        for wave in ordering.waves:
            at_us = stage_from(next_us)
            for span in (self._added[key] for key in wave if self._added[key].made_us == NEVER):
                span.made_us = at_us
            next_us = at_us + stage_us
        next_us = max([next_us, *(self._added[key].made_us + stage_us for wave in ordering.waves for key in wave)])
        done_us = []
        for each in ordering.rounds:
            flip(each.flips, at_us := stage_from(next_us))
            done_us += [self._retune(retuning, at_us) + stage_us for retuning in each.retunings]
            next_us = at_us + stage_us
        line.flips.sort()
        return stage_from(max([next_us, *done_us, *(each.at_us + stage_us for each in line.flips)]))

    def _retune(self, retuning: Retuning, at_us: float) -> float:
        """At this time, unless part of it has one already. Returns the time that it gets."""
        kept = retuning.links - self._added.keys()
        times_us = [
            self._retunes_us.get(key, NEVER) if key in kept else self._added[key].made_us for key in retuning.links
        ]
        at_us = min(times_us) if min(times_us) < NEVER else at_us
        for key in retuning.links:
            if key in kept:
                self._planned[key].retunes.append(Retune(at_us, self._links[key].channel))
            else:
                self._added[key].made_us = at_us
        for key in retuning.broken:
            self._broken_us[key] = min(at_us, self._broken_us.get(key, NEVER))
        return at_us

    def _release(self, last_us: float, roots: Sequence[str]) -> None:
        """New releases come last. A pending one is put off only if a node needs its link until then."""
        line = self._line

        def latest_us(span: Span) -> float:
            return self._broken_us.get(span.key, last_us)

        for span in self._outgoing:
            if span.released_us == NEVER or (span.key in self._broken_us and span.released_us > latest_us(span)):
                span.released_us = latest_us(span)
        early = [
            span for span in self._outgoing if span.carries and self._open_us <= span.released_us < latest_us(span)
        ]
        if not early:
            return
        served = hops_from(roots, neighbours(line.working(last_us))).keys()
        for at_us in (at_us for at_us in line.changes_us() if at_us < last_us):
            if spare := {s.key: s for s in line.usable(early, at_us) if s.released_us <= at_us < latest_us(s)}:
                paths = cheapest_paths(roots, line.working(at_us), spare)
                for key in spare.keys() & {key_of(node, paths[node][1]) for node in on_paths(served, paths)}:
                    spare[key].released_us = latest_us(spare[key])

    def _lower_powers(self) -> None:
        """A power goes down once the interference that the plan does without has gone, or at the time that it had."""
        clear_us = max(self._line.clearings_us(), default=LONG_AGO)
        for span in self._planned.values():
            span.lowered_us = min(span.lowered_us, clear_us)

    def _restate_called_off(self) -> None:
        """Undo what is called off, for a node that ran ahead of the clock, in a stage dated so that it is over.

        It changes nothing for any other node. Where another command follows for a link or a slot, that one serves.
        """
        line, over_us = self._line, -self._line.stage_us
        commanded = {
            span.key for span in line.spans if span.made_us > LONG_AGO or span.released_us < NEVER or span.retunes
        }
        for span in (span for span in self._called_off if span.key not in commanded):
            if span.key in self._planned:
                self._planned[span.key].made_us = over_us
            elif ends := {node: end for node, end in span.ends.items() if node in self._slots}:
                line.spans.append(
                    Span(span.key, ends, released_us=over_us, carries=False, aimed=False, channel=span.channel)
                )
        restated = (self._flips_us.keys() & self._slots.keys()) - {flip.node for flip in line.flips}
        line.flips[:0] = [Flip(over_us, node, self._slots[node]) for node in restated]


def _higher_powers(span: Span, ends: dict[str, End]) -> dict[str, float]:
    """The back-offs in force, of the ends that are to send with less power."""
    backoffs_db = {node: span.backoff_db_at(end, 0) for node, end in span.ends.items()}
    return {node: db for node, db in backoffs_db.items() if db is not None and db < (ends[node].power_backoff_db or 0)}


def _handed_over(before: dict[str, End], link: Link) -> dict[str, End]:
    ends = link_ends(link)
    for node, old in before.items():
        if (from_antenna := old.from_antenna if old.antenna == ends[node].antenna else old.antenna) is not None:
            ends[node] = ends[node]._replace(from_antenna=from_antenna)
    return ends

"""The order of a change: new links outward from the roots, then slot flips, then releases.

An antenna takes turns between its old peer and its new one, so a link is always made before another is broken.
What still cuts a node off is a link that motion has broken already, or a slot flip.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from meshsteer.steering.paths import Key, cheapest_paths, hops_from, neighbours, part_sizes

# Bounds how long a schedule lasts: the last wave makes all the links that remain.
MOST_WAVES = 4


@dataclass(frozen=True)
class Change:
    """The links and slots of two plans, as far as they decide who can reach whom."""

    old_slots: Mapping[str, int]
    new_slots: Mapping[str, int]
    carried: Sequence[Key]
    """Links that carried traffic under the previous plan."""
    kept: Sequence[Key]
    """Links of both plans that carry traffic now."""
    outgoing: Sequence[Key]
    """Links to release that still carry traffic."""
    added: Sequence[Key]
    weak: Collection[Key]
    """Links of the new plan that carry nothing."""
    releases: bool


@dataclass
class Step:
    make: list[Key] = field(default_factory=list)
    retune: Collection[str] = ()
    release: bool = False
    cut_off: Collection[str] = ()


class Ordering:
    """`steps` begins with the step that re-aims and hands over, which cannot wait: the peers have moved already."""

    def __init__(self, change: Change, gateways: Collection[str], islands: Sequence[Sequence[str]]) -> None:
        self._change = change
        self._live = [*change.kept, *change.outgoing]
        self._made = [key for key in change.added if key not in change.weak]
        linked = {node for key in self._live for node in key}
        retuned = {node for node, slot in change.new_slots.items() if change.old_slots.get(node) != slot}
        self._flips = retuned & linked
        self.roots = self._choose_roots(set(gateways), islands)
        self.hops = hops_from(self.roots, neighbours([*self._live, *change.added]))
        self.steps = self._make_links() + self._flip_slots()
        # A node without links has nothing to interrupt, and its new links need its slot.
        self.steps[0].retune = retuned - linked
        if change.releases:
            self.steps.append(Step(release=True, cut_off=self._cut_off([*change.kept, *self._made], self._flips)))

    def _choose_roots(self, gateways: set[str], islands: Sequence[Sequence[str]]) -> list[str]:
        """An island without a gateway is seen from its largest undisturbed part."""
        roots = gateways & self._change.new_slots.keys()
        if unserved := [island for island in islands if roots.isdisjoint(island)]:
            sizes = part_sizes(key for key in self._change.kept if self._flips.isdisjoint(key))
            known = self._change.old_slots
            roots.update(max(island, key=lambda node: (sizes.get(node, 0), node in known)) for island in unserved)
        return sorted(roots)

    def _make_links(self) -> list[Step]:
        """A link waits for the new links that lie between it and a root."""
        paths = cheapest_paths(self.roots, self._live, self._change.added) if self._change.added else {}
        waves: list[list[Key]] = [[] for _ in range(MOST_WAVES)]
        for a, b in self._change.added:
            waves[min(paths[a][0], paths[b][0], MOST_WAVES - 1) if a in paths else 0].append((a, b))
        steps, up = [], list(self._live)
        for wave in waves[:1] + [wave for wave in waves[1:] if wave]:
            steps.append(Step(make=wave, cut_off=self._cut_off(up, flipped=set())))
            up += [key for key in wave if key not in self._change.weak]
        return steps

    def _flip_slots(self) -> list[Step]:
        """All at once, unless two rounds spare nodes whose old and new paths cross different flips."""
        if not self._flips:
            return []
        orders = [self._in_rounds(self._flips)]
        if bystanders := set(orders[0][0].cut_off) - self._flips:
            on_new_paths = self._flips_on_paths(bystanders, flipped=self._flips)
            off_old_paths = self._flips - self._flips_on_paths(bystanders, flipped=set())
            for first in (on_new_paths, off_old_paths):
                if first and first != self._flips:
                    orders.append(self._in_rounds(first, self._flips - first))
        return min(orders, key=lambda steps: len({node for step in steps for node in step.cut_off}))

    def _in_rounds(self, *rounds: set[str]) -> list[Step]:
        steps, flipped = [], set[str]()
        for retuning in rounds:
            undisturbed = [key for key in (*self._live, *self._made) if retuning.isdisjoint(key)]
            steps.append(Step(retune=retuning, cut_off=self._cut_off(undisturbed, flipped)))
            flipped |= retuning
        return steps

    def _flips_on_paths(self, nodes: set[str], flipped: set[str]) -> set[str]:
        links = self._in_different_slots([*self._live, *self._made], flipped)
        clear = [key for key in links if self._flips.isdisjoint(key)]
        paths = cheapest_paths(self.roots, clear, [key for key in links if not self._flips.isdisjoint(key)])
        passed: set[str] = set()
        for node in nodes & paths.keys():
            while node not in passed:
                passed.add(node)
                node = paths[node][1]
        return passed & self._flips

    def _cut_off(self, links: Sequence[Key], flipped: set[str]) -> set[str]:
        up = self._in_different_slots(links, flipped)
        if set(up).issuperset(self._change.carried):
            return set()
        return self._served - hops_from(self.roots, neighbours(up)).keys()

    @cached_property
    def _served(self) -> set[str]:
        return hops_from(self.roots, neighbours(self._change.carried)).keys() & self._change.new_slots.keys()

    def _in_different_slots(self, links: Sequence[Key], flipped: set[str]) -> list[Key]:
        slots = {**self._change.new_slots, **{node: self._change.old_slots[node] for node in self._flips - flipped}}
        return [(a, b) for a, b in links if slots[a] != slots[b]]

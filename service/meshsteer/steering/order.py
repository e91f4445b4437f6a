"""The order of a change: new links outward from the roots, then slot flips, then releases.

An antenna takes turns between its old peer and its new one, so a link is always made before another is broken.
What still cuts a node off is a link that motion has broken already, or a slot flip.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from meshsteer.steering.paths import Key, cheapest_paths, hops_from, neighbours, on_paths, part_sizes

# Bounds how long a schedule lasts: the last wave makes all the links that remain.
MOST_WAVES = 4


@dataclass(frozen=True)
class Difference:
    """The links and slots before and after, as far as they decide who can reach whom."""

    old_slots: Mapping[str, int]
    new_slots: Mapping[str, int]
    kept: Sequence[Key]
    """Links that stay, and carry traffic."""
    outgoing: Sequence[Key]
    """Links to release that still carry traffic."""
    added: Sequence[Key]
    weak: Collection[Key]
    """Added links that will carry nothing."""


class Ordering:
    """`waves` of new links come first, a stage each, and then `rounds` of flips. The first wave may be empty."""

    def __init__(
        self,
        difference: Difference,
        gateways: Collection[str],
        islands: Sequence[Sequence[str]],
        old_roots: Collection[str],
    ) -> None:
        self._difference = difference
        self._live = [*difference.kept, *difference.outgoing]
        self._made = [key for key in difference.added if key not in difference.weak]
        linked = {node for key in self._live for node in key}
        flipped = {node for node, slot in difference.new_slots.items() if difference.old_slots.get(node) != slot}
        self._flips = flipped & linked
        # These flip with the first wave: they have nothing to interrupt, and their new links need their slots.
        self.unlinked = flipped - linked
        self.roots = self._choose_roots(set(gateways), islands, set(old_roots))
        self.hops = hops_from(self.roots, neighbours([*self._live, *difference.added]))
        self.waves = self._make_links()
        self.rounds = self._flip_slots()

    def _choose_roots(self, gateways: set[str], islands: Sequence[Sequence[str]], old_roots: set[str]) -> list[str]:
        """An island without a gateway is seen from its old root, or else from its largest undisturbed part."""
        roots = gateways & self._difference.new_slots.keys()
        if unserved := [island for island in islands if roots.isdisjoint(island)]:
            sizes = part_sizes(key for key in self._difference.kept if self._flips.isdisjoint(key))
            known = self._difference.old_slots
            for island in unserved:
                roots.add(max(island, key=lambda node: (node in old_roots, sizes.get(node, 0), node in known)))
        return sorted(roots)

    def _make_links(self) -> list[list[Key]]:
        """A link waits for the new links that lie between it and a root."""
        paths = cheapest_paths(self.roots, self._live, self._difference.added) if self._difference.added else {}
        waves: list[list[Key]] = [[] for _ in range(MOST_WAVES)]
        for a, b in self._difference.added:
            waves[min(paths[a][0], paths[b][0], MOST_WAVES - 1) if a in paths else 0].append((a, b))
        return waves[:1] + [wave for wave in waves[1:] if wave]

    def _flip_slots(self) -> list[set[str]]:
        """All at once, unless two rounds spare nodes whose old and new paths cross different flips."""
        if not self._flips:
            return []
        orders = [[self._flips]]
        if bystanders := self._apart_during(orders[0]) - self._flips:
            on_new_paths = self._flips_on_paths(bystanders, flipped=self._flips)
            off_old_paths = self._flips - self._flips_on_paths(bystanders, flipped=set())
            for first in (on_new_paths, off_old_paths):
                if first and first != self._flips:
                    orders.append([first, self._flips - first])
        return min(orders, key=lambda rounds: len(self._apart_during(rounds)))

    def _apart_during(self, rounds: list[set[str]]) -> set[str]:
        apart, flipped = set[str](), set[str]()
        for flipping in rounds:
            undisturbed = [key for key in self._in_different_slots(flipped) if flipping.isdisjoint(key)]
            apart |= self._difference.new_slots.keys() - hops_from(self.roots, neighbours(undisturbed)).keys()
            flipped |= flipping
        return apart

    def _flips_on_paths(self, nodes: set[str], flipped: set[str]) -> set[str]:
        links = self._in_different_slots(flipped)
        clear = [key for key in links if self._flips.isdisjoint(key)]
        paths = cheapest_paths(self.roots, clear, [key for key in links if not self._flips.isdisjoint(key)])
        return on_paths(nodes, paths) & self._flips

    def _in_different_slots(self, flipped: set[str]) -> list[Key]:
        slots = {
            **self._difference.new_slots,
            **{node: self._difference.old_slots.get(node) for node in self._flips - flipped},
        }
        return [(a, b) for a, b in (*self._live, *self._made) if slots[a] != slots[b]]

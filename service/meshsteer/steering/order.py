"""The order of a change: new links outward from the roots, then retunes and slot flips, then releases.

An antenna takes turns between its old peer and its new one, so on one channel a link is always made before another is
broken. What still cuts a node off is a link that motion has broken already, a change of channel, or a slot flip.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from meshsteer.steering.channels import Retuning
from meshsteer.steering.paths import Key, cheapest_paths, hops_from, key_of, neighbours, on_paths, part_sizes

# These bound how long a schedule lasts: the last wave or round does all that remains.
MOST_WAVES = MOST_RETUNING_ROUNDS = 4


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
    retunings: Sequence[Retuning]


class Round(NamedTuple):
    """A stage that interrupts links."""

    flips: set[str]
    retunings: Sequence[Retuning] = ()


class Ordering:
    """`waves` of new links come first, a stage each, and then `rounds`. The first wave may be empty."""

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
        self._retuned = {key for retuning in difference.retunings for key in retuning.links}
        self.roots = self._choose_roots(set(gateways), islands, set(old_roots))
        self.hops = hops_from(self.roots, neighbours([*self._live, *difference.added]))
        self.waves = self._make_links()
        self.rounds = self._add_retunings(self._flip_slots())

    def _choose_roots(self, gateways: set[str], islands: Sequence[Sequence[str]], old_roots: set[str]) -> list[str]:
        """An island without a gateway is seen from its old root, or else from its largest undisturbed part."""
        roots = gateways & self._difference.new_slots.keys()
        if unserved := [island for island in islands if roots.isdisjoint(island)]:
            kept = (key for key in self._difference.kept if key not in self._retuned)
            sizes = part_sizes(key for key in kept if self._flips.isdisjoint(key))
            known = self._difference.old_slots
            for island in unserved:
                roots.add(max(island, key=lambda node: (node in old_roots, sizes.get(node, 0), node in known)))
        return sorted(roots)

    def _make_links(self) -> list[list[Key]]:
        """A link waits for the new links that lie between it and a root. One that needs a retune is made with it."""
        added = [key for key in self._difference.added if key not in self._retuned]
        paths = cheapest_paths(self.roots, self._live, added) if added else {}
        waves: list[list[Key]] = [[] for _ in range(MOST_WAVES)]
        for a, b in added:
            waves[min(paths[a][0], paths[b][0], MOST_WAVES - 1) if a in paths else 0].append((a, b))
        return waves[:1] + [wave for wave in waves[1:] if wave]

    def _flip_slots(self) -> list[Round]:
        """All at once, unless two rounds spare nodes whose old and new paths cross different flips."""
        if not self._flips:
            return []
        orders = [[Round(self._flips)]]
        if bystanders := self._apart_during(orders[0])[0] - self._flips:
            on_new_paths = self._flips_on_paths(bystanders, flipped=self._flips)
            off_old_paths = self._flips - self._flips_on_paths(bystanders, flipped=set())
            for first in (on_new_paths, off_old_paths):
                if first and first != self._flips:
                    orders.append([Round(first), Round(self._flips - first)])
        return min(orders, key=self._harm)

    def _add_retunings(self, flips: list[Round]) -> list[Round]:
        """All with the first flips, unless rounds of their own, before or after the flips, cut off fewer nodes."""
        if not self._difference.retunings:
            return flips
        together = [Round(flips[0].flips if flips else set(), self._difference.retunings), *flips[1:]]
        before, after = self._retuning_rounds(flipped=set()), self._retuning_rounds(flipped=self._flips)
        return min(together, before + flips, flips + after, key=self._harm)

    def _retuning_rounds(self, flipped: set[str]) -> list[Round]:
        """Each round leaves alone a tree of links that reaches every node, until only that tree is left to retune."""
        links, left = self._in_different_slots(flipped), self._difference.retunings
        rounds: list[Round] = []
        while left:
            up = self._on_their_channels(links, rounds, left)
            at_stake = {key for retuning in left for key in retuning.links | retuning.broken}
            paths = cheapest_paths(self.roots, [k for k in up if k not in at_stake], [k for k in up if k in at_stake])
            tree = {key_of(node, before) for node, (_, before) in paths.items()}
            needed = [retuning for retuning in left if not tree.isdisjoint(retuning.links | retuning.broken)]
            if len(needed) == len(left) or len(rounds) == MOST_RETUNING_ROUNDS - 1:
                return [*rounds, Round(set(), left)]
            rounds.append(Round(set(), [each for each in left if tree.isdisjoint(each.links | each.broken)]))
            left = needed
        return rounds

    def _harm(self, rounds: list[Round]) -> tuple[int, int]:
        """How many nodes are cut off, and then how many stages that takes."""
        return len(set[str]().union(*self._apart_during(rounds))), len(rounds)

    def _apart_during(self, rounds: list[Round]) -> list[set[str]]:
        apart, flipped = [], set[str]()
        for index, (flipping, retunings) in enumerate(rounds):
            left = [retuning for later in rounds[index:] for retuning in later.retunings]
            links = self._on_their_channels(self._in_different_slots(flipped), rounds[: index + 1], left)
            interrupted = {key for retuning in retunings for key in retuning.links}
            undisturbed = [key for key in links if flipping.isdisjoint(key) and key not in interrupted]
            apart.append(self._difference.new_slots.keys() - hops_from(self.roots, neighbours(undisturbed)).keys())
            flipped |= flipping
        return apart

    def _on_their_channels(self, links: list[Key], begun: list[Round], left: Sequence[Retuning]) -> list[Key]:
        """Without the links that rounds have broken, and the new ones that wait for a retuning."""
        down = {key for retuning in left for key in retuning.links}.intersection(self._made)
        down.update(key for each in begun for retuning in each.retunings for key in retuning.broken)
        return [key for key in links if key not in down]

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

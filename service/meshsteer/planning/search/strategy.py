"""Share a budget among a network's parts: a race of several topologies for a small one, patches for a large one."""

import math

import numpy as np

from meshsteer.arrays import Ints
from meshsteer.planning.candidates import Selection
from meshsteer.planning.search.budget import Budget
from meshsteer.planning.search.walker import Patch, Terrain, Walker
from meshsteer.planning.tiles import tiles
from meshsteer.radio.topology import members_by_label, parts

_HOT, _HOTTER_WHEN_STICKY, _COLD = 0.022, 0.035, 0.009
_MOST_NODES_WHOLE, _PATCH_NODES = 200, 80  # accepting a move costs the square of the nodes in hand
_MOVES_A_NODE_A_ROUND = 80
_MOVES_A_NODE_A_STAGE = 60
_LEAST_ENTRANTS, _MOST_ENTRANTS = 6, 24
_SURVIVING = 0.6


class Search:
    def __init__(self, terrain: Terrain, budget: Budget, rng: np.random.Generator) -> None:
        self.terrain, self.budget, self.rng = terrain, budget, rng
        self.hot = _HOT + _HOTTER_WHEN_STICKY * min(1.0, terrain.stickiness)

    def improve(self, starts: list[Selection]) -> Selection:
        """The best topology found from these valid ones."""
        movable = self.terrain.movable
        starts = list({start.chosen.tobytes() + start.slots.tobytes(): start for start in starts}.values())
        # Locked slots and drained nodes can leave one start in more parts than another.
        labels = [parts(len(movable), self.terrain.candidates.ends[start.chosen]) for start in starts]
        label = max(labels, key=lambda one: np.count_nonzero(one != np.arange(len(one))))
        starts = [start for start, one in zip(starts, labels, strict=True) if np.array_equal(one, label)]
        open_parts = [part for part in members_by_label(label) if len(part) > 2 and movable[part].sum() > 1]
        total = sum(movable[part].sum() for part in open_parts)
        for part in sorted(open_parts, key=len, reverse=True):
            improve = self._race if len(part) <= _MOST_NODES_WHOLE else self._patch_over
            starts = [improve(starts, part, movable[part].sum() / total)]
            if self.budget.is_overdue:
                break
        return starts[0]

    def _race(self, starts: list[Selection], part: Ints, share: float) -> Selection:
        """Cool several topologies together. After each stage, copies of the better ones replace the worse."""
        moves_a_node = self.budget.moves * share / len(part)
        # As many entrants as stages. A short search does better to put everything into one.
        width = stages = min(_MOST_ENTRANTS, int(math.sqrt(moves_a_node / _MOVES_A_NODE_A_STAGE)))
        if width < _LEAST_ENTRANTS:
            width = stages = 1
        if len(starts) > width:
            starts = self._ranked(starts, part)
        leaders = []
        for stage in range(stages):
            found = []
            for entrant in range(width):
                patch = self._patch(starts[entrant % len(starts)], part)
                self._cool(patch, share / stages / width, stage / stages, (stage + 1) / stages)
                found.append(patch.best)
            starts = self._ranked(found, part)[: max(1, round(_SURVIVING * width))]
            leaders.append(starts[0])
            if self.budget.is_overdue:
                break
        return self._ranked(leaders[-width:], part)[0]

    def _ranked(self, selections: list[Selection], part: Ints) -> list[Selection]:
        """Best first. Each is scored afresh, since a walk tends to miss the one cut that it has come to rely on."""
        if len(selections) == 1:
            return selections
        return sorted(selections, key=lambda selection: -self._patch(selection, part).merit())

    def _patch_over(self, starts: list[Selection], part: Ints, share: float) -> Selection:
        """Cool in rounds. Each cuts the part up anew, so that no link stays on a seam."""
        walker = Walker(self.terrain, starts[0], self.rng)
        nodes = part[self.terrain.movable[part]]
        rounds = max(1, round(self.budget.moves * share / len(nodes) / _MOVES_A_NODE_A_ROUND))
        for turn in range(rounds):
            for tile in tiles(self.terrain.permits.scene.points_m, nodes, _PATCH_NODES, self.rng):
                if self.budget.is_overdue:
                    return walker.selection
                patch = Patch(walker, part, tile)
                self._cool(patch, share * len(tile) / len(nodes) / rounds, turn / rounds, (turn + 1) / rounds)
        return walker.selection

    def _patch(self, start: Selection, part: Ints) -> Patch:
        return Patch(Walker(self.terrain, start, self.rng), part, part)

    def _cool(self, patch: Patch, share: float, first: float, last: float) -> None:
        """Spend a share of the budget on one stretch of the cooling, which runs from 0 to 1."""
        for moves, *stretch in self.budget.spend(share):
            hot, cold = (self.hot * (_COLD / self.hot) ** (first + (last - first) * done) for done in stretch)
            patch.anneal(moves, hot, cold)

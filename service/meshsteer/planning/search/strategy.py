"""Share a budget among a network's parts: a race of several topologies for a small one, patches for a large one."""

import numpy as np

from meshsteer.arrays import Ints
from meshsteer.planning.candidates import Selection
from meshsteer.planning.search.budget import Budget
from meshsteer.planning.search.tuning import T
from meshsteer.planning.search.walker import Patch, Terrain, Walker
from meshsteer.planning.tiles import tiles
from meshsteer.radio.topology import members_by_label, parts


class Search:
    def __init__(self, terrain: Terrain, budget: Budget, rng: np.random.Generator, heat: float = 1.0) -> None:
        """`heat` runs from 0, to polish the start, to 1, to melt it first."""
        self.terrain, self.budget, self.rng = terrain, budget, rng
        self.hot = T.cold * (T.hot / T.cold) ** heat

    def improve(self, starts: list[Selection]) -> Selection:
        """The best topology found from these, which all join the same parts."""
        movable = self.terrain.movable
        label = parts(len(movable), self.terrain.candidates.ends[starts[0].chosen])
        open_parts = [part for part in members_by_label(label) if len(part) > 2 and movable[part].sum() > 1]
        total = sum(movable[part].sum() for part in open_parts)
        for part in sorted(open_parts, key=len, reverse=True):
            improve = self._race if len(part) <= T.whole else self._patch_over
            starts = [improve(starts, part, movable[part].sum() / total)]
            if self.budget.is_overdue:
                break
        return starts[0]

    def _race(self, starts: list[Selection], part: Ints, share: float) -> Selection:
        """Cool several topologies together. After each stage, copies of the better ones replace the worse."""
        width = int(np.clip(np.sqrt(self.budget.moves * share / len(part) / T.race), 1, 24))
        stages = 1 if width == 1 else T.stages * width
        if len(starts) > width:
            scores = [self._patch(start, part).anneal(0, 1.0, 1.0) for start in starts]
            starts = [starts[index] for index in np.argsort(scores)[::-1]]
        leader = None
        for stage in range(stages):
            patches = []
            for entrant in range(width):
                patch = self._patch(starts[entrant % len(starts)], part)
                self._cool(patch, share / stages / width, stage / stages, (stage + 1) / stages)
                patches.append(patch)
            patches.sort(key=lambda patch: -patch.best_score)
            if leader is None or patches[0].best_score > leader.best_score:
                leader = patches[0]
            starts = [
                patch.best if T.frombest else patch.walker.selection
                for patch in patches[: max(1, round(T.keep * width))]
            ]
        assert leader is not None
        return leader.best

    def _patch_over(self, starts: list[Selection], part: Ints, share: float) -> Selection:
        """Cool in rounds. Each cuts the part up anew, so that no link stays on a seam."""
        walker = Walker(self.terrain, starts[0], self.rng)
        nodes = part[self.terrain.movable[part]]
        rounds = max(1, round(self.budget.moves * share / len(nodes) / T.visit))
        for turn in range(rounds):
            for tile in tiles(self.terrain.permits.scene.points_m, nodes, T.patch, self.rng):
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
            hot, cold = (self.hot * (T.cold / self.hot) ** (first + (last - first) * done) for done in stretch)
            patch.anneal(moves, hot, cold)

"""Share a budget among a network's parts: a race of several walks for a small one, and patches for a large one."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from meshsteer.arrays import Floats, Ints
from meshsteer.graphs import members_by_label, parts
from meshsteer.problem.instance import Instance, Selection
from meshsteer.solver.budget import Budget
from meshsteer.solver.params import SolveParams
from meshsteer.solver.surroundings import Surroundings
from meshsteer.solver.tiles import tiles
from meshsteer.solver.walk import Site, Walk, part_traffic

_LAST_SHARPENING = 2
_PATCH_NEIGHBOURS = 6  # of each movable node, whose links' powers may change too


@dataclass
class Search:
    instance: Instance
    chances: Floats  # [candidates], how much each deserves to be tried
    budget: Budget
    params: SolveParams
    rng: np.random.Generator
    checkpoint: Callable[[], None]

    def improve(self, starts: list[Selection]) -> Selection:
        """The best selection found from these valid ones. With no moves to spend, only the powers change."""
        instance, movable = self.instance, self.instance.movable
        starts = list({start.chosen.tobytes() + start.slots.tobytes(): start for start in starts}.values())
        # Locked slots and drained nodes can leave one start in more parts than another.
        labels = [parts(instance.size, instance.candidates.ends[start.chosen]) for start in starts]
        label = max(labels, key=lambda one: np.count_nonzero(one != np.arange(len(one))))
        starts = [start for start, one in zip(starts, labels, strict=True) if np.array_equal(one, label)]
        linked = [part for part in members_by_label(label) if len(part) > 1]
        open_parts = sorted((part for part in linked if movable[part].any()), key=len, reverse=True)
        total = sum(movable[part].sum() for part in open_parts)
        around = Surroundings.of(instance, starts[0], self.params) if len(linked) > 1 else None
        for part in open_parts:
            share = movable[part].sum() / total
            if len(part) <= self.params.search.most_nodes_whole:
                site = Site(instance, starts[0], part, part, self.chances, around, self.params)
                starts = [self._race(site, starts if len(linked) == 1 else self._alike(starts, part), share)]
            else:
                starts = [self._patch_over(starts[0], part, share)]
        return starts[0]

    def _alike(self, starts: list[Selection], part: Ints) -> list[Selection]:
        """Each start inside the part, and the first outside it."""
        is_in = np.isin(np.arange(self.instance.size), part)
        has = is_in[self.instance.candidates.ends[:, 0]]
        masks = has, has, has[:, None], is_in
        return [Selection(*map(np.where, masks, start, starts[0])) for start in starts]

    def _race(self, site: Site, starts: list[Selection], share: float) -> Selection:
        """Cool several walks together. After each stage, copies of the better ones replace the worse."""
        params, first_steps = self.params.search, self.params.powers.first_steps
        # As many entrants as stages. A short search does better to put everything into one.
        width = min(
            params.entrants[1], int(math.sqrt(self.budget.moves * share / len(site.part) / params.moves_a_node_a_stage))
        )
        width = width if width >= params.entrants[0] else 1
        leaders = []
        for stage in range(width if self.budget.moves else 0):
            if len(starts) > width:
                starts = self._ranked(site, starts, first_steps)
            found = []
            for entrant in range(width):
                walk = self._walk(site, starts[entrant % len(starts)])
                self._cool(walk, share / width**2, stage / width, (stage + 1) / width)
                found.append(walk.best())
            starts = self._ranked(site, found, first_steps)[: max(1, round(params.surviving * width))]
            leaders.append(starts[0])
            if self.budget.is_overdue:
                break
        return self._ranked(site, leaders or starts, self.params.powers.last_steps, is_last=True)[0]

    def _ranked(self, site: Site, selections: list[Selection], steps: int, is_last: bool = False) -> list[Selection]:
        """Tuned, and best first. Each is scored afresh, since a walk tends to miss the one cut that it relies on."""
        if len(selections) == 1 and not is_last:
            return selections
        walks = [self._walk(site, selection) for selection in selections]
        scores = [walk.tune(steps, _LAST_SHARPENING * is_last) for walk in walks]
        return [walks[index].best() for index in np.argsort(scores)[::-1]]

    def _patch_over(self, selection: Selection, part: Ints, share: float) -> Selection:
        """Cool in rounds. Each cuts the part up anew, so that no link stays on a seam. The last tune powers alone."""
        instance, params = self.instance, self.params
        movable = part[instance.movable[part]]
        nodes = np.intersect1d(part, instance.nearest[movable, : _PATCH_NEIGHBOURS + 1])
        rounds = math.ceil(self.budget.moves * share / len(movable) / params.search.moves_a_node_a_round)
        in_part, traffic = np.isin(instance.candidates.ends[:, 0], part), part_traffic(instance, part)
        around: Surroundings | None = None
        for turn in range(rounds + params.search.power_rounds):
            if turn < rounds and self.budget.is_overdue:
                continue
            earlier, around = around, Surroundings.of(instance, selection, params)
            links = selection.chosen & in_part
            around = around.with_cuts(
                part, instance.candidates.ends[links], around.rates[links], traffic, earlier or around
            )
            for tile in tiles(instance.budget.axes_m.T, nodes, params.search.patch_nodes, self.rng):
                site = Site(instance, selection, part, tile, self.chances, around, params)
                if not selection.chosen[site.links].any():
                    continue
                walk = self._walk(site, selection)
                if turn < rounds:
                    self._cool(walk, share * len(tile) / len(nodes) / rounds, turn / rounds, (turn + 1) / rounds)
                else:
                    walk.tune(params.powers.first_steps)
                selection = walk.best()
        return selection

    def _walk(self, site: Site, start: Selection) -> Walk:
        return Walk(site, start, self.rng, self.checkpoint)

    def _cool(self, walk: Walk, share: float, first: float, last: float) -> None:
        """Spend a share of the budget on one stretch of the cooling, which runs from 0 to 1."""
        params = self.params.search
        hot = params.hot + params.hotter_when_sticky * min(1.0, self.instance.prices.stickiness)
        walk.tune(self.params.powers.first_steps)
        for moves, *stretch in self.budget.spend(share):
            walk.anneal(moves, *(hot * (params.cold / hot) ** (first + (last - first) * done) for done in stretch))

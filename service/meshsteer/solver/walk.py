"""One selection being annealed in one patch."""

from collections.abc import Callable

import numpy as np

from meshsteer.arrays import Floats, Ints
from meshsteer.problem.cuts import Cuts, make_cuts
from meshsteer.problem.instance import Instance, Selection
from meshsteer.problem.interference import WIRING_ROWS
from meshsteer.problem.traffic import Traffic, make_traffic
from meshsteer.solver import annealing, scoring
from meshsteer.solver.edits import make_edit
from meshsteer.solver.params import SolveParams
from meshsteer.solver.patch import compile_patch, make_weights
from meshsteer.solver.randomness import make_generator
from meshsteer.solver.resistance import make_resistance
from meshsteer.solver.stopwatch import slices
from meshsteer.solver.surroundings import Surroundings

_PAIR_TRAFFIC_BESIDE_GATEWAYS = 0.05
_SPARE_PLACES = 32
_OUTSIDE_CURRENT = 0.5  # of that inside a patch: about what its links can take off those round it


class Site:
    """A patch of a connected part, from which any number of walks can start if they agree outside it."""

    def __init__(
        self,
        instance: Instance,
        selection: Selection,
        part: Ints,
        nodes: Ints,
        chances: Floats,
        around: Surroundings | None,
        params: SolveParams,
    ) -> None:
        """`around` is needed unless the network has no other link."""
        self.instance, self.part, self.nodes, self.around, self.params = instance, part, nodes, around, params
        self.is_whole = len(nodes) == len(part)
        fragility = around.fragility if around else selection.backoff_db
        self.patch, self.links = compile_patch(instance, selection, nodes, chances, fragility, params)
        self.weights = make_weights(instance, len(nodes), len(part), params)
        self.traffic = part_traffic(instance, part)
        self.in_part = np.full(instance.size, -1)
        self.in_part[part] = np.arange(len(part))

    def cuts(self, selection: Selection) -> Cuts:
        if self.is_whole or self.around is None:
            return make_cuts(self.traffic, 32 * min(4, -(-len(self.nodes) // 20)))
        held = selection.chosen.copy()
        held[self.links] = False
        return self.around.cuts_for(
            self.nodes, self.instance.candidates.ends[held], self.around.rates[held], self.traffic
        )


def part_traffic(instance: Instance, part: Ints) -> Traffic:
    return make_traffic(instance.is_gateway[part], _PAIR_TRAFFIC_BESIDE_GATEWAYS)


class Walk:
    def __init__(self, site: Site, start: Selection, rng: np.random.Generator, checkpoint: Callable[[], None]) -> None:
        self._site, self._start, self._checkpoint = site, start, checkpoint
        patch, links, size, budget = site.patch, site.links, len(site.nodes), site.instance.budget
        self._ends = site.instance.candidates.ends[links]
        sent = np.clip(
            budget.sent(self._ends, start.backoff_db[links]),
            site.weights.least_share * patch.most_sent,
            patch.most_sent,
        )
        best = annealing.Best(start.chosen[links], start.channels[links], sent, 0 * sent, start.slots[site.nodes])
        ends = site.in_part[site.instance.candidates.ends[start.chosen]]
        ports = int(np.count_nonzero(np.diff(patch.port_start)))
        places = max(int(best.chosen.sum()), min(ports // 2, len(links))) + _SPARE_PLACES
        self.state = annealing.State(
            make_edit(patch, best.chosen, best.channels, best.slots),
            make_resistance(ends[ends[:, 0] >= 0], site.in_part[site.nodes], site.traffic),
            site.cuts(start),
            np.zeros((scoring.ROWS, 2, places), np.float32),
            np.zeros((scoring.CHANGING_ROWS, 2, places), np.float32),
            np.zeros((WIRING_ROWS, places), np.uint32),
            np.zeros((places, places), np.float32),
            np.zeros(size),
            np.zeros(len(annealing.STANDING)),
            best,
            make_generator(rng),
        )
        if site.is_whole:  # so that the records of two walks can be compared
            log_trees = -np.linalg.slogdet(self.state.resistance.matrices[0] + 1 / size)[1]
            self.state.standing[annealing.PRICED] = site.weights.rings * log_trees
        annealing.place_all(patch, self.state, site.weights, _OUTSIDE_CURRENT * (not site.is_whole))

    def tune(self, steps: int, sharpening: int = 0) -> float:
        """Step the powers alone, and return the score. Each unit of `sharpening` doubles the soft minimum's power."""
        site = self._site
        self._checkpoint()
        annealing.tune(site.patch, self.state, site.weights, site.params.powers, steps, sharpening)
        return float(self.state.standing[annealing.RECORD])

    def anneal(self, moves: int, hot: float, cold: float) -> None:
        """After `tune`."""
        patch, weights, params = self._site.patch, self._site.weights, self._site.params
        cooling = (cold / hot) ** (1 / max(1, moves))
        for start, stop in slices(moves if len(patch.menu) or len(patch.channels) > 1 else 0, self._checkpoint):
            annealing.anneal(
                patch, self.state, weights, params.moves, params.powers, start, stop, hot * weights.heat, cooling
            )

    def best(self) -> Selection:
        """The start, with the patch as it was at the record."""
        site, found, merged = self._site, self.state.best, self._start.copy()
        merged.chosen[site.links], merged.channels[site.links] = found.chosen, found.channels
        merged.backoff_db[site.links] = -10 * np.log10(found.sent / site.instance.budget.full_power[self._ends])
        merged.slots[site.nodes] = found.slots
        if site.around:
            site.around.rates[site.links] = found.rates
        return merged

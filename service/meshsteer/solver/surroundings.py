"""What a patch needs to know of the network round it. Working this out takes the square of the links."""

from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Floats, Ints, Singles
from meshsteer.problem.capacity import find_cuts
from meshsteer.problem.cuts import DEMAND, HELD_BOTH, HELD_LEAN, Cuts, make_cuts
from meshsteer.problem.evaluation import evaluate
from meshsteer.problem.instance import Instance, Selection
from meshsteer.problem.traffic import Traffic
from meshsteer.solver.params import SolveParams

_NEW_CUTS, _KEPT_CUTS = 48, 128


class Surroundings(NamedTuple):
    fragility: Floats  # [candidates, 2], the score lost for each unit of power that an end hears
    rates: Floats  # [candidates, 2], in bits a second a hertz; each patch renews its own
    inside: Singles  # [nodes, cuts], the tightest cuts of the part in hand
    demand: Singles  # [cuts]

    @classmethod
    def of(cls, instance: Instance, selection: Selection, params: SolveParams) -> "Surroundings":
        """With no cuts yet."""
        budget, solution = instance.budget, instance.candidates.solution(selection)
        heard, (fragility, rates) = evaluate(budget, solution), np.zeros((2, *selection.backoff_db.shape))
        nearness = np.minimum(1, (budget.threshold * 10 ** (budget.fade_margin_db / 10) / heard.sinr) ** 3)
        by_sinr = params.score.outside_link / np.log(2 + heard.sinr) + params.score.weak_link * nearness
        fragility[selection.chosen] = (by_sinr / heard.noise)[:, ::-1]
        rates[selection.chosen] = 1e-3 + heard.rate_mbps / (budget.bandwidth_mhz / 2)
        return cls(fragility, rates, np.zeros((instance.size, 0), np.float32), np.zeros(0, np.float32))

    def with_cuts(
        self, part: Ints, ends: Ints, rates: Floats, traffic: Traffic, earlier: "Surroundings"
    ) -> "Surroundings":
        """From the part's links. Earlier cuts stay too, or what one round eased would tighten again in the next."""
        cuts = find_cuts(traffic, np.searchsorted(part, ends), rates, _NEW_CUTS)
        inside = np.zeros((len(self.inside), _NEW_CUTS), np.float32)
        inside[part], found = cuts.inside, cuts.name != 0
        inside = np.concatenate([inside[:, found], earlier.inside], 1)[:, :_KEPT_CUTS]
        return self._replace(inside=inside, demand=np.r_[cuts.figures[DEMAND, found], earlier.demand][:_KEPT_CUTS])

    def cuts_for(self, nodes: Ints, held_ends: Ints, held_rates: Floats, traffic: Traffic) -> Cuts:
        """The pool as a patch of these nodes sees it, with what the links that it holds still carry across each."""
        cuts = make_cuts(traffic._replace(is_gateway=traffic.is_gateway[: len(nodes)]), len(self.demand))
        crossing = self.inside[held_ends[:, 0]] - self.inside[held_ends[:, 1]]
        cuts.inside[:], cuts.figures[DEMAND] = self.inside[nodes], self.demand
        cuts.figures[HELD_BOTH] = held_rates.mean(1) @ np.abs(crossing)
        cuts.figures[HELD_LEAN] = (held_rates[:, 0] - held_rates[:, 1]) / 2 @ crossing
        return cuts

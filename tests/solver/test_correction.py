import networkx as nx
import numpy as np
import pytest

from meshsteer.graphs import parts
from meshsteer.planning.compiling import free_instance
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.restrictions import Restrictions
from meshsteer.planning.rules import check_rules
from meshsteer.problem.evaluation import evaluate
from meshsteer.problem.instance import Selection
from meshsteer.radio.scene import Scene
from meshsteer.simulation.layouts import SHAPES
from meshsteer.solver.budget import Budget
from meshsteer.solver.correction import correct, find_weak_links
from meshsteer.solver.greedy import plan_greedily
from meshsteer.solver.params import SolveParams
from meshsteer.solver.solve import solve
from tests.planned import FIXED_POWERS, RADIO, layout


def setting(seed, count, shape="uniform", radio=RADIO):
    scene = Scene(layout(seed, count, shape), radio)
    return Restrictions(scene, Constraints()), free_instance(scene)


@pytest.mark.parametrize("seed", range(30))
def test_any_sample_becomes_valid(seed):
    rng = np.random.default_rng(seed)
    restrictions, instance = setting(seed, rng.integers(4, 60), SHAPES[seed % 3])
    count = len(instance.candidates.ends)
    chosen, slots = rng.random(count) < rng.choice([0, 0.2, 1]), (rng.random(instance.size) < rng.choice([0, 0.5])) * 1
    selection, counts = correct(instance, Selection.untuned(chosen, slots), rng.random(count), np.zeros(count, bool))
    check_rules(restrictions, instance.candidates.solution(selection))
    dropped = counts["slot"] + counts["sector"] + counts["weak"]
    assert selection.chosen.sum() == chosen.sum() - dropped + counts["reconnect"]


def test_a_sound_topology_is_left_alone():
    _, instance = setting(0, 16)
    sound = plan_greedily(instance)
    assert not find_weak_links(instance, sound).any()
    selection, counts = correct(instance, sound, np.ones(len(sound.chosen)), np.zeros_like(sound.chosen))
    assert (selection.chosen == sound.chosen).all()
    assert not any(counts.values())


@pytest.mark.parametrize("shape", SHAPES)
def test_candidates_are_few_and_join_every_island(shape):
    restrictions, instance = setting(1, 400, shape)
    assert len(instance.candidates.ends) < 12 * 400
    assert (parts(400, instance.candidates.ends) == restrictions.scene.island).all()


@pytest.mark.parametrize("seed", range(4))
def test_a_weak_link_that_is_needed_is_cured_even_with_no_moves_to_spend(seed):
    restrictions, instance = setting(seed, 80, radio=FIXED_POWERS)
    start = plan_greedily(instance)
    solution = instance.candidates.solution(start)
    bridges = [solution.ends.tolist().index(sorted(pair)) for pair in nx.bridges(nx.Graph(solution.ends.tolist()))]
    least_sinr = evaluate(instance.budget, solution).sinr[bridges].min()
    instance = instance._replace(budget=instance.budget._replace(threshold=1.02 * least_sinr))
    assert find_weak_links(instance, start)[start.chosen][bridges].any()
    cured = instance.candidates.solution(solve(instance, start, Budget(0), seed, SolveParams()).selection)
    check_rules(restrictions, cured)
    assert (parts(80, cured.ends[evaluate(instance.budget, cured).works]) == restrictions.scene.island).all()

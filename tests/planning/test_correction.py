import networkx as nx
import numpy as np
import pytest

from meshsteer.planning.candidates import Selection, find_candidates
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.correction import correct
from meshsteer.planning.greedy import plan_greedily
from meshsteer.planning.restrictions import Restrictions
from meshsteer.planning.weak_links import find_weak_links, quieten
from meshsteer.radio.budget import signals
from meshsteer.radio.rules import check_rules
from meshsteer.radio.scene import Scene
from meshsteer.radio.topology import parts
from meshsteer.simulation.layouts import SHAPES
from tests.planned import RADIO, layout


def setting(seed, count, shape="uniform"):
    restrictions = Restrictions(Scene(layout(seed, count, shape), RADIO), Constraints())
    return restrictions, find_candidates(restrictions)


@pytest.mark.parametrize("seed", range(30))
def test_any_sample_becomes_valid(seed):
    rng = np.random.default_rng(seed)
    restrictions, candidates = setting(seed, rng.integers(4, 60), SHAPES[seed % 3])
    count, scene = len(candidates.ends), restrictions.scene
    raw = Selection(rng.random(count) < rng.choice([0, 0.2, 1]), (rng.random(scene.size) < rng.choice([0, 0.5])) * 1)
    selection, counts = correct(restrictions, candidates, raw, rng.random(count), np.zeros(count, bool))
    check_rules(scene, candidates.topology(selection), scene.in_range)
    dropped = counts["slot"] + counts["sector"] + counts["weak"]
    assert selection.chosen.sum() == raw.chosen.sum() - dropped + counts["reconnect"]


def test_a_sound_topology_is_left_alone():
    restrictions, candidates = setting(0, 16)
    sound = plan_greedily(restrictions, candidates)
    assert signals(restrictions.scene.channel, candidates.topology(sound)).rate_mbps.all()
    selection, counts = correct(
        restrictions, candidates, sound, np.ones(len(sound.chosen)), np.zeros_like(sound.chosen)
    )
    assert (selection.chosen == sound.chosen).all()
    assert not any(counts.values())


@pytest.mark.parametrize("shape", SHAPES)
def test_candidates_are_few_and_join_every_island(shape):
    restrictions, candidates = setting(1, 400, shape)
    assert len(candidates.ends) < 12 * 400
    assert (parts(400, candidates.ends) == restrictions.scene.island).all()


@pytest.mark.parametrize("seed", range(4))
def test_spare_links_are_given_up_for_a_weak_one_that_is_needed(seed):
    restrictions, candidates = setting(seed, 80)
    scene, selection = restrictions.scene, plan_greedily(restrictions, candidates)
    topology = candidates.topology(selection)
    bridges = [topology.ends.tolist().index(sorted(pair)) for pair in nx.bridges(nx.Graph(topology.ends.tolist()))]
    sinr = signals(scene.channel, topology).sinr.min(1)
    worst = min(bridges, key=sinr.take)
    scene.channel = scene.channel._replace(min_sinr=1.02 * sinr[worst])
    weak = np.arange(len(candidates.ends)) == np.flatnonzero(selection.chosen)[worst]
    assert find_weak_links(restrictions, candidates, selection)[weak]
    quiet = quieten(restrictions, candidates, selection, weak)
    check_rules(scene, candidates.topology(quiet), scene.in_range)
    assert not find_weak_links(restrictions, candidates, quiet)[weak]

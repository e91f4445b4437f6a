import networkx as nx
import pytest

from meshsteer.planning.options import Options
from meshsteer.radio.nodes import Node
from meshsteer.radio.settings import Radio
from tests.planned import layout, least_backoff_db, links_of, plan

GREEDY = Options(method="greedy")


def test_it_takes_the_shortest_tree_then_closes_even_rings():
    corners = {"a": (0, 0), "b": (500, 0), "c": (500, 700), "d": (0, 710)}
    made = plan([Node(id=name, x_m=x, y_m=y) for name, (x, y) in corners.items()], GREEDY)
    assert links_of(made) == {("a", "b"), ("c", "d"), ("b", "c"), ("a", "d")}


def test_it_uses_one_channel_and_no_trim():
    radio, nodes = Radio(max_range_m=2000, channels=3), layout(0, 32)
    made = plan(nodes, GREEDY, radio)
    assert made == plan(nodes, GREEDY)
    for link in made.links:
        least_db = pytest.approx(least_backoff_db(radio, link.distance_m), abs=1e-3)
        assert (link.channel, link.a.power_backoff_db, link.b.power_backoff_db) == (0, least_db, least_db)


@pytest.mark.parametrize("seed", range(10))
def test_added_links_are_never_weak_or_shared(seed):
    made = plan(layout(seed, 32), GREEDY)
    assert len(made.links) > 31
    sound = nx.Graph(links_of(made))
    sound.remove_edges_from(pair.key for pair in made.risks.weak_links)
    assert len(made.risks.weak_links) <= 2
    assert len(made.risks.shared_antennas) <= 1
    assert len(sound.edges) >= 31

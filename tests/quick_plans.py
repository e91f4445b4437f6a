"""Cheap, real plans for tests of what comes after the planner."""

import networkx as nx

from meshsteer.planning.constraints import Constraints, NodeSlot, Pair
from meshsteer.planning.options import Options
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Problem, Running, RunningLink
from meshsteer.radio.nodes import Node
from meshsteer.radio.settings import Radio

RADIO = Radio(max_range_m=2000)
NARROW_RADIO = Radio(max_range_m=2000, beamwidth_deg=5, sidelobe_attenuation_db=60, power_trim_db=0)


def local(**points_m):
    return [Node(id=name, x_m=x, y_m=y) for name, (x, y) in points_m.items()]


DIAMOND = local(g=(0, 0), a=(800, 700), b=(800, -700), v=(1600, 0))


def greedy_plan(nodes, radio=RADIO):
    return Planner(None).plan(Problem(radio, nodes, Options(method="greedy"))).plan


def dictated_plan(nodes, links, slot_one):
    """For one-letter ids: `links` as "ab bc", and the nodes of slot 1 as "b"."""
    running = Running(
        nodes=[NodeSlot(id=node.id, slot=int(node.id in slot_one)) for node in nodes],
        links=[RunningLink(a=a, b=b) for a, b in links.split()],
    )
    problem = Problem(NARROW_RADIO, nodes, Options(method="greedy"), Constraints(frozen=True), adopt=running)
    plan = Planner(None).plan(problem).plan
    assert {link.key for link in plan.links} == {tuple(sorted(link)) for link in links.split()}
    return plan


def tuned(plan, channels=None, backoffs_db=None):
    """With these channels, as {"ab": 1}, and these back-offs, as {"ba": 6} for what b sends to a."""
    channels = {tuple(sorted(link)): channel for link, channel in (channels or {}).items()}
    backoffs_db = {tuple(beam): backoff_db for beam, backoff_db in (backoffs_db or {}).items()}

    def end(own, peer):
        return own.model_copy(update={"power_backoff_db": backoffs_db.get((own.node, peer.node), own.power_backoff_db)})

    links = [
        link.model_copy(
            update={"channel": channels.get(link.key, 0), "a": end(link.a, link.b), "b": end(link.b, link.a)}
        )
        for link in plan.links
    ]
    return plan.model_copy(update={"links": links})


def two_channels():
    """Nodes and their plan: a chain whose second link is on channel 1, is turned down at c, and has a thin margin."""
    nodes = local(a=(0, 0), b=(1000, 0), c=(2000, 0))
    plan = tuned(dictated_plan(nodes, "ab bc", "b"), {"bc": 1}, {"cb": 6.5})
    return nodes, plan.model_copy(
        update={"risks": plan.risks.model_copy(update={"thin_margins": [Pair(a="b", b="c")]})}
    )


def tuned_at_random(rng, plan, before, channels):
    """Most links keep the channel and powers that they had `before`, and each antenna has one channel."""
    had = {link.key: link for link in before.links} if before else {}
    antennas = nx.Graph(((link.a.node, link.a.antenna), (link.b.node, link.b.antenna)) for link in plan.links)
    chosen, backoffs_db = {}, {}
    for group in nx.connected_components(antennas):
        links = [link.key for link in plan.links if (link.a.node, link.a.antenna) in group]
        old = [had[key].channel for key in links if key in had]
        chosen |= dict.fromkeys(links, int(rng.choice(old) if old and rng.random() < 0.8 else rng.integers(channels)))
    for link in (had.get(link.key, link) for link in plan.links):
        for own, peer in (link.a, link.b), (link.b, link.a):
            backoffs_db[own.node, peer.node] = own.power_backoff_db if rng.random() < 0.7 else float(rng.integers(20))
    return tuned(plan, chosen, backoffs_db)


def assert_on_plan(antennas, plan):
    assert antennas.links() == {link.key for link in plan.links}
    assert antennas.slots == {node.id: node.slot for node in plan.nodes}
    beams = [beam for by_peer in antennas.beams.values() for beam in by_peer.values()]
    assert {(beam.node, beam.antenna, beam.peer, beam.channel, beam.power_backoff_db) for beam in beams} == {
        (own.node, own.antenna, peer.node, link.channel, own.power_backoff_db)
        for link in plan.links
        for own, peer in ((link.a, link.b), (link.b, link.a))
    }


def keys(plan, *, weak):
    return {link.key for link in plan.links if (link.a.tx_rate_mbps == 0) == weak}


def reached(links, roots):
    graph = nx.Graph(list(links))
    graph.add_nodes_from(roots)
    return {node for root in roots for node in nx.node_connected_component(graph, root)}


def outline(schedule):
    """For each stage: links made (+), retuned (~) and released (-), new slots (!) and outages (?)."""
    signs = {"establish": "+", "retune": "~", "release": "-"}
    return [
        " ".join(
            [f"{signs[b.action]}{b.node}{b.peer}" for b in stage.beams if b.action in signs and b.node < b.peer]
            + [f"!{slot.id}" for slot in stage.slots]
            + [f"?{node}" for node in stage.cut_off]
        )
        for stage in schedule.stages
    ]

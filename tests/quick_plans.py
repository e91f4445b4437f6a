"""Cheap, real plans for tests of what comes after the planner."""

import networkx as nx

from meshsteer.planning.constraints import Constraints, NodeSlot
from meshsteer.planning.options import Options
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Problem, Running, RunningLink
from meshsteer.radio.nodes import Node
from meshsteer.radio.settings import Radio

RADIO = Radio(max_range_m=2000)
NARROW_RADIO = Radio(max_range_m=2000, beamwidth_deg=5, sidelobe_attenuation_db=60)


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


def keys(plan, *, weak):
    return {link.key for link in plan.links if (link.a.tx_rate_mbps == 0) == weak}


def reached(links, roots):
    graph = nx.Graph(list(links))
    graph.add_nodes_from(roots)
    return {node for root in roots for node in nx.node_connected_component(graph, root)}


def outline(schedule):
    """For each stage: links made (+) and released (-), new slots (!) and outages (?)."""
    signs = {"establish": "+", "release": "-"}
    return [
        " ".join(
            [f"{signs[b.action]}{b.node}{b.peer}" for b in stage.beams if b.action in signs and b.node < b.peer]
            + [f"!{slot.id}" for slot in stage.slots]
            + [f"?{node}" for node in stage.cut_off]
        )
        for stage in schedule.stages
    ]

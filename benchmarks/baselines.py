"""The rivals: the paper's greedy plan, and the same links with channels and powers tuned by the product's solver."""

from collections.abc import Sequence

import numpy as np

from benchmarks.layouts import solution_of
from benchmarks.scoring import delivered
from meshsteer.planning.compiling import compile_instance
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.options import Options
from meshsteer.planning.plan import Plan
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Problem, Running, RunningLink
from meshsteer.planning.restrictions import Restrictions
from meshsteer.problem.instance import Candidates, Selection
from meshsteer.radio.nodes import Node
from meshsteer.radio.scene import Scene
from meshsteer.radio.settings import Radio
from meshsteer.solver.budget import Budget
from meshsteer.solver.params import PowerParams, ScoreParams, SolveParams
from meshsteer.solver.solve import solve

GREEDY = Options(method="greedy")
# The rival is judged by capacity alone. No one score gives the most on every layout, so it has the best of these.
_SCORES = (ScoreParams(), ScoreParams(sum_rate=0.0), ScoreParams(sum_rate=0.0, fades=0.0, weak_link=0.01))
_POWERS = PowerParams(first_steps=60, last_steps=1000)
_MOVES_A_NODE = 500


def greedy_plan(nodes: Sequence[Node], radio: Radio) -> Plan:
    return Planner(None).plan(Problem(radio, nodes, GREEDY)).plan


def tuned(plan: Plan, nodes: Sequence[Node], radio: Radio) -> Plan:
    """The plan's links, antennas and slots, with the best channels and powers that a long search finds."""
    return max((_tuned_by(SolveParams(score, powers=_POWERS), plan, nodes, radio) for score in _SCORES), key=delivered)


def _tuned_by(params: SolveParams, plan: Plan, nodes: Sequence[Node], radio: Radio) -> Plan:
    scene = Scene(nodes, radio)
    links, restrictions = solution_of(scene, plan), Restrictions(scene, Constraints())
    pinned = np.ones(len(links.ends), bool)
    candidates = Candidates(
        links.ends, links.antennas, links.ports, np.arange(len(pinned)), pinned, restrictions.drained, links.slots
    )
    start = Selection(pinned.copy(), links.channels, links.backoff_db, links.slots.copy())
    work = Budget(_MOVES_A_NODE * scene.size)
    found = solve(compile_instance(restrictions, candidates), start, work, 0, params).selection
    running = [
        RunningLink(
            a=link.a.node,
            b=link.b.node,
            a_antenna=link.a.antenna,
            b_antenna=link.b.antenna,
            channel=channel,
            a_power_backoff_db=a_db,
            b_power_backoff_db=b_db,
        )
        for link, channel, (a_db, b_db) in zip(
            plan.links, found.channels.tolist(), found.backoff_db.clip(min=0).tolist(), strict=True
        )
    ]
    return Planner(None).plan(Problem(radio, nodes, adopt=Running(nodes=plan.nodes, links=running))).plan

"""The planner, in this process."""

from collections.abc import Sequence

from meshsteer.cli.output import note
from meshsteer.diffusion.loading import ModelUnavailableError, load_sampler
from meshsteer.planning.contradictions import check_constraints
from meshsteer.planning.plan import Plan
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Problem
from meshsteer.radio.frames import lacks_fix
from meshsteer.radio.nodes import Node
from meshsteer.radio.settings import Radio


def located(nodes: Sequence[Node], radio: Radio) -> list[Node]:
    """Without the nodes that have no fix, as the service would plan."""
    unfixed = [node.id for node, lacks in zip(nodes, lacks_fix(nodes, radio.max_range_m), strict=True) if lacks]
    if unfixed:
        note(f"Left out, as (0°, 0°) is what a receiver gives with no fix: {', '.join(unfixed)}")
    return [node for node in nodes if node.id not in unfixed]


def plan_once(problem: Problem) -> Plan:
    check_constraints(problem.constraints, problem.nodes, channels=problem.radio.channels)
    try:
        planner = Planner(load_sampler() if problem.options.method == "diffusion" else None)
    except ModelUnavailableError:
        planner = Planner(None)  # The plan names its fallback.
    if problem.options.time_budget_ms:
        planner.warm_up()  # Or loading would use up the budget.
    return planner.plan(problem).plan

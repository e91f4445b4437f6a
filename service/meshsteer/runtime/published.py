"""A stored plan with what its readers share, so that a thousand of them cost little more than one."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

from meshsteer.control.answers import NetworkPlan, NodePlan, Status, WatchEvent
from meshsteer.planning.plan import Link
from meshsteer.steering import BeamCommand

Encoder = Callable[[WatchEvent], bytes]


class Published:
    def __init__(self, plan: NetworkPlan) -> None:
        self.plan = plan
        self._events: dict[tuple[Encoder, bool], bytes] = {}

    def event(self, encoder: Encoder, snapshot: bool, node: str | None) -> bytes:
        if node is not None:
            return encoder(WatchEvent(snapshot=snapshot, node_plan=self.part(node)))
        if (encoder, snapshot) not in self._events:
            self._events[encoder, snapshot] = encoder(WatchEvent(snapshot=snapshot, plan=self.plan))
        return self._events[encoder, snapshot]

    def part(self, node: str) -> NodePlan:
        plan = self.plan
        stages = [
            stage.model_copy(update={"beams": self._beams.get((node, stage.index), [])})
            for stage in plan.schedule.stages
        ]
        return NodePlan(
            network=plan.network,
            revision=plan.revision,
            plan_id=plan.plan_id,
            time=plan.time,
            node=node,
            status=self._statuses.get(node, "absent"),
            slot=self._slots.get(node),
            links=self._links.get(node, []),
            schedule=plan.schedule.model_copy(update={"stages": stages}).for_node(node),
        )

    @cached_property
    def _slots(self) -> dict[str, int]:
        return {node.id: node.slot for node in self.plan.nodes}

    @cached_property
    def _statuses(self) -> dict[str, Status]:
        groups: dict[Status, list[str]] = {"live": [*self._slots], "stale": self.plan.stale, "lost": self.plan.lost}
        return {node: status for status, nodes in groups.items() for node in nodes}

    @cached_property
    def _links(self) -> dict[str, list[Link]]:
        links = defaultdict(list)
        for link in self.plan.links:
            for node in link.key:
                links[node].append(link)
        return links

    @cached_property
    def _beams(self) -> dict[tuple[str, int], list[BeamCommand]]:
        beams = defaultdict(list)
        for stage in self.plan.schedule.stages:
            for beam in stage.beams:
                beams[beam.node, stage.index].append(beam)
        return beams

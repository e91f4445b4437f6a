"""Other shapes of a stored plan: in figures, and for other tools."""

import json
from datetime import datetime

from meshsteer.control.answers import Export, NetworkPlan, Summary
from meshsteer.control.reports import as_time
from meshsteer.control.state import Draft
from meshsteer.errors import InvalidError
from meshsteer.exports.geojson import to_geojson
from meshsteer.exports.netjson import to_netjson
from meshsteer.metrics import NetworkFigures
from meshsteer.planning.plan import Churn


def summarize(draft: Draft, plan: NetworkPlan, before: Summary | None, now: datetime) -> Summary:
    """The figures of a new revision."""
    split = {node for split in plan.splits for part in split.parts for node in part}
    parts = [island for island in plan.islands if split.isdisjoint(island)]
    parts += [part for split in plan.splits for part in split.parts]
    gateways, settings = set(plan.gateways), draft.state.settings
    earlier = before.churn if before else Churn()
    return Summary(
        id=plan.network,
        revision=plan.revision,
        nodes=len(plan.nodes),
        stale_nodes=len(plan.stale),
        lost_nodes=len(plan.lost),
        links=len(plan.links),
        links_up=sum(link.planned and link.up is True for link in plan.link_states),
        links_failed=sum(link.retry_at is not None for link in plan.link_states),
        weak_links=len(plan.risks.weak_links),
        bridges=len(plan.risks.bridges),
        thin_margins=len(plan.risks.thin_margins),
        islands=len(plan.islands),
        parts=len(parts),
        gateways=len(gateways),
        lost_gateways=len(gateways - {node.id for node in plan.nodes}),
        nodes_without_gateway=sum(len(part) for part in parts if gateways and gateways.isdisjoint(part)),
        capacity_mbps=plan.estimated_capacity_mbps,
        sum_rate_mbps=plan.sum_rate_mbps,
        churn=Churn(**{kind: count + getattr(earlier, kind) for kind, count in plan.churn}),
        expects_reports=bool(plan.nodes) and settings.clock == "wall" and settings.silence.enabled,
        planned_at=now,
        reported_at=before.reported_at if before else None,
    )


def with_report_time(summary: Summary, reported_wall_s: float | None) -> Summary:
    return summary if reported_wall_s is None else summary.model_copy(update={"reported_at": as_time(reported_wall_s)})


def figures(summary: Summary, now: datetime) -> NetworkFigures:
    ages = {
        "plan_age_seconds": (now - summary.planned_at).total_seconds(),
        "report_age_seconds": (now - summary.reported_at).total_seconds() if summary.reported_at else None,
    }
    return NetworkFigures(summary.id, vars(summary) | ages, summary.churn)


def export(plan: NetworkPlan, form: str) -> Export:
    if form == "netjson":
        return Export(
            media_type="application/json", text=json.dumps(to_netjson(plan.positions, plan, label=plan.network))
        )
    try:
        return Export(media_type="application/geo+json", text=json.dumps(to_geojson(plan.positions, plan)))
    except ValueError as error:
        raise InvalidError(f"format: {error}") from None

"""Every Prometheus metric. Labels never hold node ids or raw paths."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from meshsteer.planning.plan import Chooser, Churn, Mode
from meshsteer.planning.problem import Outcome

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.035, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_COUNTS = (1, 2, 4, 8, 16, 32, 64, 128, 256)

# Each is `meshsteer_network_<name>{network}`.
NETWORK_GAUGES = {
    "revision": "Revision of the current plan.",
    "nodes": "Nodes in the plan, stale ones included.",
    "stale_nodes": "Silent nodes that are still in the plan.",
    "lost_nodes": "Nodes that left the plan through silence, and were not removed.",
    "links": "Planned links.",
    "links_up": "Planned links that radios report up.",
    "links_failed": "Links that radios reported down, and that wait for a retry.",
    "weak_links": "Planned links that carry nothing.",
    "bridges": "Links whose loss would split an island.",
    "thin_margins": "Bridges that lack the fade margin.",
    "islands": "Sets of nodes that in-range hops can join.",
    "parts": "Sets of nodes that planned links do join; over 1 is a partition.",
    "gateways": "Nodes marked as gateways.",
    "lost_gateways": "Gateways that are not in the plan.",
    "nodes_without_gateway": "Nodes that no planned path joins to a gateway; 0 where none is marked.",
    "capacity_mbps": "Estimated capacity of the plan.",
    "sum_rate_mbps": "Sum of the plan's link rates.",
    "plan_age_seconds": "Wall time since the current plan was made.",
    "report_age_seconds": "Wall time since the last believed report; absent before the first.",
    "expects_reports": "1 if the network has nodes and runs its silence timers on the wall clock.",
}


class Metrics:
    """The metrics of one running service."""

    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        own: dict[str, Any] = {"namespace": "meshsteer", "registry": self._registry}
        self.info = Gauge("info", "The release, and what runs the model.", ["version", "backend", "device"], **own)
        self.ready = Gauge("ready", "1 when /readyz says yes.", **own)
        self.store_up = Gauge("store_up", "1 when the database answers, and took the last write.", **own)
        self.networks = Gauge("networks", "Stored networks.", **own)
        self.network_damaged = Gauge(
            "network_damaged", "1 for each network whose stored record was found unreadable.", ["network"], **own
        )
        self.requests = Counter(
            "requests", "Requests, by `ok` or error code.", ["transport", "operation", "code"], **own
        )
        self.request_seconds = Histogram(
            "request_seconds", "Time to answer, watches aside.", ["transport", "operation"], buckets=_SECONDS, **own
        )
        self.streams = Gauge("streams", "Open watches and report streams.", **own)
        self.queue_depth = Gauge("queue_depth", "Requests that wait for a plan or are being planned.", **own)
        self.stage_seconds = Histogram("stage_seconds", "Time by stage of a plan.", ["stage"], buckets=_SECONDS, **own)
        self.merged_requests = Histogram("merged_requests", "Requests that one plan answers.", buckets=_COUNTS, **own)
        self.batch_size = Histogram("batch_size", "Size of each batch that the model runs.", buckets=_COUNTS, **own)
        self.plans = Counter("plans", "Plans made.", ["mode", "method"], **own)
        self.fallbacks = Counter("fallbacks", "Plans made by another method than the one asked for.", **own)
        self.plan_failures = Counter("plan_failures", "Times that a worker failed and gave no plan.", **own)
        self.corrections = Counter("corrections", "Links that the correction changed.", ["kind"], **own)
        self.churn = Counter("churn", "Changes between stored plans.", ["kind"], **own)
        self.reports = Counter("reports", "Node and link reports, by `believed` or why not.", ["outcome"], **own)
        self.conflicts = Counter("commit_conflicts", "Plans made again because another replica wrote first.", **own)
        # A series must start at 0 for `rate` to see its first step.
        for mode in get_args(Mode):
            for method in get_args(Chooser):
                self.plans.labels(mode, method)
        for kind in Churn.model_fields:
            self.churn.labels(kind)
        for kind in ("slot", "sector", "weak", "reconnect"):
            self.corrections.labels(kind)

    def observe_plan(self, outcome: Outcome) -> None:
        self.plans.labels(outcome.plan.mode, outcome.plan.method).inc()
        self.fallbacks.inc(outcome.model_failed)
        for stage, seconds in outcome.stage_seconds.items():
            self.stage_seconds.labels(stage).observe(seconds)
        for kind, count in outcome.corrections.items():
            self.corrections.labels(kind).inc(count)

    def observe_revision(self, churn: Churn, requests: int) -> None:
        self.merged_requests.observe(requests)
        for kind, count in churn:
            self.churn.labels(kind).inc(count)

    def page(self, networks: Iterable["NetworkFigures"]) -> bytes:
        """The text that Prometheus scrapes."""
        return generate_latest(self._registry) + generate_latest(_NetworkCollector(list(networks)))


@dataclass(frozen=True)
class NetworkFigures:
    id: str
    gauges: Mapping[str, float | None]
    churn: Churn
    """Since the network was created."""


@dataclass(frozen=True)
class _NetworkCollector(Collector):
    """Made from the database at each scrape, so all replicas agree and a deleted network leaves no series."""

    networks: list[NetworkFigures]

    def collect(self) -> Iterator[Metric]:
        for name, meaning in NETWORK_GAUGES.items():
            gauge = GaugeMetricFamily(f"meshsteer_network_{name}", meaning, labels=["network"])
            for network in self.networks:
                if (value := network.gauges[name]) is not None:
                    gauge.add_metric([network.id], value)
            yield gauge
        churn = CounterMetricFamily("meshsteer_network_churn", "Changes between plans.", labels=["network", "kind"])
        for network in self.networks:
            for kind, count in network.churn:
                churn.add_metric([network.id, kind], count)
        yield churn

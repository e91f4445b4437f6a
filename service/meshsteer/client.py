"""A typed client for the REST API, which retries and resumes."""

import json
import random
import ssl
import time
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, Literal, Self
from urllib.parse import quote

import httpx
from pydantic import ValidationError

from meshsteer.api import operations
from meshsteer.api.operations import Answer, Operation
from meshsteer.control import requests
from meshsteer.control.answers import Network, NetworkPlan, NodePlan, ScheduledPlan, Summary, WatchEvent
from meshsteer.control.config import NetworkSettings
from meshsteer.control.reports import LinkReport, NodeReport
from meshsteer.errors import ERRORS, OverloadedError, Refusal, ServiceError, UnavailableError
from meshsteer.fields import Message
from meshsteer.planning.constraints import Constraints

_PASSING = (httpx.TransportError, UnavailableError, OverloadedError)
_LONGEST_PAUSE_S = 2.0
# The service sends a heartbeat every 10 s.
_WATCH_SILENCE_S = 25.0


class Client:
    """A refusal is raised as its class in `meshsteer.errors`.

    A lost connection, an overload or an outage is retried for `retry_s`, on each of the URLs in turn, and then raised
    as `UnavailableError` or `OverloadedError`. A watch retries for ever.
    """

    def __init__(
        self,
        url: str | Sequence[str] = "http://127.0.0.1:8080",
        token: str | None = None,
        *,
        retry_s: float = 30.0,
        timeout_s: float = 120.0,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self._urls = deque(each.rstrip("/") for each in ([url] if isinstance(url, str) else url))
        self._retry_s = retry_s
        headers = {"authorization": f"Bearer {token}"} if token else {}
        self._http = httpx.Client(headers=headers, timeout=httpx.Timeout(timeout_s, connect=3), verify=tls or True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def plan(self, request: requests.PlanRequest) -> ScheduledPlan:
        return self._call(operations.PLAN, request)

    def put_network(self, network: str, settings: NetworkSettings) -> Network:
        return self._call(operations.PUT_NETWORK, requests.PutNetworkRequest(network=network, **vars(settings)))

    def get_network(self, network: str) -> Network:
        return self._call(operations.GET_NETWORK, requests.NetworkRequest(network=network))

    def list_networks(self, page_size: int = 100) -> Iterator[Summary]:
        """All of them, a page at a time."""
        token = None
        while True:
            request = requests.ListNetworksRequest(page_size=page_size, page_token=token)
            page = self._call(operations.LIST_NETWORKS, request)
            yield from page.networks
            if (token := page.next_page_token) is None:
                return

    def delete_network(self, network: str) -> None:
        self._call(operations.DELETE_NETWORK, requests.NetworkRequest(network=network))

    def report(self, network: str, nodes: Sequence[NodeReport] = (), links: Sequence[LinkReport] = ()) -> NetworkPlan:
        return self._call(operations.REPORT, requests.ReportRequest(network=network, nodes=[*nodes], links=[*links]))

    def remove_node(self, network: str, node: str) -> NetworkPlan:
        return self._call(operations.REMOVE_NODE, requests.NodeRequest(network=network, node=node))

    def get_plan(self, network: str, revision: int | None = None) -> NetworkPlan:
        return self._call(operations.GET_PLAN, requests.GetPlanRequest(network=network, revision=revision))

    def get_node_plan(self, network: str, node: str) -> NodePlan:
        return self._call(operations.GET_NODE_PLAN, requests.NodeRequest(network=network, node=node))

    def put_constraints(self, network: str, constraints: Constraints) -> NetworkPlan:
        request = requests.PutConstraintsRequest(network=network, **vars(constraints))
        return self._call(operations.PUT_CONSTRAINTS, request)

    def edit_constraints(self, request: requests.EditConstraintsRequest) -> NetworkPlan:
        return self._call(operations.EDIT_CONSTRAINTS, request)

    def adopt(self, request: requests.AdoptRequest) -> NetworkPlan:
        return self._call(operations.ADOPT, request)

    def replan(self, network: str) -> NetworkPlan:
        return self._call(operations.REPLAN, requests.NetworkRequest(network=network))

    def what_if(self, request: requests.WhatIfRequest) -> ScheduledPlan:
        return self._call(operations.WHAT_IF, request)

    def export(self, network: str, form: Literal["netjson", "geojson"]) -> dict[str, Any]:
        return dict(json.loads(self._send(operations.EXPORT, requests.ExportRequest(network=network, format=form))))

    def watch(
        self, network: str, node: str | None = None, after: NetworkPlan | NodePlan | None = None
    ) -> Iterator[WatchEvent]:
        """Every plan in order, across reconnections. Ends with `NotFoundError` when the network is deleted."""
        pause_s = 0.0
        while True:
            resume = {"after_revision": after.revision, "after_plan_id": after.plan_id} if after else {}
            request = requests.WatchRequest.model_validate({"network": network, "node": node, **resume})
            try:
                for event in self._events(request):
                    after, pause_s = event.plan or event.node_plan, 0.0
                    yield event
            except _PASSING:
                pass
            pause_s = self._back_off(pause_s)

    def _events(self, request: requests.WatchRequest) -> Iterator[WatchEvent]:
        timeout = httpx.Timeout(_WATCH_SILENCE_S, connect=3)
        with self._http.stream(**self._arguments(operations.WATCH, request), timeout=timeout) as response:
            if not response.is_success:
                raise _refusal(response.read(), response.status_code)
            # Not `iter_lines`, which also splits at the Unicode line ends that an id may hold.
            rest = b""
            for chunk in response.iter_bytes():
                *events, rest = (rest + chunk).split(b"\n\n")
                for event in events:
                    kind, _, data = event.partition(b"\ndata: ")
                    if kind == b"event: error":
                        raise _refusal(data, response.status_code)
                    if data:
                        yield WatchEvent.model_validate_json(data, extra="ignore")

    def _call(self, operation: Operation[Answer], request: Message) -> Answer:
        # A later release of the service may send more fields.
        return operation.answer.model_validate_json(self._send(operation, request), extra="ignore")

    def _send(self, operation: Operation[Message], request: Message) -> bytes:
        pause_s, give_up_s = 0.0, None
        while True:
            try:
                response = self._http.request(**self._arguments(operation, request))
                if not response.is_success:
                    raise _refusal(response.content, response.status_code)
                return response.content
            except _PASSING as error:
                give_up_s = give_up_s or time.monotonic() + self._retry_s
                if time.monotonic() < give_up_s:
                    pause_s = self._back_off(pause_s)
                elif isinstance(error, ServiceError):
                    raise
                else:
                    raise UnavailableError(f"cannot reach {self._urls[0]}: {error}") from error

    def _arguments(self, operation: Operation[Message], request: Message) -> dict[str, Any]:
        fields = request.model_dump(mode="json", exclude_none=True)
        # Dots too, or an id of ".." would climb the path.
        in_path = {name: quote(fields.pop(name), safe="").replace(".", "%2E") for name in operation.path_fields}
        url = self._urls[0] + operation.path.replace(":path", "").format(**in_path)
        return {"method": operation.verb, "url": url, "json" if operation.has_body else "params": fields}

    def _back_off(self, pause_s: float) -> float:
        """Turn to the next URL and wait, and return the next pause. Jitter keeps a fleet from returning at once."""
        self._urls.rotate(-1)
        time.sleep(pause_s * random.uniform(0.5, 1))
        return min(2 * pause_s or 0.05, _LONGEST_PAUSE_S)


def _refusal(body: bytes, status: int) -> ServiceError:
    try:
        refusal = Refusal.model_validate_json(body, extra="ignore")
    except ValidationError:  # from a proxy, or from something that is not this service
        return (UnavailableError if status in (502, 503, 504) else ServiceError)(f"the server answered HTTP {status}")
    return ERRORS.get(refusal.code, ServiceError)(refusal.detail)

"""The API. Routes, gRPC methods, the OpenAPI description, the proto file and the client all come from this table."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Literal, TypeVar

from meshsteer.control import answers, requests
from meshsteer.control.answers import NetworkPlan, ScheduledPlan
from meshsteer.control.requests import NetworkRequest, NodeRequest
from meshsteer.fields import Message

Role = Literal["read", "report", "admin"]
Answer = TypeVar("Answer", bound=Message, covariant=True)


@dataclass(frozen=True)
class Operation(Generic[Answer]):
    name: str
    """Of the `Controller` method that does it."""
    verb: str
    path: str
    role: Role
    """The least that a token needs."""
    request: type[Message]
    answer: type[Answer]

    @property
    def rpc(self) -> str:
        return self.name.title().replace("_", "")

    @cached_property
    def path_fields(self) -> list[str]:
        return re.findall(r"{(\w+)", self.path)

    @cached_property
    def has_body(self) -> bool:
        """If not, the fields that are not in the path are in the query."""
        return self.verb != "GET" and bool(self.request.model_fields.keys() - self.path_fields)


_NETWORK = "/v1/networks/{network}"
_NODE = _NETWORK + "/nodes/{node:path}"  # A node's id may hold a slash.
_CONSTRAINTS = _NETWORK + "/constraints"

PLAN = Operation("plan", "POST", "/v1/plan", "read", requests.PlanRequest, ScheduledPlan)
LIST_NETWORKS = Operation(
    "list_networks", "GET", "/v1/networks", "read", requests.ListNetworksRequest, answers.NetworkList
)
PUT_NETWORK = Operation("put_network", "PUT", _NETWORK, "admin", requests.PutNetworkRequest, answers.Network)
GET_NETWORK = Operation("get_network", "GET", _NETWORK, "read", NetworkRequest, answers.Network)
DELETE_NETWORK = Operation("delete_network", "DELETE", _NETWORK, "admin", NetworkRequest, answers.Deleted)
REPORT = Operation("report", "POST", _NETWORK + "/positions", "report", requests.ReportRequest, NetworkPlan)
REMOVE_NODE = Operation("remove_node", "DELETE", _NODE, "report", NodeRequest, NetworkPlan)
GET_PLAN = Operation("get_plan", "GET", _NETWORK + "/plan", "read", requests.GetPlanRequest, NetworkPlan)
GET_NODE_PLAN = Operation("get_node_plan", "GET", _NODE, "read", NodeRequest, answers.NodePlan)
WATCH = Operation("watch", "GET", _NETWORK + "/watch", "read", requests.WatchRequest, answers.WatchEvent)
PUT_CONSTRAINTS = Operation(
    "put_constraints", "PUT", _CONSTRAINTS, "admin", requests.PutConstraintsRequest, NetworkPlan
)
EDIT_CONSTRAINTS = Operation(
    "edit_constraints", "PATCH", _CONSTRAINTS, "admin", requests.EditConstraintsRequest, NetworkPlan
)
ADOPT = Operation("adopt", "POST", _NETWORK + "/adopt", "admin", requests.AdoptRequest, NetworkPlan)
REPLAN = Operation("replan", "POST", _NETWORK + "/replan", "admin", NetworkRequest, NetworkPlan)
WHAT_IF = Operation("what_if", "POST", _NETWORK + "/what-if", "read", requests.WhatIfRequest, ScheduledPlan)
EXPORT = Operation("export_plan", "GET", _NETWORK + "/export/{format}", "read", requests.ExportRequest, answers.Export)

OPERATIONS: list[Operation[Message]] = [value for value in list(globals().values()) if isinstance(value, Operation)]

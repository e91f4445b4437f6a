"""Generated requests find no fault of the service's own."""

import os
from dataclasses import replace

import grpc
import pytest
import schemathesis
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message_factory import GetMessageClass
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from meshsteer.api.openapi import describe_api
from meshsteer.api.operations import OPERATIONS, WATCH
from meshsteer.api.rpc import SERVICE
from meshsteer.planning.planner import Planner
from meshsteer.runtime.engine import Engine
from tests.support.networks import SETTINGS, square
from tests.support.services import running_service
from tests.support.transports import Grpc, Rest

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 15))
QUICK = settings(
    max_examples=EXAMPLES,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)
UNARY = [operation for operation in OPERATIONS if operation is not WATCH]
WORDS = ["a", "b", "c", "d", "", "wall", "reports", "greedy", "search", "gateways", "netjson", "geojson"]
USUAL = {"radio", "max_range_m", "nodes", "id", "x_m", "y_m", "a", "b", "up", "node", "slot", "antenna", "format"}
REFUSALS = {grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.NOT_FOUND}


class HastyPlanner(Planner):
    """Generated options may ask for a minute's work."""

    def plan(self, problem):
        return super().plan(replace(problem, options=problem.options.model_copy(update={"time_budget_ms": 1.0})))


@pytest.fixture(scope="module")
def fuzzed(tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("fuzzed"), load=lambda *_: Engine(HastyPlanner(None))) as service:
        yield service


@pytest.fixture
def rest(fuzzed):
    with Rest(fuzzed) as connected:
        connected.put_network(network="n", **SETTINGS)
        connected.delete_network(network="n")
        connected.put_network(network="n", **SETTINGS)
        connected.report(network="n", nodes=square())
        yield connected


@pytest.mark.parametrize("operation", UNARY, ids=lambda operation: operation.name)
def test_schemathesis_finds_no_server_error(fuzzed, rest, operation):
    described = schemathesis.openapi.from_dict(describe_api())[operation.path.replace(":path", "")][operation.verb]

    @QUICK
    @given(st.one_of(described.as_strategy(mode) for mode in schemathesis.GenerationMode))
    def holds(case):
        if operation.path_fields:
            case.path_parameters["network"] = "n"
        checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
        case.call_and_validate(base_url=fuzzed.url, checks=checks)

    holds()


def messages(descriptor):
    """Fields for a protobuf message: mostly plausible, so that many get past validation."""
    if descriptor.name == "Timestamp":
        return st.fixed_dictionaries({"seconds": st.integers(0, 2**33) | st.integers(-(2**63), 2**63 - 1)})
    scalars = {
        FieldDescriptor.TYPE_DOUBLE: st.floats(0, 90) | st.floats(1, 3000) | st.floats(),
        FieldDescriptor.TYPE_INT64: st.integers(0, 3) | st.integers(-(2**63), 2**63 - 1),
        FieldDescriptor.TYPE_BOOL: st.booleans(),
        FieldDescriptor.TYPE_STRING: st.sampled_from(WORDS) | st.text(max_size=3),
    }
    usual, rare = {}, {}
    for field in descriptor.fields:
        values = messages(field.message_type) if field.message_type else scalars[field.type]
        (usual if field.name in USUAL else rare)[field.name] = (
            st.lists(values, max_size=3) if field.is_repeated else values
        )
    few = st.lists(st.sampled_from(sorted(rare)), max_size=2) if rare else st.just([])
    return few.flatmap(lambda names: st.fixed_dictionaries(usual | {name: rare[name] for name in names}))


@pytest.mark.parametrize("operation", UNARY, ids=lambda operation: operation.name)
def test_generated_grpc_requests_are_answered_or_refused(fuzzed, rest, operation):
    descriptor = SERVICE.methods_by_name[operation.rpc].input_type

    @settings(QUICK, max_examples=2 * EXAMPLES)
    @given(messages(descriptor), st.just(b"") | st.just(b"") | st.binary(max_size=6))
    def holds(fields, noise):
        request = GetMessageClass(descriptor)(**fields | ({"network": "n"} if operation.path_fields else {}))
        answer = rpc.connection.unary_unary(f"/{SERVICE.full_name}/{operation.rpc}").future(
            request.SerializeToString() + noise, timeout=60
        )
        assert answer.code() in {grpc.StatusCode.OK, *REFUSALS}, answer.details()

    with Grpc(fuzzed) as rpc:
        holds()

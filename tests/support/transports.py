"""REST and gRPC behind one face, so that one test runs on both: `api.report(network=..., nodes=[...])`."""

import json
from contextlib import contextmanager
from functools import partial
from urllib.parse import quote

import grpc
import httpx
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass
from prometheus_client.parser import text_string_to_metric_families

from meshsteer.api.operations import EXPORT, OPERATIONS, WATCH
from meshsteer.api.protos import to_fields, wrap_groups
from meshsteer.api.rpc import SERVICE
from meshsteer.errors import ERRORS
from meshsteer.v1.meshsteer_pb2_grpc import ControllerStub

TIMEOUT_S = 60
BY_NAME = {operation.name: operation for operation in OPERATIONS}
STATUS_OF_HTTP = {error.http_status: error.grpc_status for error in ERRORS.values()}


class RefusedError(Exception):
    """Reads as `INVALID_ARGUMENT: nodes[0].x_m: ...` on either transport."""

    def __init__(self, status, detail):
        super().__init__(f"{status}: {detail}")


class Transport:
    def __getattr__(self, name):
        return partial(self.call, BY_NAME[name])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()


class Rest(Transport):
    def __init__(self, service, token=None, **options):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        limits = httpx.Limits(max_connections=None)
        options = {"verify": False} | options  # Loading the public authorities is slow, and they sign nothing here.
        self.connection = httpx.Client(
            base_url=service.url, headers=headers, timeout=TIMEOUT_S, limits=limits, **options
        )

    def call(self, operation, **fields):
        response = self.connection.request(**self._arguments(operation, fields))
        self._check(response)
        if operation is EXPORT:
            return {"media_type": response.headers["content-type"], "text": response.text}
        return response.json()

    @contextmanager
    def watch(self, **fields):
        with self.connection.stream(**self._arguments(WATCH, fields)) as response:
            self._check(response)
            yield self._events(response)

    def _events(self, response):
        for line in response.iter_lines():
            if line.startswith("data: "):
                event = json.loads(line.removeprefix("data: "))
                if "code" in event:
                    raise RefusedError(ERRORS[event["code"]].grpc_status, event["detail"])
                yield event

    def _arguments(self, operation, fields):
        in_path = {name: quote(fields.pop(name), safe="") for name in operation.path_fields}
        arguments = {"method": operation.verb, "url": operation.path.replace(":path", "").format(**in_path)}
        if operation.has_body:
            return arguments | {"content": json.dumps(fields), "headers": {"content-type": "application/json"}}
        return arguments | {"params": fields}

    def _check(self, response):
        if not response.is_success:
            raise RefusedError(STATUS_OF_HTTP[response.status_code], json.loads(response.read())["detail"])


class Grpc(Transport):
    def __init__(self, service, token=None, credentials=None):
        target, options = service.grpc_target, [("grpc.use_local_subchannel_pool", 1)]
        self.connection = (
            grpc.secure_channel(target, credentials, options) if credentials else grpc.insecure_channel(target, options)
        )
        self.stub = ControllerStub(self.connection)
        self.options = {"timeout": TIMEOUT_S, "metadata": [("authorization", f"Bearer {token}")] if token else []}

    def call(self, operation, **fields):
        with grpc_refusals():
            answer = getattr(self.stub, operation.rpc)(grpc_request(operation, fields), **self.options)
        return as_in_rest(operation, answer)

    @contextmanager
    def watch(self, **fields):
        stream = self.stub.Watch(grpc_request(WATCH, fields), **self.options)
        try:
            yield self._events(stream)
        finally:
            stream.cancel()

    def _events(self, stream):
        with grpc_refusals():
            for event in stream:
                yield as_in_rest(WATCH, event)


def grpc_request(operation, fields):
    descriptor = SERVICE.methods_by_name[operation.rpc].input_type
    # Protobuf's JSON spells these as strings.
    text = json.dumps(wrap_groups(fields, descriptor)).replace(": NaN", ': "NaN"').replace(": Infinity", ': "Infinity"')
    return json_format.Parse(text, GetMessageClass(descriptor)())


def as_in_rest(operation, answer):
    fields = to_fields(answer)
    for name in fields.keys() - operation.answer.model_fields.keys():
        assert fields.pop(name) == []
    return operation.answer.model_validate(fields).model_dump(mode="json", exclude_none=True)


@contextmanager
def grpc_refusals():
    try:
        yield
    except grpc.RpcError as error:
        raise RefusedError(error.code().name, error.details()) from None


def metric(service, name, **labels):
    """The sum of the samples with these labels, or None if there is none."""
    with Rest(service) as rest:
        families = text_string_to_metric_families(rest.connection.get("/metrics").raise_for_status().text)
    samples = [sample for family in families for sample in family.samples if sample.name in (name, f"meshsteer_{name}")]
    values = [sample.value for sample in samples if labels.items() <= sample.labels.items()]
    return sum(values) if values else None

"""Write the proto file from the service's models, and the Python stubs from the proto file.

Run `python proto/generate.py` after changing a request or an answer. Fields keep the numbers that the proto file
gives them, and the number of a removed field is never used again.
"""

import re
import sys
import textwrap
from collections.abc import Iterator
from importlib import resources
from inspect import cleandoc, getdoc
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from grpc_tools import protoc
from pydantic import AwareDatetime
from pydantic.fields import FieldInfo

from meshsteer.api.operations import OPERATIONS, WATCH
from meshsteer.control.answers import NetworkPlan
from meshsteer.fields import Message
from meshsteer.planning.plan import Plan
from meshsteer.runtime.controller import Controller

ROOT = Path(__file__).parents[1]
PROTO = ROOT / "proto/meshsteer/v1/meshsteer.proto"
SCALARS = {float: "double", int: "int64", bool: "bool", str: "string", AwareDatetime: "google.protobuf.Timestamp"}

OPENING = """\
// Written by proto/generate.py from the service's models. docs/api.md explains the API.
// Fields have the names, units and defaults that they have in REST. An unset field is absent, not zero.
syntax = "proto3";

package meshsteer.v1;

import "google/protobuf/timestamp.proto";

// An answer to a change means that the change and its plan are durable. After UNAVAILABLE or RESOURCE_EXHAUSTED,
// the client waits and sends the same request again, to any replica. But do not resend a message that is over the size
// limit: gRPC itself refuses it with RESOURCE_EXHAUSTED and the words "larger than max", and always will. Split it.
service Controller {
"""
STREAMS = """\
  // Reports in, plans out: one answer for each message, in order, as from Report. Each may name any network, and
  // consecutive messages for one network share a plan if they wait together. A refusal ends the stream: it is that of
  // the first unanswered message, and no later one is applied. The client opens another, and sends again what was not
  // answered, leaving out a message that was refused as invalid or for its size.
  rpc StreamReports(stream ReportRequest) returns (stream NetworkPlan);
}

// Some nodes, sorted by id.
message NodeGroup {
  repeated string nodes = 1;
}
"""


def write_proto(existing: str) -> str:
    models: list[type[Message]] = []
    text = OPENING
    for operation in OPERATIONS:
        request, answer = type_name(operation.request, models), type_name(operation.answer, models)
        text += comment(f"{getdoc(getattr(Controller, operation.name))} Needs the {operation.role} role.", "  ")
        text += f"  rpc {operation.rpc}({request}) returns ({'stream ' * (operation is WATCH)}{answer});\n\n"
    text += STREAMS
    for model in models:  # grows as it goes
        body = re.search(rf"^message {model.__name__} {{(.*?)^}}", existing, re.MULTILINE | re.DOTALL)
        about = model.__doc__ or ""
        if model is NetworkPlan:
            about += " A plan that is not stored has only the fields up to `schedule`."
        text += f"\n{comment(about, '')}message {model.__name__} {{\n"
        text += "".join(field_lines(model, body[1] if body else "", models)) + "}\n"
    return text


def field_lines(model: type[Message], existing: str, models: list[type[Message]]) -> Iterator[str]:
    numbers = {name: int(number) for name, number in re.findall(r"(\w+) = (\d+);", existing)}
    used = {*numbers.values(), *map(int, re.findall(r"reserved (\d+);", existing))}
    for name, field in model.model_fields.items():
        used.add(numbers.setdefault(name, max(used, default=0) + 1))
        kind = bare(field.annotation)
        if get_origin(kind) is list:
            declared = f"repeated {type_name(bare(get_args(kind)[0]), models)}"
        else:
            declared = type_name(kind, models)
            declared = f"optional {declared}" if declared.islower() else declared
        yield f"{comment(about_field(field, kind), '  ')}  {declared} {name} = {numbers[name]};\n"
    for number in sorted(used - {numbers[name] for name in model.model_fields}):
        yield f"  reserved {number};\n"


def about_field(field: FieldInfo, kind: Any) -> str:
    kind = bare(get_args(kind)[0]) if get_origin(kind) is list else kind
    choices = f" One of: {', '.join(get_args(kind))}." if get_origin(kind) is Literal else ""
    default = f" Default: {field.default}." if isinstance(field.default, float | int | str) and field.default else ""
    return (field.description or "") + choices + default


def bare(kind: Any) -> Any:
    """Without its constraints, and without None."""
    if get_origin(kind) in (Annotated, Union, UnionType):
        return bare(next(choice for choice in get_args(kind) if choice is not NoneType))
    return kind


def type_name(kind: Any, models: list[type[Message]]) -> str:
    if get_origin(kind) is Literal:
        return "string"
    if get_origin(kind) is list:
        return "NodeGroup"
    if kind in SCALARS:
        return SCALARS[kind]
    # One message for every plan, so that any can be sent back as `previous`.
    model = NetworkPlan if issubclass(kind, Plan) else kind
    if model not in models:
        models.append(model)
    return str(model.__name__)


def comment(text: str, indent: str) -> str:
    lines = textwrap.wrap(cleandoc(text).strip(), 120, initial_indent=f"{indent}// ", subsequent_indent=f"{indent}// ")
    return "".join(line + "\n" for line in lines)


def write_stubs(folder: Path) -> int:
    outputs = [f"--{kind}_out={folder}" for kind in ("python", "pyi", "grpc_python")]
    includes = [f"-I{ROOT / 'proto'}", f"-I{resources.files('grpc_tools') / '_proto'}"]
    return int(protoc.main(["protoc", *includes, *outputs, str(PROTO)]))


if __name__ == "__main__":
    PROTO.write_text(write_proto(PROTO.read_text()))
    sys.exit(write_stubs(ROOT / "service"))

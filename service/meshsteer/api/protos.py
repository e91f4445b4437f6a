"""Between protobuf messages and the models. Fields have the same names in both, so this needs no list of them."""

from collections.abc import Callable
from datetime import UTC
from functools import cache
from typing import Any

from google.protobuf.message import Message as Proto
from google.protobuf.timestamp_pb2 import Timestamp
from google.protobuf.unknown_fields import UnknownFieldSet

from meshsteer.errors import InvalidError
from meshsteer.fields import Message
from meshsteer.v1.meshsteer_pb2 import NodeGroup

# Protobuf cannot tell an empty list from none. It counts as empty, except where the two differ.
_ABSENT_IF_EMPTY = {"antennas"}


def to_fields(proto: Proto, check_objects: Callable[[int], None] = lambda _: None) -> dict[str, Any]:
    """What the same message would be in JSON, ready to validate."""
    objects = 0

    def convert(message: Proto, path: str) -> Any:
        nonlocal objects
        if len(unknown := UnknownFieldSet(message)):
            raise InvalidError(f"{path[1:] or 'request'}: unknown field number {unknown[0].field_number}")
        if isinstance(message, NodeGroup):
            return list(message.nodes)
        if isinstance(message, Timestamp):
            try:
                return message.ToDatetime(UTC)
            except ValueError:
                raise InvalidError(f"{path[1:]}: not a valid timestamp") from None
        fields: dict[str, Any] = {name: [] for name in _list_names(message.DESCRIPTOR)}
        for field, value in message.ListFields():
            if field.is_repeated:
                check_objects(objects := objects + len(value))
            if field.message_type is None:
                fields[field.name] = list(value) if field.is_repeated else value
            elif field.is_repeated:
                fields[field.name] = [
                    convert(item, f"{path}.{field.name}[{index}]") for index, item in enumerate(value)
                ]
            else:
                fields[field.name] = convert(value, f"{path}.{field.name}")
        return fields

    converted: dict[str, Any] = convert(proto, "")
    return converted


def to_proto(message: Message, proto_type: type[Proto]) -> Proto:
    return proto_type(**wrap_groups(message.model_dump(exclude_none=True), proto_type.DESCRIPTOR))


def wrap_groups(fields: Any, descriptor: Any) -> Any:
    """Protobuf has no list of lists."""
    if descriptor is NodeGroup.DESCRIPTOR:
        return {"nodes": fields}
    for field in _fields_with_groups(descriptor):
        if (value := fields.get(field.name)) is not None:
            inner = field.message_type
            wrapped = [wrap_groups(item, inner) for item in value] if field.is_repeated else wrap_groups(value, inner)
            fields = fields | {field.name: wrapped}
    return fields


@cache
def _list_names(descriptor: Any) -> list[str]:
    return [field.name for field in descriptor.fields if field.is_repeated and field.name not in _ABSENT_IF_EMPTY]


@cache
def _fields_with_groups(descriptor: Any) -> list[Any]:
    nested = [(field, field.message_type) for field in descriptor.fields if field.message_type]
    return [field for field, inner in nested if inner is NodeGroup.DESCRIPTOR or _fields_with_groups(inner)]

"""The OpenAPI description, from the table of operations."""

from functools import cache
from importlib.metadata import version
from inspect import getdoc
from typing import Any

from pydantic.json_schema import models_json_schema

from meshsteer.api.operations import EXPORT, OPERATIONS, WATCH, Operation
from meshsteer.errors import ERRORS, Refusal
from meshsteer.fields import Message
from meshsteer.runtime.controller import Controller

Json = dict[str, Any]

_SCHEMAS = "#/components/schemas/"


@cache
def describe_api() -> Json:
    models: list[type[Message]] = [
        Refusal,
        *(model for operation in OPERATIONS for model in (operation.request, operation.answer)),
    ]
    _, found = models_json_schema([(model, "validation") for model in models], ref_template=_SCHEMAS + "{model}")
    schemas: Json = found["$defs"]
    requests = {operation.request: schemas[operation.request.__name__] for operation in OPERATIONS}
    paths: dict[str, Json] = {}
    for operation in OPERATIONS:
        path = paths.setdefault(operation.path.replace(":path", ""), {})
        path[operation.verb.lower()] = _describe(operation, requests[operation.request])
        schemas.pop(operation.request.__name__, None)
    for path_name, meaning in ("/healthz", "The process is alive."), ("/readyz", "Warmed up and ready to plan."):
        answers = {"200": {"description": meaning}, "default": {"description": "It is not."}}
        paths[path_name] = {"get": {"operationId": path_name[1:], "security": [], "responses": answers}}
    paths["/metrics"] = {"get": {"operationId": "metrics", "responses": {"200": {"description": "For Prometheus."}}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "meshsteer", "version": version("meshsteer")},
        "paths": paths,
        "security": [{"token": []}, {}],
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {
                code: {"description": error.__doc__, "content": _json(Refusal)} for code, error in ERRORS.items()
            },
        },
    }


def _describe(operation: Operation[Message], request: Json) -> Json:
    in_path = operation.path_fields
    others = {name: schema for name, schema in request["properties"].items() if name not in in_path}
    parameters = [_parameter(name, "path", request["properties"][name]) for name in in_path]
    refusals = {str(error.http_status): {"$ref": f"#/components/responses/{code}"} for code, error in ERRORS.items()}
    described: Json = {
        "operationId": operation.name,
        "summary": getdoc(getattr(Controller, operation.name)),
        "description": f"{request.get('description', '')} Needs the {operation.role} role.".strip(),
        "parameters": parameters,
        "responses": {"200": {"description": "Done.", "content": _content(operation)}, **refusals},
    }
    if operation.has_body:
        required = [name for name in request.get("required", []) if name not in in_path]
        body = request | {"properties": others, "required": required}
        described["requestBody"] = {"required": True, "content": {"application/json": {"schema": body}}}
    else:
        parameters += [_parameter(name, "query", schema) for name, schema in others.items()]
    return described


def _parameter(name: str, place: str, schema: Json) -> Json:
    """A query cannot say null: the parameter is left out instead."""
    never_null = schema.get("anyOf", [schema])[0]
    return {
        "name": name,
        "in": place,
        "required": place == "path",
        "description": schema.get("description", ""),
        "schema": never_null,
    }


def _content(operation: Operation[Message]) -> Json:
    if operation is EXPORT:
        return {
            media_type: {"schema": {"type": "object"}} for media_type in ("application/json", "application/geo+json")
        }
    content = _json(operation.answer)
    return {"text/event-stream": content["application/json"]} if operation is WATCH else content


def _json(model: type[Message]) -> Json:
    return {"application/json": {"schema": {"$ref": _SCHEMAS + model.__name__}}}

"""JSON as it is stored and sent."""

from pydantic import BaseModel


def as_json(message: BaseModel) -> bytes:
    """An absent field is left out."""
    return message.__pydantic_serializer__.to_json(message, exclude_none=True)

"""What every request and answer is built from."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field


class Message(BaseModel):
    """Refuses unknown fields and non-finite numbers, and cannot be changed once made."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, use_attribute_docstrings=True)


# Strict, or "nan" and true would pass as numbers.
Number = Annotated[float, Field(strict=True)]
Integer = Annotated[int, Field(strict=True)]
Flag = Annotated[bool, Field(strict=True)]

NodeId = Annotated[str, Field(min_length=1, max_length=128, pattern=r"^[^\x00-\x1f\x7f]+$")]
Slot = Annotated[Integer, Field(ge=0, le=1)]

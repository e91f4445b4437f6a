"""Options that several commands share. The choices are spelt out here so that `--help` imports no models."""

from typing import Annotated, Literal

from typer import Option

RangeM = Annotated[float, Option("--range-m", help="The radio's greatest range, in metres.")]
BeamwidthDeg = Annotated[float | None, Option(help="Width of a beam.", show_default="60")]
Method = Annotated[
    Literal["diffusion", "search", "greedy"] | None, Option(help="What chooses the links.", show_default="diffusion")
]
Effort = Annotated[
    Literal["fast", "balanced", "best"] | None, Option(help="How much work a plan gets.", show_default="balanced")
]
Gateways = Annotated[list[str] | None, Option("--gateway", help="A node where commands enter the mesh. Repeatable.")]
Decimal = Annotated[
    Literal["point", "comma"] | None, Option(help="The decimal mark, if the file leaves it in doubt (1,234).")
]
Dates = Annotated[
    Literal["day-first", "month-first"] | None, Option(help="The order, if the file leaves it in doubt (01/02/2026).")
]


def given(**values: object) -> dict[str, object]:
    """The options that the user set."""
    return {name: value for name, value in values.items() if value is not None}

"""Options that several commands share. The choices are spelt out here so that `--help` imports no models."""

import math
from pathlib import Path
from typing import Annotated, Literal

from typer import BadParameter, Option


def finite(value: float) -> float:
    """NaN passes `min` and `max`."""
    if not math.isfinite(value):
        raise BadParameter("must be a finite number")
    return value


RangeM = Annotated[float, Option("--range-m", help="The radio's greatest range, in metres.")]
BeamwidthDeg = Annotated[float | None, Option(help="Width of a beam.", show_default="60")]
Channels = Annotated[int | None, Option(help="How many channels links may use, up to 8.", show_default="1")]
PowerTrimDb = Annotated[
    float | None, Option(help="How far the planner may turn a beam down to spare other links.", show_default="20")
]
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
Columns = Annotated[
    list[str] | None,
    Option(
        "--column", metavar="FIELD=NAME", help="Read a column as this field, as in id=MMSI or alt_ft=GPS. Repeatable."
    ),
]
IgnoredColumns = Annotated[
    list[str] | None, Option("--ignore-column", metavar="NAME", help="Leave a column out. Repeatable.")
]
Unknown = Annotated[
    list[str] | None,
    Option(metavar="FIELD=NUMBER", help="A number that stands for no value, as in heading=511. Repeatable."),
]

DEFAULT_URL = "http://127.0.0.1:8080"
Url = Annotated[str, Option(envvar="MESHSTEER_URL", help="The service.")]
Token = Annotated[
    str | None, Option(envvar="MESHSTEER_TOKEN", help="An admin token. Other users of a machine can see flags.")
]
TokenFile = Annotated[
    Path | None, Option(envvar="MESHSTEER_TOKEN_FILE", help="A file whose first token to use.", dir_okay=False)
]
Network = Annotated[str, Option(help="The network to create.")]
Replace = Annotated[bool, Option("--replace", help="If that network exists, delete it and its history first.")]
Speed = Annotated[float, Option(min=0, callback=finite, help="Times real time; 0 is as fast as the service answers.")]
Quiet = Annotated[bool, Option("--quiet", help="Print the totals only, without a line for each plan.")]


def given(**values: object) -> dict[str, object]:
    """The options that the user set."""
    return {name: value for name, value in values.items() if value is not None}

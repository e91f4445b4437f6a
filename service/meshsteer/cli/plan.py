"""`meshsteer plan`: one plan for a file of positions, with no service."""

import time
from pathlib import Path
from typing import Annotated, Literal

import typer

from meshsteer.cli import options
from meshsteer.cli.options import given
from meshsteer.cli.output import note, note_ignored, refusals


def plan(
    file: Annotated[Path, typer.Argument(help="CSV or JSON of positions.", exists=True, dir_okay=False)],
    range_m: Annotated[
        float | None, typer.Option(help="The radio's greatest range, in metres. Needed unless the file gives it.")
    ] = None,
    beamwidth_deg: options.BeamwidthDeg = None,
    channels: options.Channels = None,
    power_trim_db: options.PowerTrimDb = None,
    method: options.Method = None,
    effort: options.Effort = None,
    time_budget_ms: Annotated[float | None, typer.Option(help="Spend about this long, whatever the effort.")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same plan.", show_default="0")] = None,
    output: Annotated[
        Literal["table", "json", "netjson", "geojson"], typer.Option("--format", help="What to print.")
    ] = "table",
    picture: Annotated[
        Path | None, typer.Option(help="Also draw the plan to this .png, .svg or .pdf file.", dir_okay=False)
    ] = None,
    columns: options.Columns = None,
    ignored_columns: options.IgnoredColumns = None,
    unknown: options.Unknown = None,
    decimal: options.Decimal = None,
) -> None:
    """Plan links for a file of positions."""
    from meshsteer.cli.render import print_plan, save_picture
    from meshsteer.files.hints import Hints
    from meshsteer.files.positions import read_positions
    from meshsteer.planning.options import Options
    from meshsteer.planning.problem import Problem
    from meshsteer.radio.settings import Radio

    with refusals():
        if picture and picture.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise ValueError("--picture must end in .png, .svg or .pdf")
        content, ignored = read_positions(file, Hints(columns or (), ignored_columns or (), unknown or (), decimal))
        note_ignored(ignored)
        if range_m is None and content.radio is None:
            raise ValueError("the radio's range is needed: pass --range-m")
        flags = given(max_range_m=range_m, beamwidth_deg=beamwidth_deg, channels=channels, power_trim_db=power_trim_db)
        radio = Radio.model_validate(dict(content.radio or ()) | flags)
        choices = Options.model_validate(
            dict(content.options) | given(method=method, effort=effort, time_budget_ms=time_budget_ms, seed=seed)
        )
        # Only now, so that a mistake is answered before the planner loads.
        from meshsteer.cli.planner import located, plan_once

        nodes = located(content.nodes, radio)
        result = plan_once(Problem(radio, nodes, choices, content.constraints.in_force(time.time())))
        if result.fallback_reason:
            note(f"Planned by {result.method}: {result.fallback_reason}")
        print_plan(nodes, result, output)
        if picture:
            save_picture(nodes, result, radio, picture)

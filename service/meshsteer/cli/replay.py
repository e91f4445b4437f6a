"""`meshsteer replay`: a recorded trace against a service."""

from pathlib import Path
from typing import Annotated

import typer

from meshsteer.cli import options
from meshsteer.cli.options import given
from meshsteer.cli.output import note_ignored, refusals, sigterm_interrupts


@sigterm_interrupts()
def replay(
    file: Annotated[Path, typer.Argument(help="CSV of positions with times.", exists=True, dir_okay=False)],
    range_m: options.RangeM,
    beamwidth_deg: options.BeamwidthDeg = None,
    channels: options.Channels = None,
    power_trim_db: options.PowerTrimDb = None,
    method: options.Method = None,
    effort: options.Effort = None,
    gateways: options.Gateways = None,
    remove_absent: Annotated[
        bool, typer.Option("--remove-absent", help="A node with no row at a time leaves, instead of falling silent.")
    ] = False,
    stale_after_s: Annotated[
        float | None, typer.Option(help="Silence after which a node is stale.", show_default="by the trace")
    ] = None,
    lost_after_s: Annotated[
        float | None, typer.Option(help="Silence after which a node leaves the plan.", show_default="by the trace")
    ] = None,
    speed: options.Speed = 0,
    network: options.Network = "replay",
    replace: options.Replace = False,
    url: options.Url = options.DEFAULT_URL,
    token: options.Token = None,
    token_file: options.TokenFile = None,
    columns: options.Columns = None,
    ignored_columns: options.IgnoredColumns = None,
    unknown: options.Unknown = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    quiet: options.Quiet = False,
) -> None:
    """Send a recorded trace to a service, on the trace's own clock."""
    from meshsteer.cli import session
    from meshsteer.files.hints import Hints
    from meshsteer.files.traces import read_trace
    from meshsteer.simulation import driver

    with refusals():
        radio = given(max_range_m=range_m, beamwidth_deg=beamwidth_deg, channels=channels, power_trim_db=power_trim_db)
        settings = session.network_settings("reports", radio, given(method=method, effort=effort))
        trace = read_trace(file, Hints(columns or (), ignored_columns or (), unknown or (), decimal, dates))
        note_ignored(trace.ignored)
        silence = session.silence_for(trace.slowest_interval_s(), stale_after_s, lost_after_s)
        settings = settings.model_copy(update={"silence": silence})
        if absent := set(gateways or []).difference(*trace.fixes.values()):
            raise ValueError(f"--gateway: the trace has no node {min(absent)!r}")
        with session.connect(url, token, token_file) as client:
            session.create_network(client, network, settings, gateways or [], replace=replace)
            plans = driver.replay(client, network, driver.paced(trace, speed), remove_absent=remove_absent)
            session.print_plans(plans, quiet=quiet)

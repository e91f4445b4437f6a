"""`meshsteer simulate`: a moving fleet against a service."""

from itertools import islice
from typing import Annotated, Literal

import typer

from meshsteer.cli import options
from meshsteer.cli.options import given
from meshsteer.cli.output import refusals, sigterm_interrupts


@sigterm_interrupts()
def simulate(
    kind: Annotated[Literal["swarm", "convoy"], typer.Argument(help="Aircraft on patrol, or a column.")] = "swarm",
    nodes: Annotated[int, typer.Option(min=1, max=2048, help="How many. The first is the gateway.")] = 16,
    range_m: options.RangeM = 2000,
    beamwidth_deg: options.BeamwidthDeg = None,
    channels: options.Channels = None,
    power_trim_db: options.PowerTrimDb = None,
    method: options.Method = None,
    effort: options.Effort = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same motion.")] = 0,
    interval_s: Annotated[
        float, typer.Option(min=0.01, max=60, callback=options.finite, help="Simulated time between reports.")
    ] = 1,
    steps: Annotated[
        int | None, typer.Option(min=1, help="Stop after this many reports.", show_default="never")
    ] = None,
    speed: options.Speed = 1,
    network: options.Network = "demo",
    replace: options.Replace = False,
    url: options.Url = options.DEFAULT_URL,
    token: options.Token = None,
    token_file: options.TokenFile = None,
    quiet: options.Quiet = False,
) -> None:
    """Fly a swarm or drive a convoy against a service, with antennas that obey its commands."""
    from meshsteer.cli import session
    from meshsteer.simulation import driver
    from meshsteer.simulation.antennas import SimulatedAntennas
    from meshsteer.simulation.fleets import Convoy, Swarm

    with refusals():
        radio = given(max_range_m=range_m, beamwidth_deg=beamwidth_deg, channels=channels, power_trim_db=power_trim_db)
        settings = session.network_settings(
            "wall" if speed == 1 else "reports", radio, given(method=method, effort=effort)
        )
        fleet = Swarm(nodes, range_m, seed) if kind == "swarm" else Convoy(nodes, range_m, seed)
        with session.connect(url, token, token_file) as client:
            session.create_network(client, network, settings, fleet.ids[:1], replace=replace)
            frames = driver.paced(islice(driver.fleet_frames(fleet, interval_s, speed), steps), speed)
            session.print_plans(driver.fly(client, network, frames, SimulatedAntennas(range_m)), quiet=quiet)

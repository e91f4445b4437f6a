"""The `meshsteer` command. Each command imports what it needs when it runs, so that start-up is quick."""

import typer

from meshsteer.cli.plan import plan

app = typer.Typer(
    help="Topology controller for moving networks with directional antennas.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def main() -> None:
    pass


app.command()(plan)

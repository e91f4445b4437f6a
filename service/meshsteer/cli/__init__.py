"""The `meshsteer` command. Each command imports what it needs when it runs, so that start-up is quick."""

import typer

from meshsteer.cli import backup, model, plan, replay, serve, simulate

app = typer.Typer(
    help="Topology controller for moving networks with directional antennas.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (serve.serve, plan.plan, replay.replay, simulate.simulate, backup.backup):
    app.command()(command)
app.add_typer(model.app, name="model")

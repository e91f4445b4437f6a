"""`meshsteer model`: make training data, train, and export."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from meshsteer.cli.output import refusals

app = typer.Typer(help="Make training data, train a model and export it.", no_args_is_help=True)

DataFile = Annotated[Path, typer.Option("--data", help="The training data, one network a line.")]
RunDir = Annotated[Path, typer.Option("--run", help="The folder of a training run.")]
DATA_FILE, RUN_DIR = Path("runs/data.jsonl"), Path("runs/model")


@contextmanager
def _explained() -> Iterator[None]:
    with refusals():
        try:
            yield
        except ModuleNotFoundError as error:
            raise ValueError(f"{error}. This command needs meshsteer's `train` extra.") from error


@app.command()
def data(
    data_file: DataFile = DATA_FILE,
    count: Annotated[int, typer.Option(min=1, help="Networks that the file should hold.")] = 14_000,
    workers: Annotated[int, typer.Option(min=1, help="Cores to use.")] = 2,
) -> None:
    """Draw networks and find a good topology for each, at fixed powers on one channel. Run it again to carry on."""
    from rich.progress import Progress

    from meshsteer.training.data import write_networks

    with _explained(), Progress() as progress:
        task = progress.add_task("Networks", total=count)
        for done in write_networks(data_file, count, workers):
            progress.update(task, completed=done)


@app.command()
def train(
    data_file: DataFile = DATA_FILE,
    run_dir: RunDir = RUN_DIR,
    preset: Annotated[Literal["shipped", "paper"], typer.Option(help="The model and how to train it.")] = "shipped",
    updates: Annotated[int | None, typer.Option(min=1, help="Instead of the preset's number.")] = None,
    device: Literal["cpu", "cuda"] = "cpu",
    threads: Annotated[int, typer.Option(min=1, help="CPU threads. The shipped model gains little from more.")] = 1,
) -> None:
    """Train a denoiser. Run it again to carry on from the last checkpoint."""
    with _explained():
        from meshsteer.training import fitting
        from meshsteer.training.data import read_networks
        from meshsteer.training.recipes import RECIPES

        fitting.set_up_torch(device, threads)
        recipe = RECIPES[preset].model_copy(update={"updates": updates} if updates else {})
        fitting.train(recipe, read_networks(data_file), run_dir, device, typer.echo)


@app.command()
def export(
    run_dir: RunDir = RUN_DIR,
    out: Annotated[Path, typer.Option(help="The folder to write, for `serve --model-dir`.")] = Path("runs/export"),
    model_dir: Annotated[
        Path | None, typer.Option(help="Take the weights of this exported model, not a run's.")
    ] = None,
) -> None:
    """Write a run's weights as ONNX and safetensors, with a manifest."""
    with _explained():
        from meshsteer.training.export import export_again, export_run

        if model_dir:
            export_again(model_dir, out)
        else:
            export_run(run_dir, out)
    typer.echo(f"Wrote {out}")

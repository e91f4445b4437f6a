"""Write a trained denoiser as the files that the service loads."""

import hashlib
import logging
from pathlib import Path

import numpy as np
import onnx
import torch
from safetensors.torch import save
from torch.export import Dim

from meshsteer.diffusion.config import FORMAT_VERSION, MANIFEST_FILE, ONNX_FILE, WEIGHTS_FILE, Manifest
from meshsteer.diffusion.graph import Graph
from meshsteer.diffusion.jobs import make_job
from meshsteer.diffusion.loading import ModelUnavailableError, load_denoiser
from meshsteer.diffusion.net.denoiser import Denoiser, ReverseStep
from meshsteer.diffusion.onnx_backend import OUTPUTS
from meshsteer.diffusion.padding import pad, size_of
from meshsteer.radio.scene import Scene
from meshsteer.radio.settings import Radio
from meshsteer.simulation.layouts import RANGE_M, random_layout
from meshsteer.training.examples import model_pairs, whole_graph
from meshsteer.training.fitting import load_run, record_of


def export_run(run_dir: Path, folder: Path) -> None:
    recipe, denoiser, saved = load_run(run_dir)
    config = recipe.model
    if not isinstance(denoiser, Denoiser) or config.all_pairs or not config.sector_features:
        raise ValueError("only a denoiser of candidate links, with sector features, can be served")
    export_model(denoiser, record_of(saved), folder)


def export_again(model_dir: Path, folder: Path) -> None:
    """The weights of an exported model, in this release's ONNX graph."""
    try:
        manifest, denoiser = load_denoiser(model_dir)
    except ModelUnavailableError as error:
        raise ValueError(str(error)) from error
    export_model(denoiser, manifest.training, folder)


def export_model(denoiser: Denoiser, training: dict[str, object], folder: Path) -> None:
    files = {ONNX_FILE: _to_onnx(denoiser), WEIGHTS_FILE: save(denoiser.state_dict())}
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        model=denoiser.config,
        parameters=sum(parameter.numel() for parameter in denoiser.parameters()),
        sha256={name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
        training=training,
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    (folder / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2) + "\n")


def _to_onnx(denoiser: Denoiser) -> bytes:
    rng = np.random.default_rng(0)
    scene = Scene(random_layout(rng, 19), Radio(max_range_m=RANGE_M))
    # No axis of the example may be 0 or 1 long, or the exporter takes it for fixed.
    jobs = [make_job(whole_graph(scene, *model_pairs(scene, denoiser.config), denoiser.config), 1.0, 1, rng)] * 5
    batch = pad(jobs, size_of(jobs))
    others = {
        "marginal": batch.marginal,
        "guidance": batch.guidance,
        "noisy": batch.start,
        "levels": batch.levels[0],
        "noise": batch.noise[0],
    }
    free = Dim.DYNAMIC
    one, two = {0: free}, {0: free, 1: free}
    graph_axes = Graph(two, two, two, one, two | {3: free}, two, two, two | {2: free}, two | {2: free})
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it warns of every optional package that is absent
    program = torch.onnx.export(
        ReverseStep(denoiser).eval(),
        (Graph(*map(torch.from_numpy, batch.graph)), *map(torch.from_numpy, others.values())),
        input_names=[*Graph._fields, *others],
        output_names=list(OUTPUTS),
        dynamic_shapes=(graph_axes, two, two, two, one, two),
        external_data=False,
        verbose=False,
    )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")  # stack traces, with this machine's paths
    return bytes(model.SerializeToString())

import json
import shutil

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from benchmarks.paper.__main__ import main as reproduce
from meshsteer.cli import app
from meshsteer.diffusion.config import MANIFEST_FILE, ONNX_FILE, WEIGHTS_FILE, Manifest, ModelConfig
from meshsteer.diffusion.jobs import make_job
from meshsteer.diffusion.loading import load_sampler
from meshsteer.diffusion.net.wiring import Wiring
from meshsteer.diffusion.sampler import Sampler
from meshsteer.diffusion.torch_backend import TorchBackend
from meshsteer.radio.nodes import Node
from meshsteer.training import fitting, losses
from meshsteer.training.data import FixedPowerRadio, LabelledNetwork, draw_network, read_networks, write_networks
from meshsteer.training.examples import collate, make_examples
from meshsteer.training.recipes import PAPER, Recipe
from tests.support.onnx_graphs import sizes_used_as_data

SMALL = Recipe(model=ModelConfig(width=16, blocks=1, cam="softmax"), updates=40, nodes_a_batch=64, first_rate=0.05)


def meshsteer_model(*words):
    return CliRunner().invoke(app, ["model", *map(str, words)])


def test_data_carries_on_after_a_cut_off_line(data_file, tmp_path):
    lines = data_file.read_bytes().splitlines(keepends=True)
    (tmp_path / "cut").write_bytes(b"".join(lines[:3]) + lines[3][:50])
    assert list(write_networks(tmp_path / "cut", 6, workers=2, moves_a_node=100)) == [4, 5, 6]
    assert (tmp_path / "cut").read_bytes() == b"".join(lines[:6])


def test_a_line_that_names_no_trim_is_for_fixed_powers(data_file):
    lines = [json.loads(line) for line in data_file.read_text().splitlines()]
    assert {name for line in lines for name in line["radio"]} == {"max_range_m", "beamwidth_deg"}
    for network in read_networks(data_file):
        assert network.radio == draw_network(network.seed)[1]
        assert (network.radio.power_trim_db, network.radio.fade_margin_db, network.radio.channels) == (0, 0, 1)


def test_another_file_is_refused_and_left_whole(tmp_path):
    for content in ("my notes\nmore", "one line with no end"):
        (tmp_path / "notes").write_text(content)
        result = meshsteer_model("data", "--data", tmp_path / "notes", "--count", 1)
        assert (result.exit_code, (tmp_path / "notes").read_text()) == (1, content)
        assert "line 1" in result.stderr


def test_a_resumed_run_is_the_same_run_and_it_learns(data_file, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "_SAVE_EVERY", 5)
    networks, seen = read_networks(data_file), []

    def stop(_):
        seen.append(fitting.load_run(tmp_path / "stopped")[2]["held_out"])
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fitting.train(SMALL, networks, tmp_path / "stopped", report=stop)
    for name in ("stopped", "whole"):
        fitting.train(SMALL, networks, tmp_path / name)
    stopped, whole = (fitting.load_run(tmp_path / name)[2] for name in ("stopped", "whole"))
    torch.testing.assert_close(stopped["model"], whole["model"])
    assert whole["held_out"]["links"] < seen[0]["links"]
    with pytest.raises(ValueError, match="another recipe"):
        fitting.train(SMALL.model_copy(update={"seed": 1}), networks, tmp_path / "whole")


@pytest.fixture(scope="module")
def exported(data_file, tmp_path_factory):
    run_dir = tmp_path_factory.mktemp("run")
    fitting.train(SMALL, read_networks(data_file), run_dir)
    assert meshsteer_model("export", "--run", run_dir, "--out", run_dir / "out").exit_code == 0
    return run_dir / "out"


def test_an_export_can_be_recorded_as_a_cuda_graph(exported):
    assert sizes_used_as_data(exported / ONNX_FILE) == []


def test_a_model_is_exported_again_from_its_weights(exported, tmp_path):
    assert "cannot read the model" in meshsteer_model("export", "--model-dir", tmp_path, "--out", tmp_path).stderr
    for name in MANIFEST_FILE, WEIGHTS_FILE:
        shutil.copy(exported / name, tmp_path)
    assert meshsteer_model("export", "--model-dir", tmp_path, "--out", tmp_path).exit_code == 0
    old, new = (Manifest.model_validate_json((folder / MANIFEST_FILE).read_bytes()) for folder in (exported, tmp_path))
    assert (new.sha256[WEIGHTS_FILE], new.training) == (old.sha256[WEIGHTS_FILE], old.training)
    assert load_sampler("onnx", "cpu", tmp_path).config == SMALL.model


def test_an_export_matches_torch_at_every_size(data_file, exported):
    networks = read_networks(data_file)
    examples = make_examples(networks[:12], SMALL.model)
    assert len({len(example.slots) for example in examples}) > 3
    jobs = [make_job(example.graph, 1.0, 1, np.random.default_rng(0)) for example in examples]
    onnx, eager = (load_sampler(backend, "cpu", exported).sample(jobs) for backend in ("onnx", "torch"))
    for one, other in zip(onnx, eager, strict=True):
        assert one.chances == pytest.approx(other.chances, abs=1e-3)


def test_the_papers_preset_trains_and_samples_all_pairs(data_file, tmp_path):
    result = meshsteer_model("train", "--preset", "paper", "--updates", 3, "--data", data_file, "--run", tmp_path)
    assert "update 3 of 3" in result.stdout
    _, model, _ = fitting.load_run(tmp_path)
    (example,) = make_examples([next(one for one in read_networks(data_file) if len(one.nodes) == 16)], PAPER.model)
    job = make_job(example.graph, PAPER.model.link_surplus, 50, np.random.default_rng(0))
    (sample,) = Sampler(TorchBackend(model), PAPER.model).sample([job])
    assert sample.states.shape == (50, 1 + 120 + 16)
    assert np.isfinite(sample.chances).all()


def test_the_added_losses_have_the_papers_values():
    points = [(0, 0), (-100, 1000), (100, 1000)]
    nodes = [Node(id=str(i), x_m=x, y_m=y) for i, (x, y) in enumerate(points)]
    radio = FixedPowerRadio(max_range_m=2000)
    network = LabelledNetwork(seed=0, radio=radio, nodes=nodes, links=[(0, 1), (0, 2)], slots=[0, 1, 0])
    graph, links, slots = collate(make_examples([network], ModelConfig()), "cpu")
    wiring, links = Wiring(graph), links[..., None]
    assert losses.parity_loss(links, slots[..., None], wiring) == pytest.approx(1 / 3)
    assert losses.sector_loss(links, wiring) == pytest.approx(1 / 3)
    assert losses.cosine_loss(links, graph, wiring) == pytest.approx(1 + 0.98 / 3, abs=0.02)


def test_losses_come_in_by_stages():
    early, middle, late = (PAPER.loss_weights(progress) for progress in (0.1, 0.5, 0.9))
    assert (early["parity"], middle["parity"], middle["sector"]) == (0, 1, 0)
    assert 0 < late["sector"] < PAPER.loss_weights(1)["sector"]


def test_the_reproduction_prints_every_table_and_resumes(data_file, tmp_path, capsys):
    printed = []
    for _ in range(2):
        reproduce(tmp_path, data_file, networks=12, updates=1, layouts=3)
        printed.append(capsys.readouterr())
    assert all(
        f"Table{numbers}:" in printed[0].out for numbers in ("s 1 and 2", " 3", " 4", " 5", " 6", "s 7 and 8", " 9")
    )
    assert (printed[1].out, printed[1].err) == (printed[0].out, "")

"""What can be known of the GPU path without a GPU. The CPU stands in for one that cannot record a CUDA graph."""

import numpy as np
import onnxruntime as ort
import pytest
import torch

from meshsteer.diffusion import onnx_backend
from meshsteer.diffusion.config import ONNX_FILE
from meshsteer.diffusion.loading import DeviceUnavailableError, bundled_model_dir, load_sampler
from tests.planned import planner
from tests.support.onnx_graphs import sizes_used_as_data

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
NO_GRAPH = "cannot record a CUDA graph, so the GPU runs without one"


def refuse(*_, **__):
    raise RuntimeError("refused by the test")


def pretend_onnx_has_cuda(monkeypatch, fails):
    """Returns what ONNX Runtime is asked to do, in order."""
    asked = []

    class Session(ort.InferenceSession):
        def __init__(self, model, options, providers, **rest):
            on_cuda = providers[0] != CPU
            self.records = on_cuda and providers[0][1]["enable_cuda_graph"] == "1"
            self.claimed = [CUDA, CPU] if on_cuda and fails != "to load" else [CPU]
            asked.append("graph" if self.records else "cuda" if on_cuda else "cpu")
            if (self.records and fails == "to open a graph") or (on_cuda and fails == "to open"):
                refuse()
            super().__init__(model, options, [CPU], **rest)

        def get_providers(self):
            return self.claimed

        run_with_iobinding = refuse

    on_cpu = ort.OrtValue.ortvalue_from_shape_and_type
    monkeypatch.setattr(ort.OrtValue, "ortvalue_from_shape_and_type", lambda shape, kind, _: on_cpu(shape, kind))
    monkeypatch.setattr(ort, "InferenceSession", Session)
    monkeypatch.setattr(ort, "get_available_providers", lambda: [CUDA, CPU])
    monkeypatch.setattr(ort, "preload_dlls", lambda: asked.append("libraries") or print("one is missing"))
    onnx_backend._load_cuda_libraries.cache_clear()
    return asked


@pytest.fixture
def check_samples(job):
    jobs = [job(count, seed=count) for count in (5, 20)]
    expected = [planner().sampler.sample([one])[0] for one in jobs]

    def check(sampler):
        for one, sample in zip(jobs, expected, strict=True):
            np.testing.assert_array_equal(sampler.sample([one])[0].states, sample.states)

    yield check
    onnx_backend._load_cuda_libraries.cache_clear()


def causes(caplog, message):
    return [record.cause for record in caplog.records if record.message == message]


def test_the_bundled_model_can_be_recorded():
    assert sizes_used_as_data(bundled_model_dir() / ONNX_FILE) == []


@pytest.mark.parametrize("fails", ["to open a graph", "to run a graph"])
def test_onnx_stays_on_the_gpu_without_a_graph(check_samples, monkeypatch, caplog, capsys, fails):
    asked = pretend_onnx_has_cuda(monkeypatch, fails)
    sampler = load_sampler("onnx", "cuda")
    check_samples(sampler)
    assert (sampler.backend, sampler.device, asked) == ("onnx", "cuda", ["libraries", "graph", "cuda"])
    assert causes(caplog, NO_GRAPH) == ["refused by the test"]
    assert (causes(caplog, "cannot load all of CUDA's libraries"), capsys.readouterr().out) == (["one is missing"], "")


def test_torch_stays_on_the_gpu_without_a_graph(check_samples, monkeypatch, caplog):
    move = torch.Tensor.to
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "Stream", refuse)
    monkeypatch.setattr(torch.nn.Module, "to", lambda module, _: module)
    monkeypatch.setattr(torch.Tensor, "cuda", lambda tensor: tensor)
    monkeypatch.setattr(torch.Tensor, "to", lambda tensor, to: tensor if to == "cuda" else move(tensor, to))
    sampler = load_sampler("torch", "cuda")
    check_samples(sampler)
    assert (sampler.backend, sampler.device, causes(caplog, NO_GRAPH)) == ("torch", "cuda", ["refused by the test"])


@pytest.mark.parametrize(("fails", "cause"), [("to open", "refused by the test"), ("to load", "could not load")])
def test_a_gpu_that_does_not_work_is_named(check_samples, monkeypatch, caplog, fails, cause):
    pretend_onnx_has_cuda(monkeypatch, fails)
    with pytest.raises(DeviceUnavailableError, match=cause):
        load_sampler("onnx", "cuda")
    sampler = load_sampler("onnx", "auto")
    check_samples(sampler)
    (logged,) = causes(caplog, "cannot use a GPU, so the model runs on the CPU")
    assert (sampler.device, cause in logged, causes(caplog, NO_GRAPH)) == ("cpu", True, [])

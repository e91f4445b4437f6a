import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from meshsteer.diffusion.config import ONNX_FILE
from meshsteer.diffusion.jobs import UNTILTED, Partial
from meshsteer.diffusion.loading import DeviceUnavailableError, ModelUnavailableError, bundled_model_dir, load_sampler
from meshsteer.diffusion.onnx_backend import OnnxBackend, has_cuda
from meshsteer.diffusion.sampler import Sampler
from tests.planned import planner

HAS_GPU = {"onnx": has_cuda(), "torch": torch.cuda.is_available()}


def assert_alike(samples, others):
    for sample, other in zip(samples, others, strict=True):
        assert sample.chances == pytest.approx(other.chances, abs=5e-3)
        assert (sample.states == other.states).all()


def one_by_one(jobs):
    return [planner().sampler.sample([one])[0] for one in jobs]


def test_torch_and_onnx_agree_at_every_size(job):
    jobs = [job(count) for count in (2, 3, 7, 16, 33, 96)]
    assert_alike(load_sampler("torch", "cpu").sample(jobs), one_by_one(jobs))


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_a_sample_does_not_depend_on_its_batch(job, backend):
    if backend == "onnx":
        opened = OnnxBackend((bundled_model_dir() / ONNX_FILE).read_bytes(), record=True)
    else:
        opened = load_sampler("torch", "cpu").engine
    sizes, jobs = [], [job(count, seed=count) for count in (4, 9, 12, 13, 16, 20, 31)]
    pooled = Sampler(opened, planner().sampler.config, pooled=True, on_batch=sizes.append)
    for order in (jobs, jobs[::-1]):  # the second time round, the buffers are used again
        assert_alike(pooled.sample(order), one_by_one(order))
    assert max(sizes) == 5


def test_waiting_networks_share_a_batch_and_a_bad_one_fails_alone(job):
    sizes, arrived = [], threading.Semaphore(0)

    def hold_the_first(size):
        while not sizes and pooled._waiting.qsize() < 4:
            arrived.release()
            threading.Event().wait(0.01)
        sizes.append(size)

    pooled = Sampler(planner().sampler.engine, planner().sampler.config, pooled=True, on_batch=hold_the_first)
    bad = job(30)
    bad.graph.ends[1] = 10**6
    with ThreadPoolExecutor(5) as pool:
        pool.submit(pooled.sample, [job(8)])
        arrived.acquire()
        *good, failing = [pool.submit(pooled.sample, [one]) for one in (job(10), job(11), job(30), bad)]
        assert_alike([future.result()[0] for future in good], one_by_one([job(10), job(11), job(30)]))
        assert failing.exception()
    assert sizes == [1, 2, 1]


def test_partial_diffusion_stays_near_the_previous_topology(job):
    def kept(**rest):
        one = job(32, 10, tilt=UNTILTED, **rest)
        samples = one_by_one([one._replace(noise=np.roll(one.noise, shift)) for shift in range(8)])
        return np.mean([sample.states[-1, 1:-32][previous[1:-32] > 0] for sample in samples])

    fresh = job(32, 20, tilt=UNTILTED)
    previous = one_by_one([fresh._replace(noise=fresh.noise[::-1].copy())])[0].states[-1]
    standard, minor = (kept(partial=Partial(previous, 0.4, with_noise, 0.0)) for with_noise in (True, False))
    assert kept() < standard < minor
    assert kept(partial=Partial(previous, 0.4, True, 3.0)) > standard


@pytest.mark.parametrize("backend", HAS_GPU)
def test_the_gpu_agrees_with_the_cpu(job, backend, caplog):
    if not HAS_GPU[backend]:
        pytest.skip(f"needs an NVIDIA GPU that {backend} can use")
    sampler, jobs = load_sampler(backend, "cuda"), [job(count, seed=count) for count in (5, 16, 16, 40)]
    assert sampler.device == "cuda"
    for order in (jobs, jobs[::-1]):
        assert_alike(sampler.sample(order), one_by_one(order))
    assert "CUDA graph" not in caplog.text


@pytest.mark.parametrize("backend", HAS_GPU)
def test_asking_for_a_missing_gpu_fails_clearly(backend):
    if HAS_GPU[backend]:
        pytest.skip("needs a machine with no GPU")
    assert load_sampler(backend, "auto").device == "cpu"
    with pytest.raises(DeviceUnavailableError, match="needs an NVIDIA GPU"):
        load_sampler(backend, "cuda")


def test_a_damaged_model_is_refused(tmp_path):
    with pytest.raises(ModelUnavailableError, match="cannot read"):
        load_sampler(model_dir=tmp_path)
    shutil.copytree(bundled_model_dir(), tmp_path, dirs_exist_ok=True)
    (tmp_path / ONNX_FILE).write_bytes(b"cut short")
    with pytest.raises(ModelUnavailableError, match="checksum"):
        load_sampler(model_dir=tmp_path)


def test_the_bundled_model_finished_training_and_holds_no_paths():
    training = json.loads((bundled_model_dir() / "manifest.json").read_text())["training"]
    assert training["update"] == training["recipe"]["updates"]
    assert b"site-packages" not in (bundled_model_dir() / ONNX_FILE).read_bytes()

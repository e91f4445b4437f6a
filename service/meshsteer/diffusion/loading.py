"""Open the model on a back end and a device."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from meshsteer.diffusion.config import MANIFEST_FILE, ONNX_FILE, WEIGHTS_FILE, Manifest
from meshsteer.diffusion.sampler import Backend, Sampler

__all__ = ["DeviceUnavailableError", "ModelUnavailableError", "Sampler", "bundled_model_dir", "load_sampler"]


class DeviceUnavailableError(Exception):
    """The device or back end that was asked for is not there."""


class ModelUnavailableError(Exception):
    """The model's files are missing or damaged."""


def bundled_model_dir() -> Path:
    """At the top of a checkout, and inside the package in a wheel."""
    package = Path(__file__).parents[1]
    return package.parents[1] / "models" if package.parent.name == "service" else package / "models"


def load_sampler(
    backend: Literal["onnx", "torch"] = "onnx",
    device: Literal["auto", "cpu", "cuda"] = "auto",
    model_dir: Path | None = None,
    on_batch: Callable[[int], None] | None = None,
) -> Sampler:
    folder = model_dir or bundled_model_dir()
    file_name = ONNX_FILE if backend == "onnx" else WEIGHTS_FILE
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST_FILE).read_bytes())
        content = (folder / file_name).read_bytes()
    except (OSError, ValueError) as error:
        raise ModelUnavailableError(f"cannot read the model in {folder}: {error}") from error
    if hashlib.sha256(content).hexdigest() != manifest.sha256.get(file_name):
        raise ModelUnavailableError(f"{folder / file_name} does not match the checksum in its manifest")
    opened = (
        _open_onnx(content, device != "cpu") if backend == "onnx" else _open_torch(content, manifest, device != "cpu")
    )
    if device == "cuda" and opened.device != "cuda":
        needs = "onnxruntime-gpu in place of onnxruntime" if backend == "onnx" else "a CUDA build of torch"
        raise DeviceUnavailableError(f"device 'cuda' is not available: it needs an NVIDIA GPU, its driver, and {needs}")
    return Sampler(opened, manifest.model, pooled=opened.device == "cuda", on_batch=on_batch)


def _open_onnx(content: bytes, want_cuda: bool) -> Backend:
    from meshsteer.diffusion.onnx_backend import OnnxBackend

    return OnnxBackend(content, want_cuda)


def _open_torch(content: bytes, manifest: Manifest, want_cuda: bool) -> Backend:
    try:
        from safetensors.torch import load

        from meshsteer.diffusion.net.denoiser import Denoiser
        from meshsteer.diffusion.torch_backend import TorchBackend
    except ImportError as error:
        raise DeviceUnavailableError(f"back end 'torch' needs meshsteer's `torch` extra: {error}") from error
    denoiser = Denoiser(manifest.model)
    denoiser.load_state_dict(load(content))
    return TorchBackend(denoiser, want_cuda)

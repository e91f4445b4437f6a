"""Open the model on a back end and a device."""

import hashlib
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from meshsteer.diffusion.config import MANIFEST_FILE, ONNX_FILE, WEIGHTS_FILE, Manifest
from meshsteer.diffusion.gpu import GpuBackend
from meshsteer.diffusion.sampler import Backend, Sampler

if TYPE_CHECKING:
    from meshsteer.diffusion.net.denoiser import Denoiser

__all__ = ["DeviceUnavailableError", "ModelUnavailableError", "Sampler", "bundled_model_dir", "load_sampler"]

log = logging.getLogger(__name__)

_Opener = Callable[[str, bool], Backend]  # given the device, and whether to record CUDA graphs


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
    manifest, open_backend, has_cuda = (_for_onnx if backend == "onnx" else _for_torch)(folder)
    cause = ""
    if device != "cpu" and has_cuda():
        try:
            return Sampler(GpuBackend(partial(open_backend, "cuda")), manifest.model, pooled=True, on_batch=on_batch)
        except Exception as error:
            cause = " ".join(str(error).split())
    if device == "cuda":
        needs = "onnxruntime-gpu in place of onnxruntime" if backend == "onnx" else "a CUDA build of torch"
        advice = f"device 'cuda' is not available: it needs an NVIDIA GPU, its driver, and {needs}"
        raise DeviceUnavailableError(f"{advice} ({cause})" if cause else advice)
    if cause:
        log.warning("cannot use a GPU, so the model runs on the CPU", extra={"cause": cause})
    return Sampler(open_backend("cpu", False), manifest.model, on_batch=on_batch)


def load_denoiser(folder: Path) -> tuple[Manifest, "Denoiser"]:
    """Needs Torch."""
    from safetensors.torch import load

    from meshsteer.diffusion.net.denoiser import Denoiser

    manifest, content = _read(folder, WEIGHTS_FILE)
    denoiser = Denoiser(manifest.model)
    denoiser.load_state_dict(load(content))
    return manifest, denoiser


def _read(folder: Path, file_name: str) -> tuple[Manifest, bytes]:
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST_FILE).read_bytes())
        content = (folder / file_name).read_bytes()
    except (OSError, ValueError) as error:
        raise ModelUnavailableError(f"cannot read the model in {folder}: {error}") from error
    if hashlib.sha256(content).hexdigest() != manifest.sha256.get(file_name):
        raise ModelUnavailableError(f"{folder / file_name} does not match the checksum in its manifest")
    return manifest, content


def _for_onnx(folder: Path) -> tuple[Manifest, _Opener, Callable[[], bool]]:
    """The manifest, what opens the back end, and what says whether CUDA is worth trying."""
    from meshsteer.diffusion.onnx_backend import OnnxBackend, has_cuda

    manifest, content = _read(folder, ONNX_FILE)
    return manifest, partial(OnnxBackend, content), has_cuda


def _for_torch(folder: Path) -> tuple[Manifest, _Opener, Callable[[], bool]]:
    try:
        manifest, denoiser = load_denoiser(folder)
    except ImportError as error:
        raise DeviceUnavailableError(f"back end 'torch' needs meshsteer's `torch` extra: {error}") from error

    import torch

    from meshsteer.diffusion.torch_backend import TorchBackend

    return manifest, partial(TorchBackend, denoiser), torch.cuda.is_available

"""Open the model on a back end and a device."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal


class DeviceUnavailableError(Exception):
    """The device or back end that was asked for is not there."""


class ModelUnavailableError(Exception):
    """The model's files are missing or damaged."""


class Sampler:
    backend: str
    device: str


def load_sampler(
    backend: Literal["onnx", "torch"] = "onnx",
    device: Literal["auto", "cpu", "cuda"] = "auto",
    model_dir: Path | None = None,
    on_batch: Callable[[int], None] | None = None,
) -> Sampler:
    raise ModelUnavailableError("no model has been trained")

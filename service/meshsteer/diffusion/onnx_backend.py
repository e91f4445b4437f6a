"""Sampling through ONNX Runtime. The graph stays bound on the device from the first step to the last."""

import functools
import io
import logging
import os
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from meshsteer.diffusion.jobs import Job, Sample

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read on import
import onnxruntime as ort

log = logging.getLogger(__name__)

OUTPUTS = ("next_noisy", "chance")
_CUDA = "CUDAExecutionProvider"


def has_cuda() -> bool:
    return _CUDA in ort.get_available_providers()


@functools.cache
def _load_cuda_libraries() -> None:
    """Those that pip installs are not on the loader's path."""
    with redirect_stdout(io.StringIO()) as printed:  # standard output is for a command's results
        ort.preload_dlls()
    if printed.getvalue():
        log.warning("cannot load all of CUDA's libraries", extra={"cause": printed.getvalue().strip()})


class OnnxBackend:
    name = "onnx"

    def __init__(self, model: bytes, device: str = "cpu", record: bool = False) -> None:
        """With `record`, each size of batch keeps its memory, and its graph on CUDA. Then only one thread may call."""
        options = ort.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # the service has its own threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        cuda = [(_CUDA, {"enable_cuda_graph": str(int(record)), "use_tf32": "0"})] if device == "cuda" else []
        if cuda:
            _load_cuda_libraries()
        # Its own fallback would move to the CPU unasked.
        self._session = ort.InferenceSession(model, options, [*cuda, "CPUExecutionProvider"], enable_fallback=0)
        if cuda and _CUDA not in self._session.get_providers():  # a provider that fails to load only warns
            raise RuntimeError("ONNX Runtime could not load its CUDA provider")
        self.device, self._record = device, record
        self._inputs = {entry.name for entry in self._session.get_inputs()}
        self._bound: dict[tuple[int, ...], _Bound] = {}

    def run(self, batch: Job) -> Sample:
        given = batch.graph._asdict() | {"marginal": batch.marginal, "guidance": batch.guidance}
        given = {name: array for name, array in given.items() if name in self._inputs}
        noisy, results = batch.start, []
        for step, (levels, noise) in enumerate(zip(batch.levels, batch.noise, strict=True)):
            changing = {"noisy": noisy, "levels": levels, "noise": noise}
            if self._record:
                bound = self._bound_for(batch, given | changing)
                results.append(bound.step(changing if step else given | changing))
            else:
                results.append(self._session.run(OUTPUTS, given | changing))
            noisy = results[-1][0]
        return Sample(*map(np.stack, zip(*results, strict=True)))

    def _bound_for(self, batch: Job, inputs: dict[str, Any]) -> "_Bound":
        key = (*batch.graph.port_sides.shape, *batch.start.shape)
        if key not in self._bound:
            self._bound[key] = _Bound(self._session, self.device, len(self._bound), inputs)
        return self._bound[key]


class _Bound:
    """Buffers at fixed addresses on the device, which is what lets a CUDA graph be replayed."""

    def __init__(self, session: Any, device: str, graph_id: int, inputs: dict[str, Any]) -> None:
        def on_device(example: Any) -> Any:
            return ort.OrtValue.ortvalue_from_shape_and_type(example.shape, example.dtype, device)

        self._session, self._binding, self._options = session, session.io_binding(), ort.RunOptions()
        self._options.add_run_config_entry("gpu_graph_id", str(graph_id))
        self._inputs = {name: on_device(example) for name, example in inputs.items()}
        self._outputs = [on_device(inputs["noisy"]) for _ in OUTPUTS]
        for name, buffer in self._inputs.items():
            self._binding.bind_ortvalue_input(name, buffer)
        for name, buffer in zip(OUTPUTS, self._outputs, strict=True):
            self._binding.bind_ortvalue_output(name, buffer)

    def step(self, changed: dict[str, Any]) -> list[Any]:
        for name, array in changed.items():
            self._inputs[name].update_inplace(np.ascontiguousarray(array))
        self._session.run_with_iobinding(self._binding, self._options)
        return [buffer.numpy().copy() for buffer in self._outputs]

"""Sampling through ONNX Runtime. The graph stays bound on the device from the first step to the last."""

import os
from typing import Any

import numpy as np

from meshsteer.diffusion.jobs import Job, Sample

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read on import
import onnxruntime as ort

OUTPUTS = ("next_noisy", "chance")
_CUDA = "CUDAExecutionProvider"


def has_cuda() -> bool:
    return _CUDA in ort.get_available_providers()


class OnnxBackend:
    name = "onnx"

    def __init__(self, model: bytes, want_cuda: bool, fixed_buffers: bool = False) -> None:
        """With `fixed_buffers`, always so on CUDA, each size of batch keeps its memory and only one thread may call."""
        options = ort.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # the service has its own threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        cuda = [(_CUDA, {"enable_cuda_graph": "1", "use_tf32": "0"})] if want_cuda and has_cuda() else []
        self._session = ort.InferenceSession(model, options, [*cuda, "CPUExecutionProvider"])
        # A provider that fails to load only warns.
        self.device = "cuda" if _CUDA in self._session.get_providers() else "cpu"
        self._inputs = {entry.name for entry in self._session.get_inputs()}
        self._fixed_buffers = fixed_buffers or self.device == "cuda"
        self._bound: dict[tuple[int, ...], _Bound] = {}

    def run(self, batch: Job) -> Sample:
        given = batch.graph._asdict() | {"marginal": batch.marginal, "guidance": batch.guidance}
        given = {name: array for name, array in given.items() if name in self._inputs}
        noisy, results = batch.start, []
        for step, (levels, noise) in enumerate(zip(batch.levels, batch.noise, strict=True)):
            changing = {"noisy": noisy, "levels": levels, "noise": noise}
            if self._fixed_buffers:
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

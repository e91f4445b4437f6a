"""Sampling through Torch. A batch goes to the device once, and comes back after its last step."""

from collections.abc import Callable

import torch
from torch import Tensor

from meshsteer.diffusion.graph import Graph
from meshsteer.diffusion.jobs import Job, Sample
from meshsteer.diffusion.net.denoiser import Denoiser, ReverseStep


class TorchBackend:
    name = "torch"

    def __init__(self, denoiser: Denoiser, device: str = "cpu", record: bool = False) -> None:
        """With `record`, on CUDA, each size of batch keeps a graph. Then only one thread may call."""
        self.device, self._records = device, record
        self._step = ReverseStep(denoiser).to(self.device).eval()
        self._recorded: dict[tuple[torch.Size, ...], Callable[[list[Tensor]], list[Tensor]]] = {}

    @torch.inference_mode()
    def run(self, batch: Job) -> Sample:
        inputs = [torch.from_numpy(array) for array in (*batch.graph, *batch[1:])]
        if not self._records:
            results = self._all_steps([tensor.to(self.device) for tensor in inputs])
            return Sample(*(result.cpu().numpy() for result in results))
        key = tuple(tensor.shape for tensor in inputs)
        if key not in self._recorded:
            self._recorded[key] = self._record([tensor.cuda() for tensor in inputs])
        return Sample(*(result.cpu().numpy() for result in self._recorded[key](inputs)))

    def _all_steps(self, inputs: list[Tensor]) -> list[Tensor]:
        *graph, marginal, guidance, noisy, all_levels, all_noise = inputs
        results = []
        for levels, noise in zip(all_levels, all_noise, strict=True):
            results.append(self._step(Graph(*graph), marginal, guidance, noisy, levels, noise))
            noisy = results[-1][0]
        return [torch.stack(steps) for steps in zip(*results, strict=True)]

    def _record(self, buffers: list[Tensor]) -> Callable[[list[Tensor]], list[Tensor]]:
        """All the steps as one CUDA graph, which saves launching each of their thousands of small kernels."""
        with torch.cuda.stream(torch.cuda.Stream()):  # type: ignore[no-untyped-call]
            torch.cuda.synchronize()
            self._all_steps(buffers)  # libraries set themselves up on first use, which cannot be recorded
        torch.cuda.synchronize()
        recording = torch.cuda.CUDAGraph()
        # A recording that fails does not put the thread's stream back.
        with torch.cuda.stream(torch.cuda.current_stream()), torch.cuda.graph(recording):
            outputs = self._all_steps(buffers)

        def replay(inputs: list[Tensor]) -> list[Tensor]:
            for buffer, tensor in zip(buffers, inputs, strict=True):
                buffer.copy_(tensor)
            recording.replay()
            return outputs

        return replay

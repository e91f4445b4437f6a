"""A back end on a GPU: with CUDA graphs, which replay many small kernels in one launch, or else without them."""

import logging
from collections.abc import Callable

from meshsteer.diffusion.jobs import Job, Sample
from meshsteer.diffusion.sampler import Backend

log = logging.getLogger(__name__)


class GpuBackend:
    """Only one thread may call. Recording can fail on opening, and on the first run of each size of batch."""

    device = "cuda"

    def __init__(self, open_backend: Callable[[bool], Backend]) -> None:
        """`open_backend` is told whether to record. Raises what it raises, if it fails both ways."""
        self._open_backend = open_backend
        self._backend: Backend | None = None
        self._why_unrecorded: str | None = None
        try:
            self._backend = open_backend(True)
        except Exception as error:  # ONNX Runtime's errors have no narrower base
            self._why_unrecorded = str(error)
        self.name = self._opened().name

    def run(self, batch: Job) -> Sample:
        if self._why_unrecorded is None:
            try:
                return self._opened().run(batch)
            except Exception as error:
                # A recording that broke off may hold its stream, so let go of it before opening another.
                self._backend, self._why_unrecorded = None, str(error)
        return self._opened().run(batch)

    def _opened(self) -> Backend:
        if self._backend is None:
            self._backend = self._open_backend(False)
            log.warning(
                "cannot record a CUDA graph, so the GPU runs without one", extra={"cause": self._why_unrecorded}
            )
        return self._backend

"""Runs jobs on a back end, alone or batched with those of other threads."""

import queue
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Protocol

from meshsteer.diffusion.config import ModelConfig
from meshsteer.diffusion.jobs import Job, Sample
from meshsteer.diffusion.padding import pad, size_of, unpad

_MOST_NODE_PAIRS_A_BATCH = 256 * 16**2  # memory grows with the square of a graph's nodes


class Backend(Protocol):
    name: str
    device: str

    def run(self, batch: Job) -> Sample:
        """Take a padded batch through all its steps."""


class Sampler:
    """With `pooled`, as on a GPU, one thread runs everything that is waiting, in a few fixed sizes."""

    def __init__(
        self, backend: Backend, config: ModelConfig, pooled: bool = False, on_batch: Callable[[int], None] | None = None
    ) -> None:
        self.config, self.engine, self.backend, self.device = config, backend, backend.name, backend.device
        self._pooled, self._on_batch = pooled, on_batch
        self._waiting: queue.SimpleQueue[list[tuple[Job, Future[Sample]]]] = queue.SimpleQueue()
        if pooled:
            threading.Thread(target=self._serve, name="sampler", daemon=True).start()

    def sample(self, jobs: Sequence[Job]) -> list[Sample]:
        orders = [(job, Future[Sample]()) for job in jobs]
        if self._pooled:
            self._waiting.put(orders)
        else:
            self._fulfil(orders)
        return [answer.result() for _, answer in orders]

    def _serve(self) -> None:
        while True:
            orders = self._waiting.get()
            while not self._waiting.empty():
                orders = orders + self._waiting.get()
            self._fulfil(orders)

    def _fulfil(self, orders: list[tuple[Job, Future[Sample]]]) -> None:
        alike = defaultdict(list)
        for job, answer in orders:
            alike[size_of([job]).rounded_up(), len(job.levels)].append((job, answer))
        for (size, _), group in sorted(alike.items(), key=lambda entry: entry[0]):
            # On a CPU, a batch that outgrows the cache is slower than its jobs one by one.
            most = max(1, _MOST_NODE_PAIRS_A_BATCH // (1 if self._pooled else 32) // size.nodes**2)
            for first in range(0, len(group), most):
                self._run_together(group[first : first + most])

    def _run_together(self, orders: list[tuple[Job, Future[Sample]]]) -> None:
        jobs = [job for job, _ in orders]
        size = size_of(jobs).rounded_up() if self._pooled else size_of(jobs)
        try:
            samples = unpad(self.engine.run(pad(jobs, size)), jobs, size)
            if self._on_batch:
                self._on_batch(len(jobs))
        except Exception as error:
            if len(orders) == 1:
                orders[0][1].set_exception(error)
            else:  # one bad job must not fail the others
                for order in orders:
                    self._run_together([order])
            return
        for (_, answer), sample in zip(orders, samples, strict=True):
            answer.set_result(sample)

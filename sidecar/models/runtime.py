"""Run a model's programs: in buckets of fixed shapes, as CUDA graphs, batched across callers."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from sidecar.kernels import Floats
from sidecar.models.graphs import graphs_on
from sidecar.models.transformer import LONGEST

LENGTHS = (8, 12, 16, LONGEST)
BATCHES = (1, 2, 8, 32, 128, 512)
SERVING_BATCH = 32
"""Two rows for each of a worker's threads. A larger bucket would hold memory and never fill."""

TokenRow = Sequence[Sequence[int]]
"""One input of a program: a few lines of tokens, such as a source and its targets."""


class Program(NamedTuple):
    function: Callable[[Tensor], Tensor]
    """From rows [B, lines, length], padded with zeros, to a float32 result for each."""
    lines: int
    """The most lines in a row."""


@dataclass
class _Job:
    program: Program
    row: TokenRow
    result: Floats | Exception | None = None


def best_device() -> torch.device:
    return torch.device(f"cuda:{torch.cuda.current_device()}" if torch.cuda.is_available() else "cpu")


class Runtime:
    """For any number of threads. Whichever finds the device free runs all that are waiting, its own included.

    So a lone caller waits for no timer and no other thread, and batches grow by themselves under load.
    """

    def __init__(self, device: torch.device, bucketed: bool = False, batch: int = SERVING_BATCH) -> None:
        """CUDA always has buckets. On a CPU, padding is only more work."""
        self.device, self._bucketed = device, bucketed or device.type == "cuda"
        self._sizes = [size for size in BATCHES if size <= _bucket(batch, BATCHES)]
        self.batches = 0
        self._waiting: deque[_Job] = deque()
        self._changed = threading.Condition()
        self._busy = False
        self._graphs: dict[tuple[Program, tuple[int, ...]], Callable[[Tensor], Tensor]] = {}

    def warm_up(self, programs: Iterable[Program]) -> None:
        """Before any `run`, capture every shape: the largest first, so that the rest fit in its memory."""
        shapes = [(batch, length) for batch in self._sizes for length in LENGTHS]
        for program in programs:
            for batch, length in reversed(shapes if self.device.type == "cuda" else shapes[:1]):
                self._execute(program, [[[1] * length] * program.lines] * batch)

    def run(self, program: Program, rows: Sequence[TokenRow]) -> list[Floats]:
        jobs = [_Job(program, row) for row in rows]
        with self._changed:
            self._waiting.extend(jobs)
            # Jobs that were queued together are taken together, so with the device free all or none are done.
            self._changed.wait_for(lambda: not self._busy or all(job.result is not None for job in jobs))
            taken = list(self._waiting) if any(job.result is None for job in jobs) else []
            if taken:
                self._waiting.clear()
                self._busy = True
        if taken:
            try:
                self._work(taken)
            finally:
                with self._changed:
                    self._busy = False
                    self._changed.notify_all()
        results = []
        for job in jobs:
            if not isinstance(job.result, np.ndarray):
                raise job.result or RuntimeError("the batch was interrupted")
            results.append(job.result)
        return results

    def _work(self, jobs: list[_Job]) -> None:
        groups: dict[tuple[Program, int], list[_Job]] = defaultdict(list)
        for job in jobs:
            groups[job.program, _bucket(max(map(len, job.row)), LENGTHS)].append(job)
        for (program, _), group in groups.items():
            for start in range(0, len(group), self._sizes[-1]):
                batch = group[start : start + self._sizes[-1]]
                results: Iterable[Floats | Exception]
                try:
                    results = self._execute(program, [job.row for job in batch])
                except Exception as error:  # each caller raises it in its own thread
                    results = [error] * len(batch)
                for job, result in zip(batch, results, strict=False):
                    job.result = result

    @torch.inference_mode()
    def _execute(self, program: Program, rows: list[TokenRow]) -> Floats:
        shape = len(rows), max(map(len, rows)), max(len(line) for row in rows for line in row)
        if self._bucketed:
            shape = _bucket(shape[0], BATCHES), program.lines, _bucket(shape[2], LENGTHS)
        padded = np.zeros(shape, np.int64)
        for i, row in enumerate(rows):
            for j, line in enumerate(row):
                padded[i, j, : len(line)] = line
        self.batches += 1
        if self.device.type != "cuda":
            return program.function(torch.from_numpy(padded)).numpy()
        if (program, shape) not in self._graphs:
            self._graphs[program, shape] = graphs_on(self.device).capture(program.function, shape)
        return self._graphs[program, shape](torch.from_numpy(padded)).numpy()[: len(rows)]


def _bucket(size: int, buckets: Sequence[int]) -> int:
    return next(bucket for bucket in buckets if bucket >= size)

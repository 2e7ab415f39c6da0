"""CUDA graphs: a function's kernels, captured once for each shape and then launched as one."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor


class Graphs:
    """A process's graphs on one GPU. They run one at a time, so all indices share one working memory."""

    def __init__(self, device: torch.device) -> None:
        self._device, self._capturing, self._running = device, threading.Lock(), threading.Lock()
        with torch.cuda.device(device):  # the current device is a setting of each thread
            # Unlike a bare handle, a `MemPool` outlives the last of its graphs.
            self._pool, self._stream = torch.cuda.MemPool(), torch.cuda.Stream()  # type: ignore[no-untyped-call]

    def capture(
        self, function: Callable[[Tensor], Tensor], shape: tuple[int, ...]
    ) -> Callable[[Tensor], Tensor]:
        """`function`, for tokens of this shape. It takes and returns tensors on the CPU."""
        with self._capturing, torch.cuda.device(self._device):
            given, graph = torch.ones(shape, dtype=torch.int64, device=self._device), torch.cuda.CUDAGraph()
            # Libraries set themselves up on first use, which must happen before a capture and on its stream.
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                function(given)
            handle: Any = self._pool.id
            # `thread_local`, since other models go on serving in other threads.
            with torch.cuda.graph(graph, handle, self._stream, capture_error_mode="thread_local"):
                result = function(given)

        def replay(rows: Tensor) -> Tensor:
            with self._running, torch.cuda.device(self._device):
                given.copy_(rows)
                graph.replay()
                return result.cpu()  # before the next graph writes over it

        return replay


@cache
def graphs_on(device: torch.device) -> Graphs:
    return Graphs(device)

"""Threads for corrections that may be slow, so that the loop stays free for health checks and refusals."""

import asyncio
import math
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

MAX_WAITING = 128
GPU_THREADS = 16
"""While one thread waits for the GPU, the others prepare their queries, which then go as one batch."""


class Overloaded(Exception):
    pass


class ThreadPool:
    """Unlike a ThreadPoolExecutor, its queue is bounded, and a job that hangs does not hold up the exit."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[asyncio.Future[Any], Callable[[], Any]]] = queue.SimpleQueue()
        self._began: list[float] = []  # by thread
        self.widen(1)

    def widen(self, threads: int) -> None:
        for number in range(len(self._began), threads):
            self._began.append(math.inf)
            threading.Thread(target=self._work, args=[number], name="corrector", daemon=True).start()

    async def run[T](self, job: Callable[[], T], *, sheddable: bool = True) -> T:
        """A job whose caller gives up before its turn is never started."""
        if sheddable and self._jobs.qsize() >= MAX_WAITING:
            raise Overloaded
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.put((future, job))
        return await future

    def busy_for(self) -> float:
        """Seconds spent so far on the oldest job in hand."""
        return max(time.monotonic() - min(self._began), 0)

    def _work(self, number: int) -> None:
        while True:
            future, job = self._jobs.get()
            if future.cancelled():
                continue
            self._began[number], result, failure = time.monotonic(), None, None
            try:
                result = job()
            except BaseException as error:  # a panic in a Rust library is no Exception
                failure = error if isinstance(error, Exception) else RuntimeError(error)
            self._began[number] = math.inf
            with suppress(RuntimeError):  # the loop has closed
                future.get_loop().call_soon_threadsafe(_settle, future, result, failure)


def _settle(future: asyncio.Future[Any], result: object, failure: Exception | None) -> None:
    if future.cancelled():
        return
    if failure:
        future.set_exception(failure)
    else:
        future.set_result(result)

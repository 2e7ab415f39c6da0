"""The thread for corrections that may be slow, so that the loop stays free for health checks and refusals."""

import asyncio
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

MAX_WAITING = 128


class Overloaded(Exception):
    pass


class Worker:
    """Unlike a ThreadPoolExecutor, its queue is bounded, and a job that hangs does not hold up the exit."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[asyncio.Future[Any], Callable[[], Any]]] = queue.SimpleQueue()
        self._began: float | None = None
        self._given = self._finished = 0  # Each is written by one thread only.
        threading.Thread(target=self._work, name="corrector", daemon=True).start()

    async def run(self, job: Callable[[], T], *, sheddable: bool = True) -> T:
        """A job whose caller gives up before its turn is never started."""
        if sheddable and self._jobs.qsize() >= MAX_WAITING:
            raise Overloaded
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._given += 1
        self._jobs.put((future, job))
        return await future

    def is_idle(self) -> bool:
        """If so, the event loop may use the correctors itself until it next yields."""
        return self._given == self._finished

    def busy_for(self) -> float:
        """Seconds spent so far on the job in hand."""
        began = self._began
        return 0 if began is None else time.monotonic() - began

    def _work(self) -> None:
        while True:
            future, job = self._jobs.get()
            if future.cancelled():
                self._finished += 1
                continue
            self._began, result, failure = time.monotonic(), None, None
            try:
                result = job()
            except BaseException as error:  # a panic in a Rust library is no Exception
                failure = error if isinstance(error, Exception) else RuntimeError(error)
            self._began = None
            self._finished += 1
            with suppress(RuntimeError):  # the loop has closed
                future.get_loop().call_soon_threadsafe(_settle, future, result, failure)


def _settle(future: asyncio.Future[Any], result: object, failure: Exception | None) -> None:
    if future.cancelled():
        return
    if failure:
        future.set_exception(failure)
    else:
        future.set_result(result)

"""The thread that corrects, so that the event loop stays free for health checks and refusals."""

import asyncio
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

MAX_WAITING = 128


class Overloaded(Exception):
    pass


class Worker:
    """Unlike a ThreadPoolExecutor, its queue is bounded, and a job that hangs does not hold up the exit."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]]] = queue.SimpleQueue()
        threading.Thread(target=self._work, name="corrector", daemon=True).start()

    async def run(self, job: Callable[[], T], *, sheddable: bool = True) -> T:
        """A job whose caller gives up before its turn is never started."""
        if sheddable and self._jobs.qsize() >= MAX_WAITING:
            raise Overloaded
        future: Future[T] = Future()
        self._jobs.put((future, job))
        return await asyncio.wrap_future(future)

    def _work(self) -> None:
        while True:
            future, job = self._jobs.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except BaseException as error:  # a panic in a Rust library is no Exception
                    future.set_exception(error if isinstance(error, Exception) else RuntimeError(error))

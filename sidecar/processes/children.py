"""Start and stop child processes, and run as one. A child reads its settings from standard input."""

import asyncio
import os
import pickle
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from typing import Any

import uvloop

from sidecar.errors import UserError
from sidecar.processes.log import FORMAT_VARIABLE, start_logging

DRAIN_SECONDS = 10
"""How long requests in flight get to finish when the sidecar is told to stop."""
GAVE_UP = 3
"""The exit status of a child that has printed a UserError."""


def environment() -> dict[str, str]:
    """Without this process's options, which a child must not take for its own."""
    return {
        key: value
        for key, value in os.environ.items()
        if key == FORMAT_VARIABLE or not key.startswith("DIDYOUMEAN_")
    }


def failure_of(errors: bytes, status: int) -> UserError:
    """Why a child failed, from its standard error."""
    lines = errors.decode(errors="replace").splitlines() or [f"a process ended with status {status}"]
    return UserError(lines[-1].removeprefix("didyoumean: "))


async def start(module: str, settings: object, descriptors: Sequence[int] = (), **streams: Any) -> Process:
    """The settings go by pipe, since they may hold a password and other users can read a command line."""
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", module, stdin=PIPE, pass_fds=descriptors, env=environment(), **streams
    )
    assert process.stdin is not None
    # The pipe stays open: the child sees it close if this process dies, however it dies.
    process.stdin.write(pickle.dumps(settings))
    return process


async def stop(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.terminate()
        try:
            await asyncio.wait_for(process.wait(), DRAIN_SECONDS + 2)
        except TimeoutError:
            process.kill()
    await process.wait()


def read_settings() -> Any:
    return pickle.load(sys.stdin.buffer)


def run_until_stopped(work: Callable[[], Coroutine[Any, Any, None]], *, is_child: bool) -> None:
    """Cancel the work, once, on a signal or when the parent dies. Raises the first UserError in it."""

    async def run() -> None:
        loop, task = asyncio.get_running_loop(), asyncio.create_task(work())

        def cancel() -> None:
            if is_child:
                loop.remove_reader(sys.stdin)
            if not task.cancelling():
                task.cancel()

        if is_child:
            loop.add_reader(sys.stdin, cancel)
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, cancel)
        with suppress(asyncio.CancelledError):
            await task

    start_logging()
    try:
        uvloop.run(run())
    except ExceptionGroup as group:
        error: Exception = group
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, UserError):
            raise error from None
        raise


def main(work: Callable[[Any], Coroutine[Any, Any, None]]) -> None:
    """All that a child's `__main__` has to do."""
    given = read_settings()
    try:
        run_until_stopped(lambda: work(given), is_child=True)
    except UserError as error:
        print(f"didyoumean: {error}", file=sys.stderr)
        sys.exit(GAVE_UP)

"""Long work in a process of its own, so that its memory and its CPU time are not the corrector's."""

import os
import runpy
import sys
import threading
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Callable

from sidecar.errors import UserError
from sidecar.processes import children


async def run(job: Callable[[], object]) -> None:
    """`job` must be picklable. Raises UserError with its last line of standard error, if it fails."""
    process = await children.start(__name__, job, stdout=DEVNULL, stderr=PIPE)
    assert process.stderr is not None
    try:
        errors = await process.stderr.read()
        await process.wait()
    finally:
        await children.stop(process)
    if process.returncode:
        raise children.failure_of(errors, process.returncode)


def run_command(arguments: list[str]) -> None:
    """`didyoumean ARGUMENTS`, as a job for `run`."""
    sys.argv[1:] = arguments
    runpy.run_module("sidecar", run_name="__main__")


def _end_with_the_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    given = children.read_settings()
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    os.nice(5)
    try:
        given()
    except UserError as error:
        sys.exit(str(error))

"""Build a snapshot in a process of its own, so that its memory and its CPU time are not the sidecar's."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE
from pathlib import Path

from sidecar.errors import UserError
from sidecar.serve.children import environment, stop


async def build(data: Path, index: str, cluster_url: str) -> None:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "sidecar", "build", f"--data={data}", f"--index={index}"),
        # Other users can read a command line, and the URL may hold a password.
        env=environment(keep=("DIDYOUMEAN_FIELD", "DIDYOUMEAN_LOG", "DIDYOUMEAN_ENCODING"))
        | {"DIDYOUMEAN_CLUSTER": cluster_url},
        stdin=DEVNULL,
        stdout=DEVNULL,
        stderr=PIPE,
    )
    try:
        _, errors = await process.communicate()
    finally:
        await stop(process)
    if process.returncode:
        lines = errors.decode(errors="replace").splitlines()
        ended = f"the build of {index} ended with status {process.returncode}"
        raise UserError(lines[-1].removeprefix("didyoumean: ") if lines else ended)

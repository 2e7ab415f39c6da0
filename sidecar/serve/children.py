"""What the sidecar's child processes have in common."""

import asyncio
import os
from collections.abc import Collection
from contextlib import suppress

DRAIN_SECONDS = 10
"""How long requests in flight get to finish when the sidecar is told to stop."""


def environment(keep: Collection[str] = ()) -> dict[str, str]:
    """Without the sidecar's own options, some of which hold credentials."""
    return {
        key: value for key, value in os.environ.items() if key in keep or not key.startswith("DIDYOUMEAN_")
    }


async def stop(process: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        process.terminate()
        try:
            await asyncio.wait_for(process.wait(), DRAIN_SECONDS + 2)
        except TimeoutError:
            process.kill()
    await process.wait()

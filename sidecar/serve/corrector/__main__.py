"""A corrector's process, as the supervisor starts it."""

import asyncio
import importlib
import socket
from contextlib import AsyncExitStack

from sidecar.processes import children
from sidecar.serve.admin.http import admin_server
from sidecar.serve.settings import CorrectorSettings


async def run(part: CorrectorSettings) -> None:
    process = None
    async with AsyncExitStack() as stack:
        if part.admin_descriptor is not None:
            await stack.enter_async_context(
                admin_server(
                    socket.socket(fileno=part.admin_descriptor),
                    lambda: process.awaited() if process else ["the corrector"],
                    part.settings.token,
                    lambda: process.admin if process else None,
                    part.settings.tls.server(),
                    lambda: bool(process and process.is_degraded()),
                )
            )
        # The corrector takes seconds to import. Health checks are answered meanwhile.
        await asyncio.to_thread(importlib.import_module, "sidecar.serve.corrector.process")
        from sidecar.serve.corrector.process import CorrectorProcess

        process = CorrectorProcess(part)
        await process.run()


if __name__ == "__main__":
    children.main(run)

"""A corrector's process, as `app` starts it."""

import asyncio
import importlib
import socket
from contextlib import AsyncExitStack

from sidecar.serve import children
from sidecar.serve.admin.http import admin_server
from sidecar.serve.settings import CorrectorPart


async def run(part: CorrectorPart) -> None:
    core = None
    async with AsyncExitStack() as stack:
        if part.admin_descriptor is not None:
            await stack.enter_async_context(
                admin_server(
                    socket.socket(fileno=part.admin_descriptor),
                    lambda: core.awaited() if core else ["the corrector"],
                    part.settings.token,
                    lambda: core.admin if core else None,
                    part.settings.tls.server(),
                    lambda: bool(core and core.is_degraded()),
                )
            )
        # The corrector takes seconds to import. Health checks are answered meanwhile.
        await asyncio.to_thread(importlib.import_module, "sidecar.serve.core")
        from sidecar.serve.core import Core

        core = Core(part)
        await core.run()


if __name__ == "__main__":
    children.main(run)

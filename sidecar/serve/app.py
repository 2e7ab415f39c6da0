"""`serve`: take the ports, start the proxy, then load the corrector, and stop it all on a signal."""

import asyncio
import importlib
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress

import uvloop

from sidecar.errors import UserError
from sidecar.serve import metrics
from sidecar.serve.address import Address
from sidecar.serve.admin.http import admin_server
from sidecar.serve.log import log, start_logging
from sidecar.serve.settings import Settings
from sidecar.serve.supervisor import keep_proxy_running


def serve(settings: Settings) -> None:
    start_logging()
    try:
        with suppress(asyncio.CancelledError):
            uvloop.run(_run(settings))
    except ExceptionGroup as group:
        error: Exception = group
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, UserError):
            raise error from None
        raise


async def _run(settings: Settings) -> None:
    main = asyncio.current_task()
    assert main is not None
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, main.cancel)
    cluster = settings.cluster
    awaited: Callable[[], list[str]] = lambda: ["the corrector"]  # noqa: E731 - replaced once it is loaded
    metrics.READY.set_function(lambda: not awaited())
    with ExitStack() as sockets:
        admin = sockets.enter_context(settings.admin.listen("the admin port"))
        proxy = sockets.enter_context(settings.proxy.listen("the proxy")) if cluster else None
        # gRPC opens its own socket and explains no failure, so its port is tried here first.
        with settings.grpc.listen("gRPC") as trial:
            grpc = Address.of(trial)
        async with admin_server(admin, lambda: awaited()), asyncio.TaskGroup() as group:
            log.info("gRPC on %s, admin on %s", grpc, Address.of(admin))
            if cluster and proxy:
                log.info("proxy on %s for %s", Address.of(proxy), cluster.url)
                group.create_task(keep_proxy_running(proxy, cluster.url, grpc, settings.deadline))
            # The corrector takes seconds to import. Traffic and health checks are answered meanwhile.
            await asyncio.to_thread(importlib.import_module, "sidecar.serve.core")
            from sidecar.serve.core import Core

            core = Core(settings)
            awaited = core.awaited
            await core.run(grpc)

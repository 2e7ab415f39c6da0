"""Keep the proxy's process alive."""

import asyncio
import socket
import sys

from sidecar.serve import metrics
from sidecar.serve.address import Address
from sidecar.serve.children import environment, stop
from sidecar.serve.log import log


async def keep_proxy_running(
    listener: socket.socket, cluster_url: str, grpc: Address, deadline: float
) -> None:
    """The socket stays open here, so a client that connects during a restart waits and is not refused."""
    arguments = map(str, [listener.fileno(), cluster_url, grpc, deadline])
    command = [sys.executable, "-P", "-m", "sidecar.serve.proxy", *arguments]
    while True:
        # Nothing is written to the pipe: the proxy sees it close if this process dies, however it dies.
        process = await asyncio.create_subprocess_exec(
            *command, stdin=asyncio.subprocess.PIPE, pass_fds=[listener.fileno()], env=environment()
        )
        log.info("the proxy is process %d", process.pid)
        try:
            await process.wait()
        finally:
            await stop(process)
        log.warning("the proxy ended with status %s and is being started again", process.returncode)
        metrics.PROXY_RESTARTS.inc()
        await asyncio.sleep(0.1)

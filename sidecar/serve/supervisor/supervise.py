"""`serve`: take the ports, and keep the proxy and the correctors running, each as a process.

This one does nothing else, so that a corrector that crashes or runs out of memory takes no traffic with it.
"""

import asyncio
import os
import resource
import socket
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from sidecar.cluster.connection import Cluster
from sidecar.corpus import store
from sidecar.processes import children
from sidecar.processes.log import log
from sidecar.serve import token
from sidecar.serve.address import Address
from sidecar.serve.settings import CorrectorSettings, ProxySettings, Settings

_STEADY_SECONDS = 10
"""A child that lasted this long is started again at once. Others wait longer each time, up to this."""


class GaveUp(Exception):
    """A child could not start, and has said why."""


def supervise(settings: Settings) -> bool:
    """Until a signal. False if a child could not start."""
    settings.tls.server()
    settings.proxy_tls.client()
    with suppress(ValueError, OSError):  # Each array of a snapshot holds a descriptor, as a connection does.
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    started = True
    with tempfile.TemporaryDirectory(prefix="didyoumean-") as private:
        # Each process counts into a file there, and /metrics adds them up.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = private
        try:
            children.run_until_stopped(lambda: _run(settings, Path(private)), is_child=False)
        except* GaveUp:
            started = False
    return started


async def _run(settings: Settings, private: Path) -> None:
    cluster, sockets = settings.cluster, [f"unix:{private}/{n}.sock" for n in range(settings.workers)]
    # The listeners stay open here, so a client that connects during a restart waits and is not refused.
    with ExitStack() as listeners:
        admin = listeners.enter_context(settings.admin.listen("the admin port"))
        proxy = listeners.enter_context(settings.proxy.listen("the proxy")) if cluster else None
        # gRPC opens its own socket and explains no failure, so its port is tried here first.
        with settings.grpc.listen("gRPC") as trial:
            grpc = Address.of(trial)
        for path in store.protect(settings.data):
            log.warning("other users can read %s, and this one cannot change that", path)
        secret = token.provide(settings.token, settings.data)
        log.info("gRPC on %s, admin on %s", grpc, Address.of(admin))
        if not settings.token:
            log.info("the admin token is in %s", token.path_in(settings.data))
        settings = replace(settings, grpc=grpc, token=secret)
        async with asyncio.TaskGroup() as group:
            if cluster and proxy:
                log.info("proxy on %s for %s", Address.of(proxy), ", ".join(cluster.urls))
                bare = Cluster(cluster.url, tls=settings.proxy_tls, others=cluster.others)
                child_settings = ProxySettings(proxy.fileno(), bare, settings.tls, sockets, settings.deadline)
                group.create_task(_keep_running("the proxy", "sidecar.serve.proxy", child_settings, proxy))
            for number, address in enumerate(sockets):
                listener = None if number else admin
                part = CorrectorSettings(settings, address, listener.fileno() if listener else None)
                name = f"corrector {number + 1}"
                group.create_task(_keep_running(name, "sidecar.serve.corrector", part, listener))


async def _keep_running(
    name: str, module: str, child_settings: object, listener: socket.socket | None
) -> None:
    pause, first = 0.1, True
    while True:
        began = time.monotonic()
        process = await children.start(module, child_settings, [listener.fileno()] if listener else [])
        log.info("%s is process %d", name, process.pid)
        try:
            await process.wait()
        finally:
            await children.stop(process)
        if first and process.returncode == children.GAVE_UP:
            raise GaveUp
        log.warning("%s ended with status %s and is being started again", name, process.returncode)
        from sidecar.serve import metrics  # only now that the folder for them is set

        metrics.RESTARTS.labels(module.rpartition(".")[2]).inc()
        steady = time.monotonic() - began > _STEADY_SECONDS
        pause, first = 0.1 if steady else min(2 * pause, _STEADY_SECONDS), False
        await asyncio.sleep(pause)

"""The correcting half of `serve`: snapshots, lists and the gRPC server, kept running together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from sidecar.engine.limits import MAX_BODY_BYTES
from sidecar.errors import UserError
from sidecar.lists.file import FileStore
from sidecar.lists.live import LiveLists
from sidecar.lists.redis import RedisStore
from sidecar.serve.address import Address
from sidecar.serve.log import log
from sidecar.serve.service import Service
from sidecar.serve.settings import Settings
from sidecar.serve.snapshots import Snapshots
from sidecar.serve.targets import Targets
from sidecar.serve.v1 import didyoumean_pb2, didyoumean_pb2_grpc
from sidecar.serve.worker import Worker

_SERVICE = didyoumean_pb2.DESCRIPTOR.services_by_name["DidYouMeanService"].full_name
_LIST_POLL_SECONDS = 0.2


class Core:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._worker = Worker()
        self._snapshots = Snapshots(settings.data, settings.indices, settings.cluster_url, self._worker)
        redis = RedisStore(settings.redis_url) if settings.redis_url else None
        self._lists = LiveLists(FileStore(settings.data), redis)
        self._announced = False

    def awaited(self) -> list[str]:
        """What keeps the sidecar from being ready."""
        parts = {"snapshots": self._snapshots.started, "lists": self._lists.current}
        return [name for name, ready in parts.items() if not ready] or ([] if self._announced else ["gRPC"])

    async def run(self, address: Address) -> None:
        """Until cancelled, or until a snapshot turns out to be unobtainable."""
        settings = self._settings
        async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as session:
            targets = Targets(settings.data, settings.indices, settings.cluster, session)
            service = Service(targets, self._snapshots, self._lists, self._worker, settings.deadline)
            async with _grpc_server(address, service) as status, asyncio.TaskGroup() as group:
                group.create_task(self._snapshots.keep_current())
                group.create_task(self._follow_lists())
                while self.awaited() != ["gRPC"]:  # noqa: ASYNC110 - once, at the start
                    await asyncio.sleep(0.05)
                await asyncio.gather(*(targets.find(name, patience=1) for name in settings.indices))
                for name in ("", _SERVICE):
                    await status.set(name, health_pb2.HealthCheckResponse.SERVING)
                self._announced = True
                log.info("ready")

    async def _follow_lists(self) -> None:
        trouble = ""
        while True:
            try:
                await asyncio.to_thread(self._lists.refresh)
                if trouble:
                    log.info("the lists are current again")
                trouble = ""
            except Exception as error:
                if not trouble:
                    effect = "using the last good lists" if self._lists.current else "suggesting nothing"
                    log.warning("%s: %s", effect, error)
                trouble = repr(error)
            await asyncio.sleep(_LIST_POLL_SECONDS)


@asynccontextmanager
async def _grpc_server(address: Address, service: Service) -> AsyncIterator[health.aio.HealthServicer]:
    # By default two sidecars could share a port without either noticing.
    options = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", 2 * MAX_BODY_BYTES)]
    server = grpc.aio.server(options=options)
    status = health.aio.HealthServicer()
    for name in ("", _SERVICE):
        await status.set(name, health_pb2.HealthCheckResponse.NOT_SERVING)
    didyoumean_pb2_grpc.add_DidYouMeanServiceServicer_to_server(service, server)
    health_pb2_grpc.add_HealthServicer_to_server(status, server)
    reflection.enable_server_reflection([_SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    try:
        server.add_insecure_port(str(address))
    except RuntimeError:
        raise UserError(f"cannot listen on {address} for gRPC") from None
    await server.start()
    try:
        yield status
    finally:
        await status.enter_graceful_shutdown()
        await server.stop(grace=1)

"""One corrector: snapshots, lists, the journal and the gRPC server, kept running together."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from sidecar.errors import UserError
from sidecar.indexing.refresh import Refresher
from sidecar.indexing.training import keep_trained
from sidecar.lists.editor import Editor
from sidecar.lists.file import FileStore
from sidecar.lists.live import LiveLists
from sidecar.lists.redis import RedisStore
from sidecar.processes.log import log
from sidecar.quality.journal import Journal
from sidecar.quality.location import open_store
from sidecar.query.limits import MAX_BODY_BYTES
from sidecar.serve import metrics
from sidecar.serve.admin.calls import Admin
from sidecar.serve.admin.rpc import add_admin_service
from sidecar.serve.admin.served import Served
from sidecar.serve.corrector.rpc import CorrectionService
from sidecar.serve.corrector.scopes import Scopes
from sidecar.serve.corrector.snapshots import Snapshots
from sidecar.serve.corrector.targets import Targets
from sidecar.serve.corrector.thread_pool import ThreadPool
from sidecar.serve.corrector.tunings import keep_in_step, keep_tuned
from sidecar.serve.settings import CorrectorSettings
from sidecar.serve.v1 import didyoumean_pb2, didyoumean_pb2_grpc

_SERVICE = didyoumean_pb2.DESCRIPTOR.services_by_name["DidYouMeanService"].full_name
_LIST_POLL_SECONDS = 0.2
_CONNECTION_AGE_MS = 10_000


class CorrectorProcess:
    def __init__(self, part: CorrectorSettings) -> None:
        self._part, self._is_first = part, part.admin_descriptor is not None
        self._settings = settings = part.settings
        redis = RedisStore(settings.redis_url) if settings.redis_url else None
        self._lists = LiveLists(FileStore(settings.data), redis)
        store = open_store(settings.redis_url, settings.data, days=settings.journal_days)
        editor = Editor(settings.redis_url, settings.data)
        pool, journal = ThreadPool(), Journal(store, editor)
        connector = aiohttp.TCPConnector(ssl=(settings.cluster and settings.cluster.ssl()) or True)
        self._session = aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())
        self._targets = Targets(settings, self._session)
        self._snapshots = Snapshots(settings, pool, on_load=self._targets.forget)
        self._scopes = Scopes(settings, self._targets, self._snapshots, self._lists)
        token = None if settings.grpc.is_loopback() else settings.token
        self._service = CorrectionService(self._scopes, pool, journal, settings.deadline, token)
        served = Served(
            settings,
            journal,
            editor,
            self._lists,
            self._service,
            self._scopes.status,
            lambda: [*settings.indices, *(each.name for each in self._snapshots.all())],
        )
        self.admin = Admin(served)
        self._announced = False

    def awaited(self) -> list[str]:
        """What keeps the sidecar from being ready."""
        has_snapshots = self._snapshots.started and not self._snapshots.has_none()
        parts = {"snapshots": has_snapshots, "lists": self._lists.current}
        return [name for name, ready in parts.items() if not ready] or ([] if self._announced else ["gRPC"])

    def is_degraded(self) -> bool:
        return self._snapshots.is_degraded()

    async def run(self) -> None:
        """Until cancelled."""
        settings = self._settings
        async with self._session, asyncio.TaskGroup() as group:
            group.create_task(self._snapshots.keep_current())
            if self._is_first:
                group.create_task(keep_trained(self._snapshots, settings.data, settings.training))
                group.create_task(keep_in_step(self._snapshots, settings))
                group.create_task(keep_tuned(self._snapshots, settings))
            if self._is_first and (cluster := settings.cluster):
                refresher = Refresher(
                    self._snapshots, settings.data, cluster, settings.fields, settings.refresh_seconds
                )
                group.create_task(refresher.run())
            group.create_task(self._follow_lists())
            group.create_task(self.admin.upkeep.run())
            if not self._is_first:
                await self._loaded()  # so that it draws no calls away from a worker that can answer them
            async with self._grpc_server() as status:
                await self._loaded()
                await asyncio.gather(*(self._targets.find(name, 1) for name in self._scopes.configured))
                gc.freeze()  # Otherwise each garbage collection would scan the snapshots and pause searches.
                for name in ("", _SERVICE):
                    await status.set(name, health_pb2.HealthCheckResponse.SERVING)
                self._announced = True
                log.info("ready", extra={"event": "ready"})
                await asyncio.Future()

    async def _loaded(self) -> None:
        while not (self._snapshots.started and self._lists.current):  # noqa: ASYNC110 - once, at the start
            await asyncio.sleep(0.05)

    async def _follow_lists(self) -> None:
        while True:
            was_down = bool(self._lists.problem)
            try:
                await asyncio.to_thread(self._lists.refresh)
                if was_down:
                    log.info("the lists are current again", extra={"event": "lists_up"})
            except Exception as error:
                if not was_down:
                    effect = "using the last good lists" if self._lists.current else "suggesting nothing"
                    log.warning("%s: %s", effect, error, extra={"event": "lists_down"})
            metrics.LISTS_CURRENT.set(not self._lists.problem)
            await asyncio.sleep(_LIST_POLL_SECONDS)

    @asynccontextmanager
    async def _grpc_server(self) -> AsyncIterator[health.aio.HealthServicer]:
        settings, shared = self._settings, self._settings.workers > 1
        options = [
            ("grpc.so_reuseport", int(shared)),
            ("grpc.max_receive_message_length", 2 * MAX_BODY_BYTES),
        ]
        if shared:
            # The kernel deals out connections, not calls, so a worker that starts late gets only new ones.
            options.append(("grpc.max_connection_age_ms", _CONNECTION_AGE_MS))
        server, status = grpc.aio.server(options=options), health.aio.HealthServicer()
        for name in ("", _SERVICE):
            await status.set(name, health_pb2.HealthCheckResponse.NOT_SERVING)
        didyoumean_pb2_grpc.add_DidYouMeanServiceServicer_to_server(self._service, server)
        health_pb2_grpc.add_HealthServicer_to_server(status, server)
        admin = add_admin_service(server, self.admin, settings.token)
        reflection.enable_server_reflection(
            [_SERVICE, admin, health.SERVICE_NAME, reflection.SERVICE_NAME], server
        )
        ca, key, cert = settings.tls.pem() if settings.tls.cert else (None, None, None)
        try:
            if key and cert:
                server.add_secure_port(
                    str(settings.grpc), grpc.ssl_server_credentials([(key, cert)], ca, bool(ca))
                )
            else:
                server.add_insecure_port(str(settings.grpc))
            server.add_insecure_port(self._part.socket)
        except RuntimeError:
            raise UserError(f"cannot listen on {settings.grpc} and {self._part.socket} for gRPC") from None
        await server.start()
        try:
            yield status
        finally:
            await status.enter_graceful_shutdown()
            await server.stop(grace=1)

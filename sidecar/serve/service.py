"""The gRPC service: refuse what cannot be answered now, and hand the rest to the worker under a deadline."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import grpc

from sidecar.correct.suggestion import MAX_QUERY_LENGTH
from sidecar.engine.limits import MAX_BODY_BYTES
from sidecar.lists.live import LiveLists
from sidecar.serve import answers, metrics
from sidecar.serve.log import log
from sidecar.serve.snapshots import Snapshots
from sidecar.serve.targets import Targets
from sidecar.serve.v1 import didyoumean_pb2 as pb
from sidecar.serve.v1.didyoumean_pb2_grpc import DidYouMeanServiceServicer
from sidecar.serve.worker import Overloaded, Worker

T = TypeVar("T")
Context = grpc.aio.ServicerContext[Any, Any]
Status = grpc.StatusCode

MAX_INDEX_LENGTH = 4096


class Service(DidYouMeanServiceServicer):
    def __init__(
        self, targets: Targets, snapshots: Snapshots, lists: LiveLists, worker: Worker, deadline: float
    ) -> None:
        self._targets, self._snapshots, self._lists = targets, snapshots, lists
        self._worker, self._deadline = worker, deadline

    async def Correct(self, request: pb.CorrectRequest, context: Context) -> pb.CorrectResponse:
        if len(request.text) > MAX_QUERY_LENGTH:
            reason = f"the text is over {MAX_QUERY_LENGTH} characters"
            await _refuse("Correct", context, Status.INVALID_ARGUMENT, reason)
        return await self._answer("Correct", context, request.index, lambda s: answers.correct(request, s))

    async def Rescue(self, request: pb.RescueRequest, context: Context) -> pb.RescueResponse:
        if len(request.body) > MAX_BODY_BYTES:
            await _refuse(
                "Rescue", context, Status.INVALID_ARGUMENT, f"the body is over {MAX_BODY_BYTES} bytes"
            )
        return await self._answer("Rescue", context, request.index, lambda s: answers.rescue(request, s))

    async def _answer(
        self, method: str, context: Context, index: str, job: Callable[[answers.Scope], T]
    ) -> T:
        start = time.perf_counter()
        if len(index) > MAX_INDEX_LENGTH:
            reason = f"the index is over {MAX_INDEX_LENGTH} characters"
            await _refuse(method, context, Status.INVALID_ARGUMENT, reason)
        if (lists := self._lists.current) is None:
            await _refuse(method, context, Status.UNAVAILABLE, "the lists have not loaded")
        target = await self._targets.find(index, patience=self._deadline / 2)
        if not (found := self._snapshots.find(target)):
            status = Status.NOT_FOUND if self._snapshots.started else Status.UNAVAILABLE
            await _refuse(method, context, status, f"no snapshot of {index or 'any index'} is loaded")

        def work() -> T:
            rules = lists.rules([*target.names, *found])
            return job(answers.Scope(list(found.values()), rules, target.schema))

        try:
            async with asyncio.timeout(self._deadline - (time.perf_counter() - start)):
                answer = await self._worker.run(work)
        except Overloaded:
            await _refuse(method, context, Status.RESOURCE_EXHAUSTED, "too many corrections are waiting")
        except TimeoutError:
            await _refuse(method, context, Status.DEADLINE_EXCEEDED, "the correction took too long")
        except Exception:
            log.exception("a correction failed")
            await _refuse(method, context, Status.INTERNAL, "the correction failed")
        metrics.CALLS.labels(method, "ok").inc()
        metrics.SECONDS.observe(time.perf_counter() - start)
        return answer


async def _refuse(method: str, context: Context, status: Status, reason: str) -> NoReturn:
    metrics.CALLS.labels(method, status.name.lower()).inc()
    await context.abort(status, reason)

"""The gRPC service: refuse what cannot be answered now, and answer the rest under a deadline."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import grpc

from sidecar.correct.suggestion import MAX_QUERY_LENGTH
from sidecar.errors import UserError
from sidecar.processes.log import log
from sidecar.quality.explanation import Explanation
from sidecar.quality.journal import Journal
from sidecar.query.limits import MAX_BODY_BYTES, MAX_INDEX_LENGTH, MAX_PER_REPORT
from sidecar.serve import metrics
from sidecar.serve.behaviour import Mode
from sidecar.serve.corrector import answers, receipts
from sidecar.serve.corrector.scopes import NotServed, Scopes
from sidecar.serve.corrector.thread_pool import Overloaded, ThreadPool
from sidecar.serve.corrector.trace import trace
from sidecar.serve.hook.rehearsal import search_body
from sidecar.serve.scope import Scope
from sidecar.serve.token import TOKEN_NEEDED, is_authorized
from sidecar.serve.v1 import didyoumean_pb2 as pb
from sidecar.serve.v1.didyoumean_pb2_grpc import DidYouMeanServiceServicer

Context = grpc.aio.ServicerContext[Any, Any]
Code = grpc.StatusCode

_LOOKUP, _QUEUE, _CORRECT = map(metrics.STAGE.labels, ("lookup", "queue", "correct"))
_ANSWERED = {method: metrics.CALLS.labels(method, "ok") for method in ("Correct", "Rescue")}
_REPORT_PATIENCE = 1


class CorrectionService(DidYouMeanServiceServicer):
    def __init__(
        self, scopes: Scopes, pool: ThreadPool, journal: Journal, deadline: float, token: str | None
    ) -> None:
        """With no `token`, it takes any caller."""
        self._scopes, self._pool, self._journal = scopes, pool, journal
        self._deadline, self._token = deadline, token

    async def Correct(self, request: pb.CorrectRequest, context: Context) -> pb.CorrectResponse:
        await self._admit("Correct", context, request.index)
        if len(request.text) > MAX_QUERY_LENGTH:
            reason = f"the text is over {MAX_QUERY_LENGTH} characters"
            await _refuse("Correct", context, Code.INVALID_ARGUMENT, reason)
        answer = await self._answer(
            "Correct", context, request.index, "", lambda s: answers.correct(request, s)
        )
        return answer or pb.CorrectResponse()

    async def Rescue(self, request: pb.RescueRequest, context: Context) -> pb.RescueResponse:
        await self._admit("Rescue", context, request.index)
        if len(request.body) > MAX_BODY_BYTES:
            await _refuse(
                "Rescue", context, Code.INVALID_ARGUMENT, f"the body is over {MAX_BODY_BYTES} bytes"
            )
        if len(request.failed_premises) > MAX_PER_REPORT:
            await _refuse("Rescue", context, Code.INVALID_ARGUMENT, f"over {MAX_PER_REPORT} premises failed")

        def rescue(scope: Scope) -> pb.RescueResponse:
            response = answers.rescue(request, scope)
            if not request.unrecorded:
                receipts.issue(self._journal, request, response, scope)
            return response

        answer = await self._answer("Rescue", context, request.index, request.asked_mode, rescue)
        return answer or pb.RescueResponse()

    async def Report(self, request: pb.ReportRequest, context: Context) -> pb.ReportResponse:
        await self._admit("Report", context, *(each.index for each in request.counts))
        if max(len(request.counts), len(request.outcomes)) > MAX_PER_REPORT:
            reason = f"a report takes {MAX_PER_REPORT} counts and as many outcomes"
            await _refuse("Report", context, Code.INVALID_ARGUMENT, reason)
        for outcome in request.outcomes:
            receipts.redeem(self._journal, outcome)
        until = time.monotonic() + _REPORT_PATIENCE
        for count in request.counts:
            if name := await self._scopes.name(count.index, patience=until - time.monotonic()):
                self._journal.count(name, searches=count.searches, empty=count.empty)
        # Hooks use Report as a health probe, so it must fail while corrections are stuck.
        if self._pool.busy_for() > self._deadline:
            await _refuse("Report", context, Code.UNAVAILABLE, "the corrector is held up")
        return pb.ReportResponse(watched=await self._scopes.watched([each.index for each in request.counts]))

    async def Status(self, request: pb.StatusRequest, context: Context) -> pb.StatusResponse:
        await self._admit("Status", context, request.index)
        return await self._scopes.status(request.index)

    async def in_scope[T](self, index: str, job: Callable[[Scope], T]) -> T:
        """Run a job of the admin's on the corrector's thread, with no deadline."""
        scope = await self._scopes.find(index, patience=5)
        if not scope.correctors:
            raise UserError(f"the mode of {index or 'every index'} is off")
        return await self._pool.run(lambda: job(scope), sheddable=False)

    async def explain_search(self, index: str, body: str) -> Explanation:
        """Run a search and its checks for the admin, with the sidecar's own account."""
        if (cluster := self._scopes.cluster) is None:
            raise UserError("a search can be explained only if `serve` has a --cluster")
        scope = await self.in_scope(index, lambda scope: scope)
        return await trace(cluster, index, search_body(body), scope, partial(self._pool.run, sheddable=False))

    async def _admit(self, method: str, context: Context, *indices: str) -> None:
        # The proxy comes in by a socket in a folder that only this user can enter.
        if self._token is not None and not context.peer().startswith("unix:"):
            header = dict(context.invocation_metadata() or ()).get("authorization")
            if not is_authorized(header, self._token):
                await _refuse(method, context, Code.UNAUTHENTICATED, TOKEN_NEEDED)
        if any(len(index) > MAX_INDEX_LENGTH for index in indices):
            reason = f"the index is over {MAX_INDEX_LENGTH} characters"
            await _refuse(method, context, Code.INVALID_ARGUMENT, reason)

    async def _answer[T](
        self, method: str, context: Context, index: str, asked_mode: str, job: Callable[[Scope], T]
    ) -> T | None:
        """None if the index's mode is off."""
        start = began = time.perf_counter()

        def work() -> T:
            nonlocal began
            began = time.perf_counter()
            return job(scope)

        try:
            scope = await self._scopes.find(index, self._deadline / 2, asked_mode)
            queued = time.perf_counter()
            if scope.behaviour.mode is Mode.OFF:
                return None
            if (left := context.time_remaining()) is not None and left <= 0:
                raise TimeoutError
            if scope.is_quick:
                answer = work()  # Two thread switches would cost a good part of the correction.
            else:
                async with asyncio.timeout(self._deadline - (queued - start)):
                    answer = await self._pool.run(work)
        except NotServed as error:
            await _refuse(method, context, Code.UNAVAILABLE if error.loading else Code.NOT_FOUND, str(error))
        except Overloaded:
            await _refuse(method, context, Code.RESOURCE_EXHAUSTED, "too many corrections are waiting")
        except TimeoutError:
            await _refuse(method, context, Code.DEADLINE_EXCEEDED, "the correction took too long")
        except Exception:
            log.exception("a correction failed")
            await _refuse(method, context, Code.INTERNAL, "the correction failed")
        # The metrics are updated a moment later, so that they do not delay the answer.
        asyncio.get_running_loop().call_later(
            0.001, _observe, method, start, queued, began, time.perf_counter()
        )
        return answer


def _observe(method: str, start: float, queued: float, began: float, end: float) -> None:
    _ANSWERED[method].inc()
    metrics.SECONDS.observe(end - start)
    _LOOKUP.observe(queued - start)
    _QUEUE.observe(began - queued)
    _CORRECT.observe(end - began)


async def _refuse(method: str, context: Context, code: Code, reason: str) -> NoReturn:
    metrics.CALLS.labels(method, code.name.lower()).inc()
    await context.abort(code, reason)

"""The hook inside an application: a transport that adds suggestions to the searches that pass through it."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine, Hashable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

from multidict import CIMultiDict

from sidecar.client.libraries import Library, Options, library_of
from sidecar.client.link import Link
from sidecar.cluster.connection import MODE_HEADER
from sidecar.query.limits import MAX_BODY_BYTES, MAX_REPLY_BYTES
from sidecar.serve.hook.caller import Unanswered, check_headers
from sidecar.serve.hook.hook import Hook
from sidecar.serve.hook.rescue import Ask, failing_open
from sidecar.serve.hook.route import Route, search_route
from sidecar.serve.v1 import didyoumean_pb2 as pb


def wrapped[T](client: T, link: Link, seconds: float) -> T:
    transport = getattr(client, "transport", None)
    if isinstance(transport, _Transport):
        transport = transport.library.transport
    library = library_of(transport)
    kind = _AsyncTransport if inspect.iscoroutinefunction(library.transport.perform_request) else _Transport
    twin = copy(client)
    # elasticsearch-py keeps it behind a property.
    vars(twin)["transport" if "transport" in vars(twin) else "_transport"] = kind(library, link, seconds)
    return twin


class _Caller:
    """Sends checks through the application's own transport, which signs them as it signed the search.

    It blocks, so they are sent from the search's thread. Credentials may be looked up by the thread.
    """

    def __init__(self, library: Library, headers: CIMultiDict[str]) -> None:
        self._library, self._headers = library, headers

    @property
    def identity(self) -> Hashable:
        return id(self._library.transport), self._headers.get("authorization")

    async def post(self, target: str, body: bytes, syntax: str, seconds: float) -> bytes:
        headers = _lowered(self._headers) | check_headers(self._headers, syntax)
        with _as_a_hook_fails():
            response = await self._finished(self._library.post_once(target, headers, body, seconds), seconds)
        if len(reply := self._library.encode(self._library.content(response))) > MAX_REPLY_BYTES:
            raise Unanswered(200)
        return reply

    async def each[T](self, work: Callable[[Any], Coroutine[Any, Any, T]], items: Iterable[Any]) -> list[T]:
        return [await work(item) for item in items]

    def refused(self, api: str) -> None:
        """The application has no metrics of ours to count it in."""

    async def _finished(self, response: Any, seconds: float) -> Any:
        return response


class _AsyncCaller(_Caller):
    async def each[T](self, work: Callable[[Any], Coroutine[Any, Any, T]], items: Iterable[Any]) -> list[T]:
        return await asyncio.gather(*map(work, items))

    async def _finished(self, response: Any, seconds: float) -> Any:
        return await asyncio.wait_for(response, seconds)


class _Transport:
    _CALLER = _Caller

    def __init__(self, library: Library, link: Link, seconds: float) -> None:
        self.library, self._link = library, link
        self._hook = Hook(self._pick, link.tally, seconds)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "library").transport, name)

    def perform_request(self, *arguments: Any, **options: Any) -> Any:
        return run_blocking(self._perform(arguments, options))

    async def _perform(self, arguments: tuple[Any, ...], options: Options) -> Any:
        route, headers = None, self.library.headers(options)
        if len(arguments) == 2:
            method, path = arguments
            route = search_route(method, self.library.target(path, options), headers.get(MODE_HEADER, ""))
        if not route:
            return await self._send(arguments, options)
        self._link.keep_reporting()
        headers[MODE_HEADER] = "off"  # If the way to the cluster has another hook, it leaves this one to us.
        response = await self._send(arguments, options | {"headers": _lowered(headers)})
        with failing_open():
            if rescued := await self._rescued(route, headers, options.get("body"), response):
                return self.library.with_content(response, rescued)
        return response

    async def _rescued(
        self, route: Route, headers: CIMultiDict[str], body: Any, response: Any
    ) -> bytes | None:
        match content := self.library.content(response):
            case {"hits": {"hits": [_, *_]}} if not self._hook.wants_despite_hits(route):
                return None
            case dict():
                search, reply = self.library.encode(body or b""), self.library.encode(content)
                if len(search) <= MAX_BODY_BYTES and len(reply) <= MAX_REPLY_BYTES:
                    return await self._hook.rescue(route, self._CALLER(self.library, headers), search, reply)
        return None

    def _pick(self) -> Ask | None:
        return self._ask if self._link.up else None

    async def _ask(self, request: pb.RescueRequest, seconds: float) -> pb.RescueResponse:
        return self._link.rescue(request, seconds)

    async def _send(self, arguments: tuple[Any, ...], options: Options) -> Any:
        return self.library.transport.perform_request(*arguments, **options)


class _AsyncTransport(_Transport):
    _CALLER = _AsyncCaller

    async def perform_request(self, *arguments: Any, **options: Any) -> Any:
        return await self._perform(arguments, options)

    async def _ask(self, request: pb.RescueRequest, seconds: float) -> pb.RescueResponse:
        # A thread, since a channel of grpc.aio belongs to one event loop.
        return await asyncio.wait_for(asyncio.to_thread(self._link.rescue, request, seconds), seconds)

    async def _send(self, arguments: tuple[Any, ...], options: Options) -> Any:
        return await self.library.transport.perform_request(*arguments, **options)


def run_blocking[T](work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine whose waits all block. That takes no event loop, so one may be running already."""
    try:
        work.send(None)
    except StopIteration as done:
        result: T = done.value
        return result
    work.close()
    raise RuntimeError("a blocking hook waited for an event loop")


@contextmanager
def _as_a_hook_fails() -> Iterator[None]:
    """Each library and each signer has exceptions of its own."""
    try:
        yield
    except Exception as error:
        if isinstance(status := getattr(error, "status_code", None), int):
            raise Unanswered(status) from error
        raise ConnectionError from error


def _lowered(headers: CIMultiDict[str]) -> dict[str, str]:
    """opensearch-py lays a request's headers over its own, which are in lower case."""
    return {name.lower(): value for name, value in headers.items()}

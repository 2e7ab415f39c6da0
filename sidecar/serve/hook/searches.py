"""The searches that a hook itself makes for a caller: the checks, and the search for a replacement."""

import time
from collections.abc import Mapping
from urllib.parse import urlencode

import msgspec

from sidecar.cluster.connection import Json
from sidecar.query import msearch
from sidecar.query.limits import MAX_REPLY_BYTES
from sidecar.serve.hook.caller import Caller, Unanswered
from sidecar.serve.hook.route import Route

_REFUSED = (401, 403, 404, 405)
"""The security plugin answers 403. A gateway that lets only some paths through may answer any of these."""
_SINGLES_AT_ONCE = 4
_REMEMBER_SECONDS = 60
_MAX_REMEMBERED = 4096

_msearch_refused_at: dict[int, float] = {}
"""When each caller was last refused `_msearch`. A refusal costs a round trip and an audit log line."""


class _Item(msgspec.Struct):
    status: int = 200


class _Rendered(msgspec.Struct):
    template_output: msgspec.Raw


def seconds_until(deadline: float) -> float:
    """Of a time on the monotonic clock. Raises TimeoutError if it has passed."""
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left


class Searches:
    """Sends searches to the indices and shards of one search of the caller's, with the caller's identity."""

    def __init__(self, caller: Caller, route: Route, header: Json, deadline: float) -> None:
        """`header` is the `_msearch` header line that stands for that search."""
        self._caller, self._route, self._header, self._deadline = caller, route, header, deadline

    async def run(self, bodies: list[bytes], params: Mapping[str, str] = {}) -> list[msgspec.Raw]:
        """A reply for each body, as `_msearch` gives them: one that failed has `error` and `status`."""
        replies = await self._together(bodies, params) or await self._singly(bodies, params)
        for reply in replies:
            if msgspec.json.decode(reply, type=_Item).status in (401, 403):
                self._caller.refused("_search")
        return replies

    async def again(self, body: bytes, params: Mapping[str, str]) -> bytes | msgspec.Raw:
        """The caller's search with another body, answered in the same form."""
        if self._route.multi:
            return (await self.run([body], params))[0]
        return await self._ask(f"{self._route.raw_index}/_search", params, body)

    async def render(self, template: bytes) -> bytes:
        """Have the engine render a search template. If the caller may not, the search goes uncorrected."""
        try:
            reply = await self._ask("/_render/template", {}, template)
        except Unanswered as error:
            if error.status in _REFUSED:
                self._caller.refused("_render/template")
            raise
        return bytes(msgspec.json.decode(reply, type=_Rendered).template_output)

    async def _together(self, bodies: list[bytes], params: Mapping[str, str]) -> list[msgspec.Raw] | None:
        """None if this caller may not use `_msearch`."""
        caller = hash(self._caller.identity)
        if time.monotonic() < _msearch_refused_at.get(caller, -_REMEMBER_SECONDS) + _REMEMBER_SECONDS:
            return None
        lines = msearch.join_request(self._header, bodies)
        try:
            reply = await self._ask(f"{self._route.raw_index}/_msearch", params, lines, "x-ndjson")
        except Unanswered as error:
            if error.status not in _REFUSED:
                raise
            self._caller.refused("_msearch")
            if len(_msearch_refused_at) >= _MAX_REMEMBERED:
                _msearch_refused_at.clear()
            _msearch_refused_at[caller] = time.monotonic()
            return None
        return msearch.split_reply(reply)

    async def _singly(self, bodies: list[bytes], params: Mapping[str, str]) -> list[msgspec.Raw]:
        raw_index, own_params = msearch.as_single_search(self._header)
        path, params = f"{raw_index or self._route.raw_index}/_search", {**params, **own_params}

        async def search(body: bytes) -> bytes:
            try:
                return await self._ask(path, params, body)
            except Unanswered as error:
                return msgspec.json.encode({"error": str(error), "status": error.status})

        replies: list[bytes] = []
        for start in range(0, len(bodies), _SINGLES_AT_ONCE):
            replies += await self._caller.each(search, bodies[start : start + _SINGLES_AT_ONCE])
            if sum(map(len, replies)) > MAX_REPLY_BYTES:
                raise Unanswered(200)
        return [*map(msgspec.Raw, replies)]

    async def _ask(self, path: str, params: Mapping[str, str], body: bytes, syntax: str = "json") -> bytes:
        target = f"{path}?{urlencode(params)}" if params else path
        return await self._caller.post(target, body, syntax, seconds_until(self._deadline))

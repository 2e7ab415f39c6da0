"""HTTP bodies, read no further than a limit."""

import zlib
from collections.abc import AsyncIterator

from aiohttp import StreamReader


async def read_past(stream: StreamReader, limit: int) -> bytes:
    """All that is left, or else somewhat more than `limit` bytes of it. `stream.at_eof()` tells which."""
    chunks, size = [], 0
    while size <= limit and not stream.at_eof():
        chunks.append(await stream.readany())
        size += len(chunks[-1])
    return b"".join(chunks)


async def resumed(head: bytes, stream: StreamReader) -> AsyncIterator[bytes]:
    if head:
        yield head
    async for chunk in stream.iter_any():
        yield chunk


def decoded(body: bytes, encoding: str | None, limit: int) -> bytes:
    """At most `limit` + 1 bytes of the content. Empty if it cannot be decoded."""
    if encoding in (None, "identity"):
        return body[: limit + 1]
    try:
        return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, limit + 1)  # gzip or deflate
    except zlib.error:
        return b""

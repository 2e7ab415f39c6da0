"""Which of the cluster's nodes answer. A node that hangs still takes connections, so each one is probed."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import asynccontextmanager
from weakref import WeakSet

from aiohttp import ClientResponse

from sidecar.cluster.connection import Cluster, is_up
from sidecar.processes.log import log
from sidecar.serve import metrics

_PROBE_PAUSE_SECONDS = 1


class Hung(TimeoutError):
    """The node stopped answering while a request was waiting for it."""


class UpstreamNode:
    def __init__(self, url: str) -> None:
        self.url, self.up = url, True
        self._waits: set[asyncio.Timeout] = set()
        self._replies: WeakSet[ClientResponse] = WeakSet()

    async def unless_hung(self, sending: Awaitable[ClientResponse]) -> ClientResponse:
        """Wait for the reply however long it takes, unless `abandon` is called."""
        wait = asyncio.timeout(None)
        try:
            async with wait:
                self._waits.add(wait)
                reply = await sending
        except TimeoutError:
            if wait.expired():
                raise Hung from None
            raise
        finally:
            self._waits.discard(wait)
        self._replies.add(reply)
        return reply

    def abandon(self) -> None:
        """End the waits of `unless_hung`, and break off those of its replies that are still arriving."""
        while self._waits:
            self._waits.pop().reschedule(0)
        for reply in list(self._replies):
            if not reply.content.is_eof():
                reply.close()


class Nodes:
    def __init__(self, cluster: Cluster) -> None:
        self._nodes, self._tls = deque(map(UpstreamNode, cluster.urls)), cluster.ssl()

    def to_try(self) -> Iterator[UpstreamNode]:
        """For one request. The nodes take turns, and those that are down come last.

        Each may come twice, since a node that drops a request may only have closed an idle connection.
        """
        self._nodes.rotate()
        nodes, tries = list(self._nodes), Counter[UpstreamNode]()
        for _ in range(2 * len(nodes)):
            node = min(nodes, key=lambda each: (tries[each] > 1, not each.up, tries[each]))
            tries[node] += 1
            yield node

    @asynccontextmanager
    async def probed(self) -> AsyncIterator[None]:
        """A lone node is not probed, as there is no other to turn to."""
        nodes = self._nodes if len(self._nodes) > 1 else ()
        tasks = [asyncio.create_task(self._keep_probing(node)) for node in nodes]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()

    async def _keep_probing(self, node: UpstreamNode) -> None:
        while True:
            # In a thread, so that a busy event loop is not taken for a silent node.
            was_up, node.up = node.up, await asyncio.to_thread(is_up, node.url, self._tls)
            metrics.NODES_DOWN.set(sum(not each.up for each in self._nodes))
            if node.up and not was_up:
                log.info("the node %s answers again", node.url)
            elif was_up and not node.up:
                log.warning("the node %s does not answer, so the proxy prefers the others", node.url)
            if not node.up and any(each.up for each in self._nodes):
                node.abandon()
            await asyncio.sleep(_PROBE_PAUSE_SECONDS)

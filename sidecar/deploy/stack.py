"""The local stack with the demo catalog. docker-compose.yml takes the same steps in the same order."""

import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urljoin

import urllib3
from opensearchpy import helpers

from sidecar.cluster.connection import Cluster
from sidecar.cluster.failures import connected
from sidecar.corpus import store
from sidecar.deploy import servers
from sidecar.processes.children import environment, failure_of
from sidecar.serve import token
from sidecar.serve.address import Address
from sidecar.serve.admin.http import page_url

INDEX = "catalog"
_COMMAND = [sys.executable, "-m", "sidecar"]

Say = Callable[[str], object]


@dataclass(frozen=True, slots=True)
class Stack:
    page: str
    """The admin page, with the token."""
    grpc: Address
    cluster: str = ""
    proxy: str = ""

    def wait_until_ready(self) -> None:
        url = urljoin(self.page, "/readyz")
        servers.wait_for(lambda: urllib3.request("GET", url, timeout=60).status == 200, 600)


def seed(cluster: str, data: Path, titles: Sequence[str], minutes: float, say: Say) -> None:
    """Whatever is there from an earlier run is kept."""
    with connected(Cluster.parse(cluster), INDEX, f"create {INDEX}") as client:
        if not client.indices.exists(index=INDEX):
            say(f"Loading {len(titles)} titles into the index {INDEX}")
            client.indices.create(index=INDEX, body={"settings": {"auto_expand_replicas": "0-1"}})
            helpers.bulk(client, ({"_index": INDEX, "title": title} for title in titles), refresh=True)
    if not store.current(data, INDEX):
        say(_run("build", "--data", data, "--index", INDEX, "--cluster", cluster))
    say(_run("install", "--cluster", cluster, "--index", INDEX))
    if not find_spec("torch"):
        say("Going on without models: they need the extra [models]")
    elif minutes and not store.current(data, INDEX, "model"):
        say(f"Training the models for {60 * minutes:.0f} s")
        say(_run("train", "--data", data, "--index", INDEX, "--preset", "small", "--minutes", minutes))


@contextmanager
def whole(data: Path, titles: Sequence[str], minutes: float, say: Say) -> Iterator[Stack]:
    """Redis, the sidecar, and a node with the plugin, on their usual ports where those are free."""
    say("Starting Redis, the sidecar and OpenSearch. The first run fetches the servers from conda-forge.")
    node, proxy = _address(9200), _address(9201)
    cluster = f"http://{node}"
    with ExitStack() as running:
        redis = running.enter_context(servers.redis(_address(6379).port))
        stack = running.enter_context(sidecar(data, "--cluster", cluster, "--proxy", proxy, "--redis", redis))
        running.enter_context(
            servers.opensearch(node.port, sidecars=[str(stack.grpc)], token=token.stored(data), brief=True)
        )
        seed(cluster, data, titles, minutes, say)
        yield Stack(stack.page, stack.grpc, cluster, f"http://{proxy}")


@contextmanager
def sidecar(data: Path, *options: object) -> Iterator[Stack]:
    grpc, admin = _address(50051), _address(9202)
    secret = token.provide("", data)
    command = [*_COMMAND, "serve", "--data", data, "--grpc", grpc, "--admin", admin, "--auto-train", "never"]
    with servers.running([*command, *options], admin.port, data / "serve.log", env=environment()) as process:
        try:
            yield Stack(page_url(admin, secret), grpc)
        finally:
            process.terminate()
            process.wait()


def _address(usual: int) -> Address:
    return Address("127.0.0.1", servers.free_port() if servers.listening(usual) else usual)


def _run(*arguments: object) -> str:
    command = [*_COMMAND, *map(str, arguments)]
    result = subprocess.run(command, env=environment(), capture_output=True)
    if result.returncode:
        raise failure_of(result.stderr, result.returncode)
    return result.stdout.decode().strip()

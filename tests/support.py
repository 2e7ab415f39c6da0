"""Talk to the engine, run the command, and run a sidecar, as users do."""

import gzip
import json
import re
import ssl
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import urllib3
from redis import Redis
from servers import free_port, listening, wait_for

COMMAND = [sys.executable, "-m", "sidecar"]


def run(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300)


def error_line(result: subprocess.CompletedProcess[str]) -> str:
    assert result.returncode != 0
    [line] = result.stderr.splitlines()
    return line


def match(text: str, field: str = "title", **options: object) -> dict:
    return {"match": {field: {"query": text, "operator": "and", **options}}}


def offered(reply: dict) -> list[str]:
    entries = reply.get("suggest", {}).get("did_you_mean", [])
    return [option["text"] for entry in entries for option in entry["options"]]


def ndjson(*lines: object) -> bytes:
    return b"".join(json.dumps(line).encode() + b"\n" for line in lines)


class Http:
    def __init__(self, url: str, tls: ssl.SSLContext | None = None, headers: dict | None = None) -> None:
        self.url, self._pool = url, urllib3.PoolManager(maxsize=16, ssl_context=tls)
        self._headers = headers or {}

    def send(self, method: str, path: str, body: object = None, headers: dict | None = None, **options):
        if isinstance(body, dict):
            body = json.dumps(body).encode()
        headers = urllib3.HTTPHeaderDict({**self._headers, **(headers or {})})
        headers.setdefault("Content-Type", "application/json")
        return self._pool.request(
            method, self.url + path, body=body, headers=headers, retries=False, timeout=120, **options
        )

    def ok(self, method: str, path: str, body: object = None, headers: dict | None = None) -> dict:
        reply = self.send(method, path, body, headers)
        assert reply.status < 300, reply.data
        return reply.json()

    def suggestions(self, index: str, query: dict, **more: object) -> list[str]:
        return offered(self.ok("POST", f"/{index}/_search", {"query": query, **more}))


class Engine(Http):
    def __init__(self, url: str, tls: ssl.SSLContext | None = None, headers: dict | None = None) -> None:
        super().__init__(url, tls, headers)
        self.created: list[str] = []

    def __enter__(self) -> Engine:
        return self

    def __exit__(self, *_: object) -> None:
        for start in range(0, len(self.created), 100):
            self.send("DELETE", f"/{','.join(self.created[start : start + 100])}?ignore_unavailable=true")

    @cached_property
    def is_elasticsearch(self) -> bool:
        return "distribution" not in self.ok("GET", "/")["version"]

    def index(
        self, docs: list, properties: dict | None = None, settings: dict | None = None, **mappings
    ) -> str:
        """A new index. A document's id is its position, and a plain string is a title."""
        name = f"test-{uuid4().hex[:12]}"
        mappings["properties"] = properties or {"title": {"type": "text"}}
        self.ok(
            "PUT",
            f"/{name}",
            {"settings": {"number_of_replicas": 0, **(settings or {})}, "mappings": mappings},
        )
        self.created.append(name)
        sources = [{"title": doc} if isinstance(doc, str) else doc for doc in docs]
        lines = [line for i, doc in enumerate(sources) for line in ({"index": {"_id": i}}, doc)]
        assert not docs or not self.ok("POST", f"/{name}/_bulk?refresh", ndjson(*lines))["errors"]
        return name

    def alias(self, index: str, suffix: str, **options: object) -> str:
        name = f"alias-{suffix}-{index}"
        self.ok("PUT", f"/{index}/_alias/{name}", options)
        return name


class Sidecar(Http):
    """`didyoumean serve` on free ports. Its own methods speak to the proxy."""

    def __init__(
        self, data: Path, *arguments: object, grpc: str = "", tls: ssl.SSLContext | None = None
    ) -> None:
        """`grpc` is where to listen, and `tls` how to reach a sidecar that has a certificate."""
        self.ports = {name: free_port() for name in ("grpc", "proxy", "admin")}
        self.ports["grpc"] = int(grpc.partition(":")[2] or self.ports["grpc"])
        origin = "https://127.0.0.1" if tls else "http://127.0.0.1"
        super().__init__(f"{origin}:{self.ports['proxy']}", tls)
        self.admin = Http(f"{origin}:{self.ports['admin']}", tls)
        self.grpc = f"127.0.0.1:{self.ports['grpc']}"
        self.data, self._log = data, data / f"serve-{self.ports['admin']}.log"
        # A deadline that a busy machine cannot miss, unless the test names its own.
        options = ["--data", data, "--deadline-ms", 30_000, *arguments]
        options += [f"--{name}=127.0.0.1:{port}" for name, port in self.ports.items()]
        options += [f"--grpc={grpc or self.grpc}"]
        with self._log.open("w") as log:
            self.process = subprocess.Popen([*COMMAND, "serve", *map(str, options)], stdout=log, stderr=log)

    def __enter__(self) -> Sidecar:
        wait_for(lambda: self._alive() and listening(self.ports["admin"]))
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait(60)
        assert "Traceback" not in self.log, self.log

    def _alive(self) -> bool:
        assert self.process.poll() is None, self.log
        return True

    @property
    def log(self) -> str:
        return self._log.read_text()

    @property
    def token(self) -> str:
        return (self.data / "token").read_text()

    def pid(self, name: str) -> int:
        """Of `the proxy` or `corrector 1`."""
        wait_for(lambda: f"{name} is process" in self.log)
        return int(re.findall(rf"{name} is process (\d+)", self.log)[-1])

    def is_ready(self) -> bool:
        return self._alive() and self.admin.send("GET", "/readyz").status == 200

    def wait_until_ready(self) -> None:
        wait_for(self.is_ready, 300)

    def metric(self, start: str) -> float:
        """The sum of the series whose names, with their labels, start so."""
        text = self.admin.send("GET", "/metrics").data.decode()
        return sum(map(float, re.findall(rf"^{re.escape(start)}\S* (\S+)", text, re.MULTILINE)))

    def calls(self) -> float:
        """How many searches the hooks have brought to it."""
        time.sleep(0.05)  # A call is counted just after its answer.
        return self.metric('didyoumean_calls_total{method="Rescue"')


@contextmanager
def gateway(
    url: str,
    intercept: Callable[[SimpleNamespace], tuple | None] = lambda _: None,
    tls: ssl.SSLContext | None = None,
) -> Iterator:
    """A front for the real engine that records each exchange, and stands in for its security plugin.

    `intercept` sees a request first, and may answer it with (status, headers, body).
    """
    seen: list[SimpleNamespace] = []
    engine = Http(url)

    class Handler(BaseHTTPRequestHandler):
        def relay(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            while "Transfer-Encoding" in self.headers and (size := int(self.rfile.readline(), 16)):
                body += self.rfile.read(size + 2)[:-2]
            if "Transfer-Encoding" in self.headers:
                self.rfile.readline()
            request = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body)
            request.connection = self.connection
            seen.append(request)
            if not (answer := intercept(request)):
                reply = engine.send(self.command, self.path, body, dict(self.headers), decode_content=False)
                reply.headers.discard("Transfer-Encoding")
                answer = reply.status, reply.headers, reply.data
            status, headers, request.reply = answer
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            with suppress(ConnectionError):  # The client may have given up.
                self.end_headers()
                self.wfile.write(request.reply)

        do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = do_OPTIONS = relay

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield SimpleNamespace(url=f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}", seen=seen)
        finally:
            server.shutdown()


def as_elasticsearch(engine: Engine, request: SimpleNamespace) -> tuple | None:
    """For a gateway: gives OpenSearch the headers that Elasticsearch's client demands."""
    if "vnd.elasticsearch" not in (accept := request.headers.get("Accept", "")) or engine.is_elasticsearch:
        return None
    mode = {"X-Didyoumean-Mode": request.headers.get("X-Didyoumean-Mode", "")}
    reply = engine.send(request.method, request.path, request.body, mode)
    return reply.status, {"Content-Type": accept, "X-Elastic-Product": "Elasticsearch"}, reply.data


def open_to_others(data: Path) -> list[Path]:
    """What other users have rights on in a data folder, apart from the tests' own logs and an empty lock."""
    paths = (path for path in data.rglob("*") if path.suffix != ".log" and path.name != "token.lock")
    return [path for path in paths if path.stat().st_mode & 0o077]


def stored_bytes(data: Path, redis_url: str | None = None) -> bytes:
    """All that a data folder and a Redis hold, uncompressed and in lower case."""
    files = [path for path in data.rglob("*") if path.is_file()]
    parts = [
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files
    ]
    if redis_url:
        with Redis.from_url(redis_url) as client:
            client.config_set("rdbcompression", "no")
            parts += map(client.dump, client.scan_iter())
    return b"\n".join(parts).lower()

"""Real OpenSearch and Redis from conda-forge, on loopback.

By hand: `python tests/servers.py [OPENSEARCH_PORT REDIS_PORT]`.
"""

import asyncio
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
import rattler
import urllib3
from filelock import FileLock

PACKAGES = ["opensearch 3.5.*", "redis-server"]
AS_ROOT = os.geteuid() == 0


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition: Callable[[], object], seconds: float = 120) -> None:
    end = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > end:
            raise TimeoutError(f"still waiting after {seconds} s")
        time.sleep(0.05)


def installed() -> Path:
    """The prefix that holds both servers, filled on first use."""
    # OpenSearch refuses to run as root, and the user it runs as instead cannot enter root's home.
    cache = Path("/var/cache/didyoumean") if AS_ROOT else platformdirs.user_cache_path("didyoumean")
    prefix = cache / "servers-3.5"
    cache.mkdir(parents=True, exist_ok=True)

    async def install() -> None:
        virtual = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=virtual)
        await rattler.install(records, target_prefix=prefix, show_progress=False)

    with FileLock(cache / "lock"):
        if not (prefix / "complete").exists():
            asyncio.run(install())
            (prefix / "libexec/opensearch/plugins").mkdir(exist_ok=True)
            (prefix / "complete").touch()
    return prefix


@contextmanager
def _running(command: list[object], port: int, folder: Path, **options) -> Iterator[None]:
    if listening(port):
        raise RuntimeError(f"port {port} is in use")
    log = folder / "output.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=folder,
            **options,
        )
    try:
        wait_for(lambda: process.poll() is not None or listening(port))
        if process.poll() is not None:
            raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-4000:]}")
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def opensearch(port: int = 0) -> Iterator[str]:
    """The URL of a new, empty node."""
    prefix, port = installed(), port or free_port()
    home = prefix / "libexec/opensearch"
    with tempfile.TemporaryDirectory(prefix="didyoumean-opensearch-") as name:
        folder = Path(name)
        config = shutil.copytree(home / "config", folder / "config")
        # The stock options write a GC log into the shared installation.
        options = (config / "jvm.options").read_text()
        (config / "jvm.options").write_text(options.replace("logs/", f"{folder}/"))
        user = {}
        if AS_ROOT:
            nobody = pwd.getpwnam("nobody")
            user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in [folder, *folder.rglob("*")]:
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": 0,
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_JAVA_OPTS": "-Xms768m -Xmx768m",
            "OPENSEARCH_PATH_CONF": str(config),
            "OPENSEARCH_TMPDIR": name,
        }
        command = [home / "bin/opensearch", *(f"-E{key}={value}" for key, value in settings.items())]
        with _running(command, port, folder, env=environment, **user):
            url = f"http://127.0.0.1:{port}"
            health = f"{url}/_cluster/health?wait_for_status=green"
            wait_for(lambda: urllib3.request("GET", health, timeout=60).status == 200)
            yield url


@contextmanager
def redis(port: int = 0) -> Iterator[str]:
    """The URL of a new, empty Redis."""
    port = port or free_port()
    command = [installed() / "bin/redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with tempfile.TemporaryDirectory(prefix="didyoumean-redis-") as name, _running(command, port, Path(name)):
        yield f"redis://127.0.0.1:{port}"


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    signal.signal(signal.SIGINT, lambda *_: sys.exit())
    opensearch_port, redis_port = map(int, sys.argv[1:] or [9200, 6379])
    with opensearch(opensearch_port) as opensearch_url, redis(redis_port) as redis_url:
        print(opensearch_url, redis_url, f"(process {os.getpid()}; Ctrl-C stops both)", flush=True)
        signal.pause()

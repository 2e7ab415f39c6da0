"""Real OpenSearch and Redis from conda-forge, on loopback, for the demo and the tests."""

import asyncio
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs
import urllib3
from filelock import FileLock

from sidecar.deploy.plugin import build_plugin
from sidecar.errors import UserError

RELEASE = "3.5"
QUICK_START = " -XX:TieredStopAtLevel=1 -XX:-AlwaysPreTouch"
_AS_ROOT = os.geteuid() == 0


@dataclass(frozen=True, slots=True)
class Node:
    url: str
    home: Path
    sidecars: Sequence[str]
    """The addresses that its plugin calls."""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition: Callable[[], object], seconds: float = 120) -> None:
    end = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > end:
            raise TimeoutError(f"still waiting after {seconds} s")
        time.sleep(0.05)


def installed(release: str = RELEASE) -> Path:
    """The prefix that holds both servers, filled on first use."""
    # OpenSearch refuses to run as root, and the user it runs as instead cannot enter root's home.
    cache = Path("/var/cache/didyoumean") if _AS_ROOT else platformdirs.user_cache_path("didyoumean")
    prefix = cache / f"servers-{release}"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "lock"):
        if not (prefix / "complete").exists():
            java = ["openjdk 21.*"] if release.startswith("2") else []
            asyncio.run(_install([f"opensearch {release}.*", "redis-server", *java], prefix))
            (prefix / "complete").touch()
    return prefix


async def _install(packages: list[str], prefix: Path) -> None:
    try:
        import rattler
    except ImportError:
        raise UserError("fetching the servers takes py-rattler: install the extra [stack]") from None
    try:
        virtual = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], packages, virtual_packages=virtual)
        await rattler.install(records, target_prefix=prefix, show_progress=False)
    except Exception as error:  # Its exceptions have no common base.
        raise UserError(
            f"cannot fetch the servers from conda-forge: {' '.join(str(error).split())}"
        ) from error


@contextmanager
def running(
    command: Sequence[object], port: int, log: Path, **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    name = Path(str(command[0])).name
    if listening(port):
        raise UserError(f"cannot start {name}: port {port} is in use")
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
        )
    try:
        wait_for(lambda: process.poll() is not None or listening(port), 300)
        if process.poll() is not None:
            raise UserError(f"{name} did not start. Its log ends:\n{log.read_text()[-4000:]}")
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def opensearch(
    port: int = 0,
    *,
    sidecars: Sequence[str] = (),
    settings: Mapping[str, object] | None = None,
    files: Mapping[str, bytes] | None = None,
    token: str = "",
    plugins: Sequence[Path] = (),
    java_options: str = "",
    release: str = RELEASE,
    brief: bool = False,
    wait: bool = True,
) -> Iterator[Node]:
    """A new, empty node. Given `sidecars`, it has the plugin. `files` go in its config folder.

    `plugins` are the folders of other plugins, unpacked. Without `wait`, it may not have a cluster yet.
    A `brief` one starts sooner and searches more slowly, so it is not for timing.
    """
    prefix, port = installed(release), port or free_port()
    stock = prefix / "libexec/opensearch"
    with tempfile.TemporaryDirectory(prefix="didyoumean-opensearch-") as name:
        home = Path(name)
        for part in ("bin", "config"):
            shutil.copytree(stock / part, home / part)
        for part in ("lib", "modules", "agent"):
            (home / part).symlink_to(stock / part)
        for part in ("plugins", "logs", "tmp"):
            (home / part).mkdir()
        for file, content in (files or {}).items():
            (home / "config" / file).parent.mkdir(exist_ok=True)
            (home / "config" / file).write_bytes(content)
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_JAVA_OPTS": f"-Xms768m -Xmx768m {java_options}" + QUICK_START * brief,
            "OPENSEARCH_TMPDIR": str(home / "tmp"),
        }

        def tool(program: str, *arguments: str, typed: str = "") -> None:
            command = [str(home / "bin" / program), *arguments]
            quick = environment | {"OPENSEARCH_JAVA_OPTS": QUICK_START}
            subprocess.run(command, input=typed, env=quick, text=True, capture_output=True, check=True)

        if sidecars:
            build_plugin(stock, home / "didyoumean.zip")
            tool("opensearch-plugin", "install", "--batch", (home / "didyoumean.zip").as_uri())
        for plugin in plugins:
            shutil.copytree(plugin, home / "plugins" / plugin.name)
        if token:
            tool("opensearch-keystore", "add", "--stdin", "--force", "didyoumean.token", typed=token)
        chosen = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": 0,
            "cluster.routing.allocation.disk.threshold_enabled": "false",
            **({"didyoumean.sidecar": ",".join(sidecars)} if sidecars else {}),
            **(settings or {}),
        }
        command = [home / "bin/opensearch", *(f"-E{key}={value}" for key, value in chosen.items())]
        with running(command, port, home / "output.log", env=environment, cwd=home, **unprivileged(home)):
            url = f"http://127.0.0.1:{port}"
            health = f"{url}/_cluster/health?wait_for_status=green"
            wait_for(lambda: not wait or urllib3.request("GET", health, timeout=60).status == 200)
            yield Node(url, home, sidecars)


def unprivileged(folder: Path) -> dict[str, Any]:
    """Options for Popen. Under root, the folder is handed to `nobody`, who is to run the process."""
    if not _AS_ROOT:
        return {}
    nobody = pwd.getpwnam("nobody")
    for path in [folder, *folder.rglob("*")]:
        os.lchown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@contextmanager
def redis_process(port: int, folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    """It keeps its data in the folder, as the one in docker-compose.yml does in its volume."""
    command = [installed() / "bin/redis-server", "--bind", "127.0.0.1", "--port", port, "--appendonly", "yes"]
    with running(command, port, folder / "output.log", cwd=folder) as process:
        yield process


@contextmanager
def redis(port: int = 0) -> Iterator[str]:
    """The URL of a new, empty Redis."""
    port = port or free_port()
    with tempfile.TemporaryDirectory(prefix="didyoumean-redis-") as name, redis_process(port, Path(name)):
        yield f"redis://127.0.0.1:{port}"

"""Break things under steady load, through both hooks, and see that search goes on and that all recovers.

    PYTHONPATH=tests python benchmarks/faults.py [SECONDS_A_FAULT [SOAK_SEARCHES]]

It starts its own OpenSearch with the plugin, Redis and two sidecars. It needs Linux.
tests/deploy has a short form.
"""

import gzip
import json
import os
import random
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import servers
from redis import Redis
from servers import Node, free_port, wait_for
from shop import FIXED, RIGHT, TYPO, open_shop
from support import COMMAND, Engine, Http, Sidecar, error_line, match, ndjson, offered, run

from sidecar.cli.build import build
from sidecar.cli.install import install
from sidecar.corpus import store
from sidecar.lists.editor import Editor
from sidecar.lists.entries import ListKind, make_entry

DEADLINE_MS = 500
SLACK_MS = 250
"""For the search itself, on a machine that also runs the load."""


@dataclass(frozen=True, slots=True)
class Sample:
    has_typo: bool
    answered: bool
    suggested: bool
    milliseconds: float


class Rig:
    """The load goes through the plugin, which calls both sidecars, and through the first sidecar's proxy."""

    def __init__(self, node: Node, folder: Path, running: ExitStack, deadline_ms: int) -> None:
        self._node, self._running, self._deadline_ms = node, running, deadline_ms
        self.data, self._redis_port = folder, free_port()
        self.redis_url = f"redis://127.0.0.1:{self._redis_port}"
        self.engine = running.enter_context(Engine(node.url))
        self.index = open_shop(self.engine)
        build(folder, self.index, node.url)
        install(node.url, self.index)
        self.start_redis("first")
        self.sidecars = [self.start_sidecar(0), self.start_sidecar(1)]
        self.hooks: list[Http] = [self.engine, self.sidecars[0]]
        self._pins: list[str] = []
        self.recover()

    def start_redis(self, name: str) -> None:
        self.redis_folder = name
        (folder := self.data / name).mkdir(exist_ok=True)
        self.redis = self._running.enter_context(servers.redis_process(self._redis_port, folder))

    def start_sidecar(self, number: int) -> Sidecar:
        options = ["--cluster", self._node.url, "--redis", self.redis_url, "--deadline-ms", self._deadline_ms]
        return self._running.enter_context(Sidecar(self.data, *options, grpc=self._node.sidecars[number]))

    def correctors(self) -> list[int]:
        return [each.pid("corrector 1") for each in self.sidecars]

    def recover(self) -> None:
        """Until both sidecars are ready, and all hooks correct and honour every pin, a new one included."""
        self._pins.append(typed := f"pin{len(self._pins)}")
        Editor(self.redis_url, None).add([make_entry(ListKind.PINNED, typed, "kettle")], by="the fault run")
        for sidecar in self.sidecars:
            sidecar.wait_until_ready()
        expected = [(TYPO["query"], FIXED), *((match(each), ["kettle"]) for each in self._pins)]
        hooks = [self.engine, *self.sidecars]
        wait_for(lambda: all(hook.suggestions(self.index, q) == fix for hook in hooks for q, fix in expected))

    def search(self, hook: Http, has_typo: bool) -> Sample:
        began = time.perf_counter()
        try:
            reply = hook.ok("POST", f"/{self.index}/_search", TYPO if has_typo else RIGHT)
            answered = bool(reply["hits"]["hits"]) != has_typo and offered(reply) in ([], FIXED)
        except Exception:
            reply, answered = {}, False
        return Sample(has_typo, answered, bool(offered(reply)), 1000 * (time.perf_counter() - began))

    @contextmanager
    def load(self) -> Iterator[list[Sample]]:
        """For each hook, one client that finds hits and one that makes typos."""
        samples: list[Sample] = []
        with repeating(
            [
                lambda hook=hook, has_typo=has_typo: samples.append(self.search(hook, has_typo))
                for hook in self.hooks
                for has_typo in (False, True)
            ],
            pause=0.01,
        ):
            yield samples

    def undergo(self, fault: Fault, seconds: float) -> tuple[list[Sample], float]:
        """The searches from the fault's start until all is well, and the seconds that recovery took."""
        with self.load() as samples:
            with fault(self):
                time.sleep(seconds)
                for hook in self.hooks:  # Each is answered while the fault lasts, however slow the machine.
                    samples.extend(self.search(hook, has_typo) for has_typo in (False, True))
            mended = time.monotonic()
            self.recover()
            return samples, time.monotonic() - mended


Fault = Callable[[Rig], AbstractContextManager[None]]
FAULTS: dict[str, Fault] = {}


def fault(steps: Callable[[Rig], Iterator[None]]) -> Fault:
    FAULTS[steps.__name__.replace("_", " ")] = made = contextmanager(steps)
    return made


@contextmanager
def repeating(jobs: list[Callable[[], object]], pause: float) -> Iterator[None]:
    stop = threading.Event()

    def repeat(job: Callable[[], object]) -> None:
        while not stop.wait(pause):
            job()

    with ThreadPoolExecutor(len(jobs)) as pool:
        futures = [pool.submit(repeat, job) for job in jobs]
        try:
            yield
        finally:
            stop.set()
    for future in futures:
        future.result()


@contextmanager
def frozen(*processes: int) -> Iterator[None]:
    for each in processes:
        os.kill(each, signal.SIGSTOP)
    try:
        yield
    finally:
        for each in processes:
            os.kill(each, signal.SIGCONT)


@fault
def nothing(rig: Rig) -> Iterator[None]:
    yield


@fault
def both_correctors_frozen(rig: Rig) -> Iterator[None]:
    with frozen(*rig.correctors()):
        yield


@fault
def both_correctors_killed(rig: Rig) -> Iterator[None]:
    for each in rig.correctors():
        os.kill(each, signal.SIGKILL)
    yield


@fault
def a_sidecar_killed(rig: Rig) -> Iterator[None]:
    yield from _stopped(rig, signal.SIGKILL)


@fault
def a_sidecar_stopped(rig: Rig) -> Iterator[None]:
    yield from _stopped(rig, signal.SIGTERM)


def _stopped(rig: Rig, how: signal.Signals) -> Iterator[None]:
    (sidecar := rig.sidecars[1]).process.send_signal(how)
    wait_for(lambda: not servers.listening(sidecar.ports["grpc"]))
    yield
    rig.sidecars[1] = rig.start_sidecar(1)


@fault
def redis_frozen(rig: Rig) -> Iterator[None]:
    with frozen(rig.redis.pid):
        yield


@fault
def redis_killed(rig: Rig) -> Iterator[None]:
    rig.redis.kill()
    rig.redis.wait()
    yield
    rig.start_redis(rig.redis_folder)


@fault
def redis_emptied(rig: Rig) -> Iterator[None]:
    rig.redis.kill()
    rig.redis.wait()
    rig.start_redis(f"{rig.redis_folder}-again")
    yield
    run("lists", "restore", "--redis", rig.redis_url, "--data", rig.data).check_returncode()


@fault
def a_truncated_snapshot(rig: Rig) -> Iterator[None]:
    good = store.current(rig.data, rig.index)
    assert good
    with store.publishing(rig.data, rig.index) as folder:
        for path in good.iterdir():
            (folder / path.name).write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    wait_for(lambda: all(f"not using {folder}" in each.log for each in rig.sidecars))
    yield
    build(rig.data, rig.index, rig.engine.url)


@fault
def three_builds_at_once_and_one_killed(rig: Rig) -> Iterator[None]:
    command = [*COMMAND, "build", "--data", str(rig.data), "--index", rig.index, "--cluster", rig.engine.url]
    folder = store.index_folder(rig.data, rig.index)
    builds = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    before = set(store.versions(folder))
    wait_for(lambda: set(store.versions(folder)) - before)
    builds[0].kill()
    assert [each.wait() for each in builds][1:] == [0, 0]
    wait_for(lambda: all(f"INFO using {store.current(rig.data, rig.index)}" in s.log for s in rig.sidecars))
    yield


@fault
def a_flood_of_typos(rig: Rig) -> Iterator[None]:
    """Eight more clients, each with 32 typos in every request."""
    body = ndjson({}, TYPO) * 32
    clients = [
        lambda hook=hook: hook.ok("POST", f"/{rig.index}/_msearch", body)
        for hook in islice(cycle(rig.hooks), 8)
    ]
    with repeating(clients, 0):
        yield


@contextmanager
def limited(kind: int, limits: dict[int, int]) -> Iterator[None]:
    """By process."""
    for process, limit in limits.items():
        resource.prlimit(process, kind, (limit, resource.RLIM_INFINITY))
    try:
        yield
    finally:
        for process in limits:
            resource.prlimit(process, kind, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))


@fault
def a_full_disk(rig: Rig) -> Iterator[None]:
    """No file can grow. A build must fail in one line, and a change to the lists must still take effect."""
    good = store.current(rig.data, rig.index)
    with limited(resource.RLIMIT_FSIZE, dict.fromkeys(rig.correctors(), 0)):
        command = [*COMMAND, "build", "--data", rig.data, "--index", rig.index, "--cluster", rig.engine.url]
        failed = subprocess.run(["prlimit", "--fsize=1000", *command], capture_output=True, text=True)
        assert "cannot write" in error_line(failed) and store.current(rig.data, rig.index) == good
        rig.recover()
        yield


@fault
def input_past_the_limits(rig: Rig) -> Iterator[None]:
    """Under a cap of 200 MB more than each process has, each hook answers as the engine does."""
    deep = TYPO["query"]
    for _ in range(40):
        deep = {"bool": {"must": deep}}
    wide = {"bool": {"must": [{"bool": {"must": [TYPO["query"]] * 40}}] * 40}}
    padded = gzip.compress(json.dumps(TYPO).encode() + b" " * 30_000_000)
    requests = [
        ("_search", {"query": deep}, {}),
        ("_search", {"query": wide}, {}),
        ("_search", {"query": match("walet " * 500)}, {}),
        ("_search", {"query": match("w" * 3_000_000)}, {}),
        ("_search", padded, {"Content-Encoding": "gzip"}),
        ("_msearch", ndjson({}, TYPO) * 500, {}),
    ]
    processes = [*rig.correctors(), rig.sidecars[0].pid("the proxy")]
    with limited(
        resource.RLIMIT_DATA, {each: (_kilobytes(each, "VmData") + 200_000) * 1000 for each in processes}
    ):
        for api, body, headers in requests:
            path = f"/{rig.index}/{api}"
            bare = rig.engine.send("POST", path, body, headers | {"X-Didyoumean-Mode": "off"})
            assert [hook.send("POST", path, body, headers).status for hook in rig.hooks] == [bare.status] * 2
        yield
    assert processes == [*rig.correctors(), rig.sidecars[0].pid("the proxy")]


def _kilobytes(process: int, name: str) -> int:
    return int(Path(f"/proc/{process}/status").read_text().split(f"{name}:")[1].split()[0])


def soak(rig: Rig, searches: int) -> None:
    """Through both hooks, 32 to a request, half of them random typos. The journal keeps 100,000."""

    def footprint(process: int) -> str:
        descriptors = list(Path(f"/proc/{process}/fd").iterdir())
        return f"{_kilobytes(process, 'RssAnon') / 1024:.0f} MiB, {len(descriptors)}"

    def send(hook: Http) -> None:
        typos = ({"query": match("leather " + "".join(random.choices("waletk", k=9)))} for _ in range(16))
        body = ndjson(*(line for typo in typos for line in ({}, typo, {}, RIGHT)))
        sent.extend(each["status"] for each in hook.ok("POST", f"/{rig.index}/_msearch", body)["responses"])

    sent: list[int] = []
    print("\n| Searches | Corrector: own memory, descriptors | Proxy | Redis |\n|---:|---|---|---|")
    with repeating([partial(send, hook) for hook in rig.hooks], 0), Redis.from_url(rig.redis_url) as redis:
        for quarter in range(1, 5):
            wait_for(lambda quarter=quarter: len(sent) >= searches * quarter / 4, searches / 100)
            processes = [footprint(rig.sidecars[0].pid(name)) for name in ("corrector 1", "the proxy")]
            print(
                f"| {len(sent):,} | {' | '.join(processes)} | {redis.info()['used_memory_human']} |",
                flush=True,
            )
    assert set(sent) == {200}


def main(seconds: float = 5, soak_searches: float = 0) -> bool:
    sidecars, passed = [f"127.0.0.1:{free_port()}" for _ in range(2)], True
    with ExitStack() as running:
        settings = {"didyoumean.deadline": f"{DEADLINE_MS}ms"}
        node = running.enter_context(servers.opensearch(sidecars=sidecars, settings=settings))
        rig = Rig(node, Path(running.enter_context(tempfile.TemporaryDirectory())), running, DEADLINE_MS)
        rig.undergo(nothing, seconds)  # warms the JVM up
        print("| Fault | Searches | Failed | Typos corrected | With hits, median | Slowest | Recovery |")
        print("|---|---:|---:|---:|---:|---:|---:|")
        for name, each in FAULTS.items():
            samples, recovery = rig.undergo(each, seconds)
            failed, slowest = sum(not s.answered for s in samples), max(s.milliseconds for s in samples)
            typos = [s.suggested for s in samples if s.has_typo]
            usual = median(s.milliseconds for s in samples if not s.has_typo)
            print(
                f"| {name} | {len(samples):,} | {failed} | {sum(typos) / len(typos):.0%} | {usual:.1f} ms "
                f"| {slowest:.0f} ms | {recovery:.1f} s |",
                flush=True,
            )
            passed &= not failed and slowest < DEADLINE_MS + SLACK_MS
        if soak_searches:
            soak(rig, int(soak_searches))
    return passed


if __name__ == "__main__":
    sys.exit(0 if main(*map(float, sys.argv[1:])) else "a search failed or was late")

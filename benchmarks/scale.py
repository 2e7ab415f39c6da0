"""Building, starting and throughput, on generated titles. Linux only, as memory is read from /proc."""

import asyncio
import re
import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import grpc
import made
import peers
from servers import Node
from support import COMMAND, Engine, Sidecar

from sidecar.client import Client
from sidecar.serve.v1 import didyoumean_pb2 as pb
from sidecar.serve.v1.didyoumean_pb2_grpc import DidYouMeanServiceStub

Row = dict[str, object]
CALLERS = 8


def own_megabytes(pid: int) -> float:
    """Without the mapped snapshot and libraries, which processes share."""
    return int(re.findall(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1000


def timed(*arguments: object) -> tuple[float, float]:
    """A command's seconds, and its peak memory in MB."""
    began = time.perf_counter()
    # By polling, since `wait4` would count this large process's memory, from before the exec.
    process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
    peak = 0.0
    while process.poll() is None:
        found = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        peak = int(found[0]) / 1000 if found else peak
        time.sleep(0.005)
    assert process.returncode == 0
    return time.perf_counter() - began, peak


async def _rate(address: str, index: str, texts: list[str]) -> float:
    async def call(share: list[str]) -> None:
        async with grpc.aio.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
            stub = DidYouMeanServiceStub(channel)
            for text in share:
                await stub.Correct(pb.CorrectRequest(index=index, text=text))

    began = time.perf_counter()
    await asyncio.gather(*(call(texts[i::CALLERS]) for i in range(CALLERS)))
    return len(texts) / (time.perf_counter() - began)


def measure(node: Node, language: str, size: int) -> Row:
    titles, row = made.titles(language, size), {}
    with Engine(node.url) as engine, TemporaryDirectory() as data:
        index, bodies, began = peers.load(engine, []), peers.bulks(titles), time.perf_counter()
        for body in bodies:
            engine.ok("POST", f"/{index}/_bulk?filter_path=errors", body)
        engine.ok("POST", f"/{index}/_refresh")
        row["indexing_s"] = time.perf_counter() - began
        engine.ok("POST", f"/{index}/_forcemerge?max_num_segments=1")  # or it would merge during the build
        row["build_s"], row["build_mb"] = timed(
            "build", "--data", data, "--cluster", node.url, "--index", index
        )
        typos = made.typos(titles, 6000)
        for workers in (1, 2):
            began = time.perf_counter()
            with Sidecar(Path(data), "--index", index, "--workers", workers) as sidecar:
                sidecar.wait_until_ready()
                if workers == 1:
                    row["ready_s"], times = time.perf_counter() - began, []
                    with Client(sidecar.grpc) as client:
                        for text in typos[:1000]:
                            began = time.perf_counter()
                            client.correct(index, text)
                            times.append(1000 * (time.perf_counter() - began))
                    row["p50_ms"] = median(times)
                else:
                    time.sleep(row["ready_s"])  # ready means that one worker is
                row[f"per_second_{workers}"] = asyncio.run(_rate(sidecar.grpc, index, typos[1000:]))
                row.setdefault("worker_mb", own_megabytes(sidecar.pid("corrector 1")))
    return row


def commands() -> Row:
    """Median seconds, with a file of a thousand titles."""
    row: Row = {"--help": median(timed("--help")[0] for _ in range(9))}
    with TemporaryDirectory() as folder:
        for language in ("en", "zh", "ja"):
            titles, docs = made.titles(language, 1000), Path(folder) / "docs.txt"
            docs.write_text("\n".join(titles), encoding="utf-8")
            arguments = ["suggest", "--docs", docs, *made.typos(titles, 1)]
            row[f"suggest {language}"] = median(timed(*arguments)[0] for _ in range(3))
    return row

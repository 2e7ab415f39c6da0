"""Try a GPU as `serve` uses it: train both `paper` presets briefly, serve them, and compare with the CPU.

    PYTHONPATH=.:tests:tools python benchmarks/gpu.py [--minutes 0.75] [--titles 20000]

It needs the project with its extra [models], and no network or cluster. The titles and slips are generated,
so its F1 says only that the models run, and nothing of their worth. It fails if the devices disagree.
"""

import argparse
import os
import random
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory
from unittest.mock import patch

import made
from servers import wait_for
from slips import SLIPS
from support import Sidecar, run

from sidecar.client import Client
from sidecar.corpus import store
from sidecar.models.driver import driver_cuda, gpu_trouble

INDICES = ("zh", "ja")
"""The first gets GUIDE, and the second the catalog model."""
CALLERS = 16
LEAST_AGREEMENT = 0.97

Cases = list[tuple[str, str]]
"""What was typed and what was meant, which is empty where silence is right."""


def cases_of(language: str, titles: list[str], count: int) -> Cases:
    """A third are slips, and the rest are titles that the index lacks."""
    rng, (weights, slips) = random.Random(0), zip(*SLIPS[language].values(), strict=True)
    slipped = [
        (rng.choices(slips, weights)[0](each, rng), each) for each in rng.sample(titles, len(titles) // 4)
    ]
    cases = [(typed, meant) for typed, meant in slipped if typed != meant][: count // 3]
    cases += [(each, "") for each in made.titles(language, count - len(cases), seed=1, most_words=3)]
    return rng.sample(cases, len(cases))


@contextmanager
def serving(data: Path, *options: object) -> Iterator[tuple[Sidecar, Client]]:
    with Sidecar(data, *options) as sidecar, Client(sidecar.grpc, timeout=60) as client:
        sidecar.wait_until_ready()
        yield sidecar, client


def await_models(sidecar: Sidecar, client: Client, device: str) -> None:
    def are_loaded() -> bool:
        found = [client.status(index).snapshots[0] for index in INDICES]
        assert "not trained" not in sidecar.log and not any(each.models_trouble for each in found), (
            sidecar.log
        )
        return all(each.device == device for each in found)

    wait_for(are_loaded, 3600)


def timed(client: Client, index: str, text: str) -> tuple[str, float]:
    began = time.perf_counter()
    found = client.correct(index, text)
    return found[0].text if found else "", 1000 * (time.perf_counter() - began)


def measure(client: Client, name: str, index: str, cases: Cases) -> list[str]:
    """Prints a row. One caller asks half of the cases, and many the rest. Returns the first suggestions."""
    ask, texts, half = partial(timed, client, index), [typed for typed, _ in cases], len(cases) // 2
    alone = [*map(ask, texts[:half])]
    with ThreadPoolExecutor(CALLERS) as callers:
        began = time.perf_counter()
        together = [*callers.map(ask, texts[half:])]
        rate = len(together) / (time.perf_counter() - began)
    firsts, times = [text for text, _ in alone + together], [ms for _, ms in alone]
    fixed = sum(bool(meant) and text == meant for text, (_, meant) in zip(firsts, cases, strict=True))
    f1 = 2 * fixed / (sum(map(bool, firsts)) + sum(bool(meant) for _, meant in cases))
    p50, p99 = median(times), quantiles(times, n=100)[98]
    print(f"| {index} | {name} | {p50:.1f} / {p99:.1f} | {rate:,.0f} | {f1:.3f} |", flush=True)
    return firsts


def replace_under_load(sidecar: Sidecar, index: str, ask: Callable[[], object]) -> None:
    """New graphs are captured while the old ones answer."""
    loaded, old = sidecar.log.count(" on cuda"), store.current(sidecar.data, index, "model")
    with store.publishing(sidecar.data, index, "model") as folder:
        shutil.copytree(old, folder, dirs_exist_ok=True)
    wait_for(lambda: (ask(), sidecar.log.count(" on cuda") > loaded or "not using" in sidecar.log)[1], 300)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", type=float, default=0.75, help="of training, for each model")
    parser.add_argument("--titles", type=int, default=20_000)
    parser.add_argument("--queries", type=int, default=600)
    options, began, cases = parser.parse_args(), time.monotonic(), {}
    if not driver_cuda() or gpu_trouble():
        parser.error(gpu_trouble() or "this host has no NVIDIA driver")
    with TemporaryDirectory() as folder:
        data = Path(folder)
        for index in INDICES:
            titles = made.titles(index, options.titles, most_words=4)
            (data / "docs.txt").write_text("\n".join(titles), encoding="utf-8")
            run("build", "--data", data, "--index", index, "--docs", data / "docs.txt").check_returncode()
            cases[index] = cases_of(index, titles, options.queries)

        def measure_all(client: Client, name: str) -> list[str]:
            return [first for index in INDICES for first in measure(client, name, index, cases[index])]

        print(f"| Index | Models | p50 / p99, ms | A second, {CALLERS} callers | F1 |\n{'|---' * 5}|")
        with serving(data, "--auto-train=never") as (_, client):
            measure_all(client, "none")
        with serving(data, "--train-minutes", options.minutes) as (sidecar, client):
            await_models(sidecar, client, "cuda")
            on_gpu, waits = measure_all(client, "on the GPU"), []
            for index in INDICES:
                texts = [typed for typed, _ in cases[index][:20]]
                replace_under_load(
                    sidecar, index, lambda i=index, t=texts: waits.extend(timed(client, i, x)[1] for x in t)
                )
            await_models(sidecar, client, "cuda")
        with patch.dict(os.environ, CUDA_VISIBLE_DEVICES=""), serving(data) as (sidecar, client):
            await_models(sidecar, client, "cpu")
            on_cpu = measure_all(client, "on the CPU")
    agreement = mean(map(str.__eq__, on_gpu, on_cpu, strict=True))
    print(f"\nThe devices agree on {agreement:.1%} of {len(on_gpu):,} first suggestions.")
    print(f"While the models were replaced, the slowest of {len(waits):,} answers took {max(waits):.0f} ms.")
    print(f"All this took {time.monotonic() - began:.0f} s.")
    raise SystemExit(agreement < LEAST_AGREEMENT)


if __name__ == "__main__":
    main()

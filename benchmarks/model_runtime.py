"""Time the models' runtime, on CUDA if there is one and else on the CPU.

    PYTHONPATH=. python benchmarks/model_runtime.py [--preset paper] [--batch 512] [--seconds 2]

It needs only torch, numpy, tokenizers and safetensors. The weights are random, which is the slowest case:
GUIDE finds drafts to judge in nearly every query, and no beam ends early. Times are from text to text, but
without Sudachi's readings.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import torch

from sidecar.models.catalog import Catalog, train_tokenizer
from sidecar.models.guide import Guide
from sidecar.models.model import Model
from sidecar.models.presets import PRESETS, Preset
from sidecar.models.runtime import BATCHES, Runtime, best_device

KANA = [chr(point) for point in range(ord("あ"), ord("ん"))]
CANDIDATES = 4
CALLERS = 32


def guide(preset: Preset, one_pass: bool) -> tuple[Model, list[str]]:
    chars = "".join(chr(0x4E00 + i) for i in range(preset.vocabulary))
    views = {view: [chars[i::n] for i in range(n)] for view, n in [("phonetic", 400), ("visual", 950)]}
    model = Guide(preset, {"characters": chars, "views": views, "one_pass": one_pass})
    torch.nn.init.normal_(model.net.bias, std=3)
    return model, ["".join(random.choices(chars, k=random.randint(4, 12))) for _ in range(4096)]


def catalog(preset: Preset) -> tuple[Model, list[str]]:
    titles = ["".join(random.choices(KANA, k=random.randint(4, 12))) for _ in range(2 * preset.vocabulary)]
    tables = {"tokenizer": train_tokenizer(titles * 2, preset.vocabulary), "spellings": {}}
    return Catalog(preset, tables), [title[::-1] for title in random.choices(titles, k=4096)]


def timed(work: Callable[[], object], seconds: float) -> list[float]:
    """Results come back as text, so the device has finished when `work` returns."""
    work()
    times: list[float] = []
    while sum(times) < seconds:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return sorted(times)


def measure(model: Model, queries: list[str], batch: int, seconds: float) -> Iterator[str]:
    started = time.perf_counter()
    model.runtime.warm_up(model.programs())
    yield f"{time.perf_counter() - started:.1f}"

    def score(typed: str) -> None:
        model.score(typed, [typed[:-1] + random.choice(queries)[0] for _ in range(CANDIDATES)])

    def draft_and_score() -> None:
        model.draft([typed := random.choice(queries)])
        score(typed)

    work: Callable[[], object]
    for work in (
        lambda: score(random.choice(queries)),
        draft_and_score,
        lambda: model.propose([random.choice(queries)]),
    ):
        times = timed(work, seconds)
        yield f"{1000 * statistics.median(times):.2f} / {1000 * times[len(times) * 99 // 100]:.2f}"
    with ThreadPoolExecutor(CALLERS) as callers:
        for work in (
            lambda: model.propose(random.sample(queries, batch)),
            lambda: list(callers.map(model.propose, zip(random.sample(queries, batch)))),
        ):
            yield f"{batch / statistics.mean(timed(work, seconds)):,.0f}"


def gigabytes_for(indices: int, preset: str, device: torch.device) -> float:
    """Of the GPU, by the driver's count, when each index serves both models with their largest tables."""
    originals = [guide(PRESETS["guide"][preset], one_pass=False)[0], catalog(PRESETS["catalog"][preset])[0]]
    runtimes = [Runtime(device) for _ in range(indices)]
    for runtime in runtimes:
        for each in originals:
            runtime.warm_up(type(each)(each.preset, each.tables).serve_on(runtime).programs())
    free, total = torch.cuda.mem_get_info()
    return (total - free) / 1e9


def main() -> None:
    device = best_device()
    cuda = device.type == "cuda"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", choices=PRESETS["guide"], default="paper" if cuda else "small")
    parser.add_argument("--batch", type=int, default=512 if cuda else 32)
    parser.add_argument("--seconds", type=float, default=2, help="for each figure")
    parser.add_argument("--indices", type=int, help="in place of the times: the GPU's memory for so many")
    options = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    print(f"{options.preset} on {torch.cuda.get_device_name() if cuda else 'one CPU thread'}\n")
    if options.indices:
        if not cuda:
            parser.error("--indices needs a GPU")
        print(f"{options.indices} indices: {gigabytes_for(options.indices, options.preset, device):.1f} GB")
        return
    print(
        f"| Model | Warm-up, s | Score {CANDIDATES}, p50 / p99 ms | Draft and score | Propose "
        f"| Queries/s, batches of {options.batch} | Queries/s, {CALLERS} callers |\n{'|---' * 7}|"
    )
    makers: dict[str, Callable[[], tuple[Model, list[str]]]] = {
        "GUIDE, one pass": lambda: guide(PRESETS["guide"][options.preset], one_pass=True),
        "GUIDE, beam search": lambda: guide(PRESETS["guide"][options.preset], one_pass=False),
        "Catalog": lambda: catalog(PRESETS["catalog"][options.preset]),
    }
    for name, make in makers.items():
        model, queries = make()
        figures = measure(
            model.serve_on(Runtime(device, batch=min(2 * options.batch, BATCHES[-1]))),
            queries,
            options.batch,
            options.seconds,
        )
        print(f"| {name} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()

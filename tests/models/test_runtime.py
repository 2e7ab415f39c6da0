"""The fast paths against the plain ones. The buckets and batches are those that CUDA runs as graphs."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from servers import wait_for
from torch.utils._python_dispatch import TorchDispatchMode

from sidecar.models import decoding
from sidecar.models.catalog import Catalog
from sidecar.models.decoding import beam_search, likelihoods
from sidecar.models.guide import Guide
from sidecar.models.presets import PRESETS, Preset
from sidecar.models.runtime import BATCHES, LENGTHS, SERVING_BATCH, Program, Runtime
from sidecar.models.transformer import END, LONGEST, Transformer, padded

CPU = torch.device("cpu")
CHINESE = ["篮牙耳机", "蓝球鞋", "无限篮牙音箱 篮球服 保温杯 自已动手", "报", "篮牙耳机" * 8]
CASES = [
    (Guide, True, CHINESE),
    (Guide, False, CHINESE),
    (Catalog, None, ["きーぽーど", "leather walet", "a"]),
]


def load(folder, kind, one_pass):
    model = kind.load(folder / f"{kind.kind}.safetensors")
    model.tables["one_pass"] = one_pass
    return model


@pytest.mark.parametrize("shared_ids", [0, 30])
@torch.inference_mode()
def test_the_cache_gives_the_scores_of_a_whole_pass(shared_ids):
    torch.manual_seed(0)
    net = Transformer(Preset(32, 2, 2, 2, vocabulary=20, beams=3, pair_slots=16), 20, shared_ids).eval()
    net.bias[0], net.bias[END] = -100, 1
    memory = net.encode(padded([[5, 6, 7, 8, 9, 10], [11, 12, 13]]))
    beams = beam_search(net, memory, torch.tensor([6, 3]))
    assert torch.allclose(beams[..., 0], likelihoods(net, memory, beams[..., 1:].long()), atol=1e-4)
    assert not beams[1, :, 4:].any()


@pytest.mark.parametrize(("kind", "one_pass", "texts"), CASES)
def test_buckets_and_batches_change_no_answer(folder, kind, one_pass, texts):
    plain, bucketed = load(folder, kind, one_pass), load(folder, kind, one_pass)
    bucketed.serve_on(Runtime(CPU, bucketed=True)).runtime.warm_up(bucketed.programs())
    for text, found in zip(texts, bucketed.propose(texts), strict=True):
        assert dict(found) == pytest.approx(dict(plain.propose([text])[0]), abs=1e-3)
        assert bucketed.score(text, [text[::-1]]) == pytest.approx(plain.score(text, [text[::-1]]), abs=1e-3)


@pytest.mark.parametrize(("kind", "one_pass", "texts"), CASES)
def test_bf16_gives_the_same_answers_within_tolerance(folder, kind, one_pass, texts):
    plain, short = load(folder, kind, one_pass), load(folder, kind, one_pass)
    short.serve_on(Runtime(CPU, bucketed=True)).net.bfloat16()
    for [wanted, *_], [found, *_] in zip(plain.propose(texts[:2]), short.propose(texts[:2]), strict=True):
        assert (found.text, found.gain) == (wanted.text, pytest.approx(wanted.gain, abs=0.3))


@pytest.mark.parametrize(("kind", "one_pass", "texts"), CASES)
def test_programs_never_read_a_value_or_leave_their_device(folder, kind, one_pass, texts):
    """Either would break a CUDA graph's capture, and either fails on tensors with no values."""
    model = load(folder, kind, one_pass).serve_on(Runtime(torch.device("meta")))
    for program in model.programs():
        with torch.inference_mode():
            result = program.function(torch.ones(2, program.lines, 8, dtype=torch.int64, device="meta"))
        assert (len(result), result.dtype, result.device.type) == (2, torch.float32, "meta")


class LargestTensor(TorchDispatchMode):
    size = 0

    def __torch_dispatch__(self, function, _, arguments=(), options=None):
        result = function(*arguments, **options or {})
        if isinstance(result, torch.Tensor):
            self.size = max(self.size, result.nbytes)
        return result


def test_scoring_the_largest_bucket_of_a_paper_preset_never_holds_all_the_logits():
    with torch.device("meta"), torch.no_grad():
        net = Transformer(PRESETS["catalog"]["paper"], 50_000).eval().bfloat16()
        rows = torch.ones(BATCHES[-1], 9, LONGEST, dtype=torch.int64)
        memory = net.encode(rows[:, 0])
        with LargestTensor() as largest:
            assert likelihoods(net, memory, rows[:, 1:]).shape == (BATCHES[-1], 8)
    assert 1e8 < largest.size < 1e9


@torch.inference_mode()
def test_logits_in_parts_give_the_scores_of_the_cpus_way(monkeypatch):
    torch.manual_seed(0)
    net = Transformer(Preset(32, 2, 1, 1, vocabulary=20, beams=3), 20).eval()
    memory, targets = net.encode(torch.randint(1, 20, (3, 5))), torch.randint(0, 20, (3, 4, 5))
    wanted = likelihoods(net, memory, targets)
    monkeypatch.setattr(decoding, "_MOST_LOGITS", 7 * 20)
    found = decoding._in_parts(net, net.follow(memory, targets), targets)
    assert torch.allclose(found.masked_fill(targets == 0, 0).sum(2), wanted, atol=1e-4)


def test_a_server_has_no_bucket_that_its_threads_cannot_fill():
    shapes = []
    program = Program(lambda rows: shapes.append(len(rows)) or rows[:, 0, :1].float(), 1)
    Runtime(CPU, bucketed=True).run(program, [[[1]]] * (2 * SERVING_BATCH + 1))
    assert shapes == [SERVING_BATCH, SERVING_BATCH, 1]


def test_callers_that_wait_share_the_next_batch():
    runtime, release, shapes = Runtime(CPU, bucketed=True), threading.Event(), []

    def double(rows):
        shapes.append(tuple(rows.shape))
        release.wait()
        return 2.0 * rows[:, 0, :1]

    program = Program(double, 1)
    with ThreadPoolExecutor(6) as callers:
        results = [callers.submit(runtime.run, program, [[[0]]])]
        try:
            wait_for(lambda: shapes)
            results += [callers.submit(runtime.run, program, [[[n]]]) for n in range(1, 6)]
            wait_for(lambda: len(runtime._waiting) == 5)
        finally:
            release.set()
    assert [each.result()[0].item() for each in results] == [0, 2, 4, 6, 8, 10]
    assert shapes == [(1, 1, LENGTHS[0]), (8, 1, LENGTHS[0])]


def test_more_rows_than_the_largest_bucket_keep_their_order():
    rows = [[[n] * (1 + n % 9)] for n in range(3 * BATCHES[-1])]
    results = Runtime(CPU, bucketed=True).run(Program(lambda rows: rows[:, 0, :1].float(), 1), rows)
    assert [each.item() for each in results] == list(range(len(rows)))


@pytest.mark.parametrize(("name", "layers"), [("paper", 3), ("paper-6", 6), ("paper-12", 12)])
def test_the_paper_presets_have_the_published_sizes(name, layers):
    with torch.device("meta"):
        net = Transformer(PRESETS["guide"][name], 100, 100)
    assert (len(net.encoder), len(net.decoder), net.decoder[0].heads) == (layers, layers, 12)
    assert net.encoder[0].ffn_in.weight.shape == (3072, 768)


def test_the_benchmark_runs_on_a_bare_host():
    script = Path(__file__).parents[2] / "benchmarks/model_runtime.py"
    missing = "regex jaconv sudachipy pypinyin opencc numba rapidfuzz msgspec typer marisa_trie".split()
    code = (
        f"import runpy, sys; sys.modules.update(dict.fromkeys({missing}));"
        f"runpy.run_path({str(script)!r}, run_name='__main__')"
    )
    options = ["--preset=small", "--batch=2", "--seconds=0.001"]
    result = subprocess.run([sys.executable, "-c", code, *options], capture_output=True, text=True)
    assert "| Catalog |" in result.stdout, result.stderr

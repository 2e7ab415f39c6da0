"""What the lists cost, in CPU time: a huge whitelist to correction, and harvests of a log and a source tree.

python benchmarks/lists.py whitelist [--entries N]
python benchmarks/lists.py logs [--lines N]
python benchmarks/lists.py code PATH
"""

import json
import os
import random
import string
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import accumulate
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import quote_plus

import typer
from wordfreq import top_n_list

from sidecar.corpus.build import build_snapshot
from sidecar.correct.corrector import Corrector
from sidecar.correct.rules import NO_RULES, Rules
from sidecar.kernels import compile_kernels
from sidecar.lists.editor import Editor
from sidecar.lists.entries import ListKind, make_entry
from sidecar.lists.live import rules_in

app = typer.Typer(add_completion=False)
rng = random.Random(0)

_LINES: dict[str, Callable[[datetime, int, str, int], str]] = {
    "queries.txt": lambda when, user, text, hits: text,
    "searches.csv": lambda when, user, text, hits: f"{when.isoformat()},u{user},{text},{hits},{hits % 2}",
    "searches.jsonl": lambda when, user, text, hits: json.dumps(
        {"timestamp": when.isoformat(), "user": f"u{user}", "query": text, "hits": hits, "clicks": hits % 2}
    ),
    "access.log": lambda when, user, text, hits: (
        f"10.0.{user // 256}.{user % 256} - - [{when:%d/%b/%Y:%H:%M:%S %z}] "
        f'"GET /search?q={quote_plus(text)}&page=1 HTTP/1.1" 200 512 "-" "Mozilla/5.0 (X11; Linux x86_64)"'
    ),
}


@app.command()
def whitelist(entries: int = 1_000_000, queries: int = 200, rounds: int = 9) -> None:
    """Correct the same queries with no lists and with a whitelist, taking turns."""
    with TemporaryDirectory() as folder:
        Editor(None, Path(folder)).add(make_entry(ListKind.WHITELIST, term) for term in _names(entries))
        started = time.process_time()
        rules = rules_in(Path(folder), "shop")
        print(f"loading {entries:,} entries: {time.process_time() - started:.1f} s")
    compile_kernels()
    for language, gap in (("en", " "), ("zh", ""), ("ja", "")):
        words = top_n_list(language, 6000)[1000:]
        titles = [rng.choices(words, k=5) for _ in range(20_000)]
        corrector = Corrector(build_snapshot([gap.join(title)] for title in titles))
        typed = [_slip(gap.join(title[:3])) for title in titles[:queries]]
        fixed = sum(bool(corrector.correct(query)) for query in typed)
        sides: list[list[float]] = [[], []]
        for turn in range(rounds):
            totals = [0.0, 0.0]
            for i, query in enumerate(typed):
                for side in (0, 1) if (i + turn) % 2 else (1, 0):
                    totals[side] += _seconds(corrector, query, rules if side else NO_RULES)
            for times, total in zip(sides, totals, strict=True):
                times.append(1000 * total / queries)
        without, listed = map(median, sides)
        print(
            f"{language}: {without:.3f} ms without, {listed:.3f} ms with: {listed / without - 1:+.1%}", end=""
        )
        print(f" ({fixed} of {queries} queries get a suggestion)")


@app.command()
def logs(lines: int = 2_000_000) -> None:
    """Harvest the same searches from each format."""
    words = top_n_list("en", 30_000)
    texts = [" ".join(rng.choices(words, k=rng.randint(1, 3))) for _ in range(lines // 5)]
    texts = [_slip(text) if rng.random() < 0.1 else text for text in texts]
    searched = rng.choices(texts, cum_weights=[*accumulate(1 / (i + 1) for i in range(len(texts)))], k=lines)
    for name, line in _LINES.items():
        with TemporaryDirectory() as folder:
            with (path := Path(folder, name)).open("w", encoding="utf-8") as file:
                file.write("timestamp,user,query,hits,clicks\n" * name.endswith(".csv"))
                for i, text in enumerate(searched):
                    when = datetime.fromtimestamp(1_767_225_600 + i, UTC)
                    file.write(line(when, i // 4 % 50_000, text.replace(",", ""), rng.randrange(8)) + "\n")
            _harvest("harvest-logs", path)


@app.command()
def code(path: Path) -> None:
    """Harvest a source tree."""
    _harvest("harvest-code", path)


def _harvest(command: str, path: Path) -> None:
    with TemporaryDirectory() as data:
        process = subprocess.Popen(
            [sys.executable, "-m", "sidecar", "whitelist", command, path, "--data", data]
        )
        usage = os.wait4(process.pid, 0)[2]
    print(f"{path.name}: {usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss // 1024} MiB", flush=True)


def _names(count: int) -> Iterator[str]:
    """Words, phrases and Chinese names. One is as long as a term may be, which makes matching dearest."""
    yield "x" * 256
    for i in range(count - 1):
        if i % 5 == 0:
            yield "".join(chr(rng.randrange(0x4E00, 0x9FA0)) for _ in range(4))
        else:
            yield " ".join("".join(rng.choices(string.ascii_lowercase, k=9)) for _ in range(1 + (i % 5 == 1)))


def _slip(text: str) -> str:
    i = rng.randrange(max(len(text) - 1, 1))
    return text[:i] + text[i : i + 2][::-1] + text[i + 2 :]


def _seconds(corrector: Corrector, query: str, rules: Rules) -> float:
    started = time.process_time()
    corrector.correct(query, rules=rules)
    return time.process_time() - started


if __name__ == "__main__":
    app()

"""How often documents that a caller cannot see change the answer, through the proxy.

    PYTHONPATH=.:tests:tools python benchmarks/hidden.py SUITE

Two indices hold the same 1,000 visible titles and different 2,000 hidden ones. The probes are phrases of the
hidden titles, half of them with a slip.
"""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import made
import servers
from suites import Suite
from support import Engine, Sidecar, match

VISIBLE, HIDDEN, PROBES = 1000, 2000, 1000


def probe(title: str, rng: random.Random) -> str:
    words = title.lower().split()
    start = rng.randrange(len(words))
    text = " ".join(words[start : start + rng.randint(1, 3)])[:30]
    return made.slipped(text) if rng.random() < 0.5 and len(text) > 3 else text


def main(folder: Path) -> None:
    rng = random.Random(0)
    titles = rng.sample(Suite(folder).documents, VISIBLE + 2 * HIDDEN)
    visible, hidden = titles[:VISIBLE], titles[VISIBLE:]
    probes = [probe(title, rng) for title in rng.sample(hidden, PROBES)]
    with servers.opensearch() as node, Engine(node.url) as engine, TemporaryDirectory() as data:
        indices = [
            engine.index(
                [{"title": title, "open": title in visible} for title in visible + own],
                {"title": {"type": "text"}, "open": {"type": "boolean"}},
            )
            for own in (hidden[:HIDDEN], hidden[HIDDEN:])
        ]
        aliases = [engine.alias(index, "open", filter={"term": {"open": True}}) for index in indices]
        with Sidecar(Path(data), "--cluster", node.url, *(f"--index={each}" for each in indices)) as proxy:
            proxy.wait_until_ready()
            for operator in ("and", "or"):
                answers = [
                    [proxy.suggestions(name, match(text, operator=operator)) for name in aliases]
                    for text in probes
                ]
                differing = [
                    (text, *pair) for text, pair in zip(probes, answers, strict=True) if pair[0] != pair[1]
                ]
                print(
                    f"{operator}: {len(differing)} of {PROBES} differ, {sum(map(any, answers))} are corrected"
                )
                print(*differing, sep="\n", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

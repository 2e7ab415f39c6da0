"""The wider triggers on long Chinese pages, with the standard analyzer and the default OR.

PYTHONPATH=tests:tools python benchmarks/triggers.py SUITE [--count N] [--hook plugin|proxy]

A term is four characters that make one or two common words, and stand in a row in two pages or more. A slip
puts a homophone in the place of one character. A right query is disturbed if it gets any suggestion.
"""

import json
import random
import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import servers
import slips
import typer
from searches import BARE, in_turns
from suites import Suite
from support import Engine, Sidecar, offered, run

QUESTIONS = ["{1} 上怎么{0}", "如何配置{0}", "{1} 的{0}是什么意思", "请问{0}失败了怎么办", "{0} {1}"]


def terms_of(documents: list[str]) -> Counter[str]:
    """With the number of pages that hold each."""
    is_word, four = slips.is_word("zh"), re.compile(f"(?=({slips.HAN}{{4}}))")
    found = Counter(term for page in documents for term in sorted(set(four.findall(page))))
    return Counter(
        {t: n for t, n in found.items() if n > 1 and (is_word(t) or (is_word(t[:2]) and is_word(t[2:])))}
    )


def queries(documents: list[str], count: int, seed: int = 0) -> dict[str, list[tuple[str, str | None]]]:
    """By kind: what is typed, and the right first suggestion."""
    rng, terms, whole = random.Random(seed), terms_of(documents), "\n".join(documents)
    chosen, homophone = rng.sample(sorted(terms), count), slips.SLIPS["zh"]["homophone"][1]
    pairs = [(typed, term) for term in chosen if (typed := homophone(term, rng)) not in whole]
    words = Counter(
        word for page in documents for word in sorted(set(re.findall(r"\b[a-z]{4,}\b", page.lower())))
    )
    names = [word for word, _ in words.most_common(200)]
    asked = [(rng.choice(QUESTIONS), rng.choice(names), *pair) for pair in pairs]
    halves = [first[:2] + second[2:] for first, second in pairwise(chosen)]
    frequent = rng.sample([term for term, _ in terms.most_common(2 * count)], count)
    return {
        "slips in terms": list(pairs),
        "right terms": [(term, None) for term in chosen],
        "right terms that no page has": [(term, None) for term in halves if term not in whole],
        "slips in questions": [
            (e.format(typed, name), e.format(term, name)) for e, name, typed, term in asked
        ],
        "right questions": [(each.format(term, name), None) for each, name, _, term in asked],
        "well-known words": [(f"{rng.choice(names)} {term}", None) for term in frequent],
    }


def measure(search: Callable[[str, dict | None], list[str]], cases: list[tuple[str, str | None]]) -> dict:
    systems = {"bare": lambda text: search(text, BARE), "hooked": lambda text: search(text, None)}
    answers, times = in_turns(systems, [typed for typed, _ in cases])
    firsts = [(found[0], right) for found, (_, right) in zip(answers["hooked"], cases, strict=True) if found]
    mended = sum(first == right for first, right in firsts)
    return {
        "queries": len(cases),
        "mended": round(mended / len(cases), 3),
        "wrong": round((len(firsts) - mended) / len(cases), 3),
        "added_p50": round(median(b - a for a, b in zip(times["bare"], times["hooked"], strict=True)), 2),
    }


def main(
    suite: Annotated[Path, typer.Argument(help="A folder with docs.txt.gz: see tools/suites.py.")],
    count: Annotated[int, typer.Option(help="Terms to draw.")] = 500,
    hook: Annotated[str, typer.Option(help="plugin or proxy.")] = "plugin",
    seed: int = 1,
) -> None:
    documents, address = Suite(suite).documents, f"127.0.0.1:{servers.free_port()}"
    with servers.opensearch(sidecars=[address]) as node, TemporaryDirectory() as data:
        engine = Engine(node.url)
        index = engine.index(documents)
        place = ["--cluster", node.url, "--index", index]
        for command in (["build", "--data", data, *place], ["install", *place]):
            run(*command).check_returncode()
        for trigger in ("all-words", "few-hits"):
            with Sidecar(Path(data), *place, "--trigger", trigger, grpc=address) as sidecar:
                sidecar.wait_until_ready()

                def search(
                    text: str, headers: dict | None, via=engine if hook == "plugin" else sidecar
                ) -> list[str]:
                    body = {"query": {"match": {"title": text}}, "_source": False}
                    return offered(via.ok("POST", f"/{index}/_search", body, headers))

                warm_up = queries(documents, count, seed + 1)["slips in terms"]
                servers.wait_for(lambda cases=warm_up: any(search(typed, None) for typed, _ in cases[:20]))
                measure(search, warm_up)
                for kind, cases in queries(documents, count, seed).items():
                    print(
                        json.dumps({"trigger": trigger, "kind": kind, **measure(search, cases)}), flush=True
                    )


if __name__ == "__main__":
    typer.run(main)

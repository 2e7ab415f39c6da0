"""The alternatives: the engine's phrase suggester, SymSpell, and the nearest title by rapidfuzz."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import regex
from rapidfuzz import fuzz, process
from support import Engine, match, ndjson
from symspellpy import SymSpell, Verbosity

from sidecar.text.scripts import UNSPACED

Guess = Callable[[str], list[str]]


def load(
    engine: Engine, documents: list[str], analyzer: str = "standard", *, for_phrase: bool = False
) -> str:
    """A new index. The phrase suggester needs two sub-fields, which the sidecar does not."""
    title: dict[str, Any] = {"type": "text", "analyzer": analyzer}
    if for_phrase:
        title["fields"] = {"plain": {"type": "text"}, "trigrams": {"type": "text", "analyzer": "trigrams"}}
    settings = {
        "analysis.filter.trigrams": {"type": "shingle", "max_shingle_size": 3},
        "analysis.analyzer.trigrams": {"tokenizer": "standard", "filter": ["lowercase", "trigrams"]},
    }
    index = engine.index([], {"title": title}, settings)
    for body in bulks(documents):
        assert not engine.ok("POST", f"/{index}/_bulk?filter_path=errors", body)["errors"]
    engine.ok("POST", f"/{index}/_refresh")
    return index


def bulks(documents: list[str], size: int = 5000) -> list[bytes]:
    return [
        ndjson(
            *(line for title in documents[start : start + size] for line in ({"index": {}}, {"title": title}))
        )
        for start in range(0, len(documents), size)
    ]


def with_phrase_suggester(text: str, *, spaced: bool) -> dict[str, Any]:
    """Set up so that it can correct CJK and first letters, and checks its suggestions for hits."""
    generator = {"field": "title.plain", "suggest_mode": "always", "prefix_length": 0}
    phrase = {
        "field": "title.trigrams",
        "gram_size": 3,
        "max_errors": 2,
        "size": 10,
        "direct_generator": [generator | {"min_word_length": 3 if spaced else 1}],
        "collate": {"query": {"source": match("{{suggestion}}")}},
    }
    return {"query": match(text), "suggest": {"did_you_mean": {"text": text, "phrase": phrase}}}


def symspell(documents: list[str], distance: int, unit: str = f"[a-z]+|[{UNSPACED}]+") -> Guess:
    """Its dictionary is what the pattern `unit` finds in the documents: Latin words and unbroken CJK runs."""
    dictionary, pattern = SymSpell(distance), regex.compile(unit)
    for term, count in Counter(pattern.findall("\n".join(documents).lower())).items():
        dictionary.create_dictionary_entry(term, count)

    def nearest(term: str) -> str:
        return next((each.term for each in dictionary.lookup(term, Verbosity.TOP) if len(term) > 2), term)

    return lambda text: [*{pattern.sub(lambda term: nearest(term[0]), text.lower())} - {text.lower()}]


def nearest_title(documents: list[str]) -> Guess:
    lowered = [title.lower() for title in documents]
    return lambda text: [
        row[0] for row in process.extract(text.lower(), lowered, scorer=fuzz.ratio, score_cutoff=75, limit=1)
    ]

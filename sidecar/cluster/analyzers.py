"""What an index's settings say of its analyzers."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

_PREFIX = "index.analysis."
_PARTS = ("char_filter", "tokenizer", "filter")
_EDGE_NGRAMS = {"edge_ngram", "edgeNGram"}
_SYNONYMS = {"synonym", "synonym_graph"}
_FORESEEN = {
    "standard", "default", "default_search", "simple", "whitespace", "keyword", "classic", "letter", "cjk",
    "uax_url_email", "lowercase", "trim", "stop", "unique", "shingle", "asciifolding", "html_strip",
    "cjk_width", "cjk_bigram", "english", "snowball", "stemmer", "porter_stem", "kstem", "keyword_repeat",
    "remove_duplicates",
}  # fmt: skip
"""With these alone, a snapshot can tell which words have hits."""


class Analyzers:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        """`settings` are flat."""
        self._defined: dict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
        for key, value in settings.items():
            if key.startswith(_PREFIX) and key.count(".") >= 4:
                part, name, option = key.removeprefix(_PREFIX).split(".", 2)
                self._defined[part, name][option] = value

    def indexes_prefixes(self, analyzer: str) -> bool:
        return any(step["type"] in _EDGE_NGRAMS for step in self._steps(analyzer))

    def is_lenient(self, analyzer: str) -> bool:
        """Whether it may match a word that no document has: by a synonym, n-gram, sound or foreign stem."""
        return any(
            step["type"] not in _FORESEEN or "english" not in str(step.get("language", "english")).lower()
            for step in self._steps(analyzer)
        )

    def synonym_rules(self, analyzer: str) -> list[list[str] | None]:
        """Those of each synonym filter. None where they are in a file or a set, or in WordNet's format."""
        return [
            _listed(step["synonyms"]) if "synonyms" in step and step.get("format") != "wordnet" else None
            for step in self._steps(analyzer)
            if step["type"] in _SYNONYMS
        ]

    def _steps(self, analyzer: str) -> list[Mapping[str, Any]]:
        """The settings of each of its filters and of its tokenizer. A built-in analyzer is one step."""
        own = self._defined.get(("analyzer", analyzer), {"type": analyzer})
        if "tokenizer" not in own:
            return [{"type": analyzer, **own}]
        named = [(part, name) for part in _PARTS for name in _listed(own.get(part, []))]
        return [{"type": name, **self._defined.get((part, name), {})} for part, name in named]


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value

"""A corpus as immutable arrays, memory-mapped from a folder."""

import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import marisa_trie
import msgspec
import numpy as np
from numpy.typing import NDArray

from sidecar.corpus import beam, gaps, lexicon, ngrams
from sidecar.corpus.corpus import NOTHING, UNKNOWN, Evidence, Facts, Filling, Graph
from sidecar.corpus.documents import IGNORED, Documents, frequency
from sidecar.corpus.evidence import evidence_for
from sidecar.corpus.lexicon import Lexicon
from sidecar.corpus.ngrams import Ngrams
from sidecar.corpus.phrases import documents_with
from sidecar.corpus.ragged import Lists, Strings
from sidecar.corpus.texts import Queries
from sidecar.errors import UserError
from sidecar.kernels import Ints
from sidecar.languages import Languages, languages_of
from sidecar.languages.language import Match
from sidecar.text.fold import normal

FORMAT = 2
"""Format 1 has a fixed set of lexicons and some arrays that are no longer read, so it opens as it is."""
_MOST_COMPLETIONS = 16
_PARTS: dict[str, Any] = {
    "entries": Lists, "spellings": Strings, "documents": Documents, "ngrams": Ngrams, "fields": Strings,
    "queries": Queries,
}  # fmt: skip


class _Format(msgspec.Struct):
    format: int


class _Manifest(_Format):
    facts: Facts
    checksums: dict[str, int]


@dataclass(frozen=True)
class Snapshot:
    """It implements `Corpus`, which describes its methods."""

    facts: Facts
    vocabulary: Mapping[str, NDArray[Any]]
    """Under `trie`, a marisa-trie that numbers the lower-case tokens. The rest are groups of characters."""
    lexicons: Mapping[str, Lexicon]
    entries: Lists
    """The tokens of each entry. The first entries are the tokens themselves, and the others are phrases."""
    spellings: Strings
    documents: Documents
    ngrams: Ngrams
    fields: Strings
    """The documents' distinct texts."""
    queries: Queries

    def __post_init__(self) -> None:
        for _, array in self._arrays():
            array.setflags(write=False)  # built or opened, the kernels see the same types

    @cached_property
    def languages(self) -> Languages:
        return languages_of(self.facts.languages)

    @cached_property
    def _trie(self) -> Any:
        return marisa_trie.Trie().map(self.vocabulary["trie"])

    def warm_up(self) -> None:
        self.evidence([0])
        self.longest_ngrams([0])
        documents_with(self.documents, _array([0]), _array([0]), 1)

    def token(self, word: str) -> int:
        return int(self._trie.get(word, UNKNOWN))

    def spelling(self, entry: int) -> str:
        return "" if entry == NOTHING else self.spellings.at(entry)

    def tokens_of(self, entry: int) -> list[int]:
        starts, tokens = self.entries
        return [] if entry == NOTHING else list(tokens[starts[entry] : starts[entry + 1]].tolist())

    def characters(self, group: str) -> list[int]:
        return list(self.vocabulary[group].tolist()) if group in self.vocabulary else []

    def similar(self, name: str, typed: str, /, bound: int = 0, *, titles: bool = False) -> list[Match]:
        keys = self.lexicons.get(name)
        return lexicon.similar(keys, self.languages.letter_costs, typed, bound, titles) if keys else []

    def beginnings(self, name: str, typed: str, /) -> list[Match]:
        return lexicon.beginnings(self.lexicons[name], typed) if name in self.lexicons else []

    def holds(self, token: int) -> bool:
        return token >= 0 and (
            self.is_stop_word(token) or frequency(self.documents, self.documents.term[token]) > 0
        )

    def is_stop_word(self, token: int) -> bool:
        return bool(self.documents.term[token] == IGNORED)

    def has_phrase(self, tokens: Sequence[int]) -> bool:
        return self.facts.tokens == len(self.documents.tokens) or self.count(tokens, 1) > 0

    def is_synonym(self, text: str) -> bool:
        return bool(self.similar("synonyms", normal(text)))

    def completions(self, start: str) -> list[int]:
        found = (token for _, token in self._trie.iteritems(start))
        return list(islice(filter(self.holds, found), _MOST_COMPLETIONS))

    def count(self, tokens: Sequence[int], most: int) -> int:
        if not all(map(self.holds, tokens)):
            return 0
        if len(tokens) == 1:
            term = self.documents.term[tokens[0]]
            return most if term == IGNORED else min(frequency(self.documents, term), most)
        if not self._may_stand(self.longest_ngrams(tokens)):
            return 0
        return len(documents_with(self.documents, _array(tokens), _array(tokens), most))

    def evidence(self, tokens: Sequence[int], changed: int | None = None) -> Evidence:
        def phrases() -> list[Ints]:
            """All the tokens, and the longest n-grams around the changed one."""
            if changed is None:
                return []
            lengths = self.longest_ngrams(tokens)
            around = [(i, n) for i, n in enumerate(lengths) if i <= changed < i + n]
            longest = max([2, *(n for _, n in around)])
            spans = [(0, len(tokens))] * self._may_stand(lengths) + [e for e in around if e[1] == longest]
            return [_array(tokens[i : i + n]) for i, n in dict.fromkeys(spans)]

        return evidence_for(self.documents, _array(tokens), phrases)

    @staticmethod
    def _may_stand(longest: list[int]) -> bool:
        """Whether the language model has every n-gram of a text, given the longest from each token on."""
        return all(n == min(ngrams.ORDER, len(longest) - i) for i, n in enumerate(longest))

    def log_probability(self, token: int) -> float:
        return 0.0 if token == UNKNOWN else float(self.ngrams.log_probability[token])

    def log_probabilities(self, tokens: Sequence[int], unseen: Sequence[range] = ()) -> list[float]:
        return ngrams.log_probabilities(self.ngrams, _array(tokens), unseen)

    def log_share_of_unknown(self) -> float:
        return math.log(ngrams.PRIOR_TOKENS / (ngrams.PRIOR_TOKENS + self.facts.tokens))

    def longest_ngrams(self, tokens: Sequence[int]) -> list[int]:
        return list(ngrams.longest_ngrams(self.ngrams, _array(tokens)).tolist())

    def fillings(self, tokens: Sequence[int], slack: int) -> tuple[list[Filling], list[list[int]]]:
        return gaps.fillings(self.documents, self.ngrams, _array(tokens), slack)

    def best_paths(self, graph: Graph, limit: int, margin: float, held: bool) -> list[list[tuple[int, int]]]:
        found = beam.best_paths(
            self.ngrams, self.entries, self.documents, graph, min(limit, beam.WIDTH), margin, held
        )
        groups, options, stops = (each.tolist() for each in found)
        return [[*zip(groups[i:j], options[i:j], strict=True)][::-1] for i, j in pairwise(stops)]

    def save(self, folder: Path) -> None:
        for name, array in self._arrays():
            np.save(folder / f"{name}.npy", array)
        checksums = {name: zlib.crc32(array.data) for name, array in self._arrays()}
        (folder / "manifest.json").write_bytes(msgspec.json.encode(_Manifest(FORMAT, self.facts, checksums)))

    @classmethod
    def open(cls, folder: Path) -> Snapshot:
        def part(name: str, kind: Any) -> Any:
            return kind(
                *(read_array(folder, f"{name}.{field}", manifest.checksums) for field in kind._fields)
            )

        try:
            text = (folder / "manifest.json").read_bytes()
            if (version := msgspec.json.decode(text, type=_Format).format) > FORMAT:
                raise UserError(f"the snapshot in {folder} has format {version}, from a later release")
            manifest = msgspec.json.decode(text, type=_Manifest)
            names = [name.split(".") for name in manifest.checksums]
            return cls(
                manifest.facts,
                {
                    b: read_array(folder, f"{a}.{b}", manifest.checksums)
                    for a, b in names
                    if a == "vocabulary"
                },
                {a: part(a, Lexicon) for a, b in names if b == "value_starts"},
                **{name: part(name, kind) for name, kind in _PARTS.items()},
            )
        except (OSError, EOFError, ValueError, msgspec.DecodeError) as error:
            raise UserError(f"the snapshot in {folder} is damaged ({error}): build it again") from error

    def _arrays(self) -> Iterator[tuple[str, NDArray[Any]]]:
        yield from ((f"vocabulary.{name}", array) for name, array in self.vocabulary.items())
        for name, part in [*self.lexicons.items(), *((name, getattr(self, name)) for name in _PARTS)]:
            yield from ((f"{name}.{field}", array) for field, array in part._asdict().items())


def read_array(folder: Path, name: str, checksums: Mapping[str, int]) -> NDArray[Any]:
    array = np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
    if zlib.crc32(array.data) != checksums.get(name):  # the kernels trust every index
        raise ValueError(f"{name}.npy has changed")
    return array


def _array(tokens: Sequence[int]) -> Ints:
    return np.array(tokens, np.int32)

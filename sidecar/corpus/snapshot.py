"""All that is known of one index: immutable arrays, memory-mapped from a folder."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

import marisa_trie
import msgspec
import numpy as np
from numpy.typing import NDArray

from sidecar.corpus.documents import IGNORED, Documents, frequency
from sidecar.corpus.lexicon import Lexicon
from sidecar.corpus.ngrams import Ngrams
from sidecar.corpus.ragged import Strings
from sidecar.corpus.texts import Queries
from sidecar.errors import UserError
from sidecar.kernels import Ints

FORMAT = 1


class Analysis(msgspec.Struct, frozen=True):
    """What the index's analyzers do beyond the standard one, as far as it decides which texts have hits."""

    stems: bool = False
    drops_stop_words: bool = False
    splits_katakana: bool = False
    joins_characters: bool = False
    """Han characters are indexed in words or pairs, so a search cannot ask for any stretch of them."""


class Facts(msgspec.Struct, frozen=True):
    documents: int
    tokens: int
    """In the documents and the log."""
    languages: tuple[str, ...]
    analysis: Analysis


class Entries(NamedTuple):
    """What a suggestion is made of. Entry t is token t; after the tokens come phrases, and then nothing."""

    starts: Ints
    tokens: Ints


class Vocabulary(NamedTuple):
    trie: NDArray[np.uint8]
    """A marisa-trie of the lower-case tokens, which numbers them."""
    chinese: Ints
    """The Han tokens of Chinese documents."""
    han: Ints
    """The Han tokens of all documents."""


class _Format(msgspec.Struct):
    format: int


class _Manifest(_Format):
    facts: Facts
    checksums: dict[str, int]


@dataclass(frozen=True)
class Snapshot:
    facts: Facts
    vocabulary: Vocabulary
    entries: Entries
    spellings: Strings
    """By entry, as the documents most often spell it."""
    documents: Documents
    ngrams: Ngrams
    words: Lexicon
    """Latin and katakana tokens by `japanese.spelling_key`."""
    sounds: Lexicon
    """Latin tokens by `english.sound_key`."""
    stems: Lexicon
    """Terms by `english.stem`, if the index stems."""
    readings: Lexicon
    """Japanese words and titles by `japanese.sound_key`."""
    titles: Lexicon
    """Japanese titles by `japanese.title_key`."""
    priors: Lexicon
    """Tokens by what users have typed for them."""
    letters: Ngrams
    fields: Strings
    """The documents' distinct texts."""
    queries: Queries

    def __post_init__(self) -> None:
        for _, array in self._arrays():
            array.setflags(write=False)  # built or opened, the kernels see the same types

    @cached_property
    def token_ids(self) -> Any:
        return marisa_trie.Trie().map(self.vocabulary.trie)

    def holds(self, token: int | None) -> bool:
        """Whether a text with this token can have hits. The log adds tokens that cannot."""
        if token is None or token < 0:
            return False
        term = self.documents.term[token]
        return bool(term == IGNORED or frequency(self.documents, term))

    def tokens_of(self, entry: int) -> list[int]:
        tokens: list[int] = self.entries.tokens[
            self.entries.starts[entry] : self.entries.starts[entry + 1]
        ].tolist()
        return tokens

    def save(self, folder: Path) -> None:
        for name, array in self._arrays():
            np.save(folder / f"{name}.npy", array)
        checksums = {name: zlib.crc32(array.data) for name, array in self._arrays()}
        (folder / "manifest.json").write_bytes(msgspec.json.encode(_Manifest(FORMAT, self.facts, checksums)))

    @classmethod
    def open(cls, folder: Path) -> "Snapshot":
        def load(name: str) -> NDArray[Any]:
            array = np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
            if zlib.crc32(array.data) != manifest.checksums.get(name):  # the kernels trust every index
                raise ValueError(f"{name}.npy has changed")
            return array

        try:
            text = (folder / "manifest.json").read_bytes()
            if (version := msgspec.json.decode(text, type=_Format).format) != FORMAT:
                raise UserError(f"the snapshot in {folder} has format {version}, from a later release")
            manifest = msgspec.json.decode(text, type=_Manifest)
            parts = {
                part: kind(*(load(f"{part}.{name}") for name in kind._fields))
                for part, kind in _PARTS.items()
            }
        except (OSError, EOFError, ValueError, msgspec.DecodeError) as error:
            raise UserError(f"the snapshot in {folder} is damaged ({error}): build it again") from error
        return cls(manifest.facts, **parts)

    def _arrays(self) -> Iterator[tuple[str, NDArray[Any]]]:
        for part in _PARTS:
            for name, array in getattr(self, part)._asdict().items():
                yield f"{part}.{name}", array


_PARTS = {part: kind for part, kind in get_type_hints(Snapshot).items() if part != "facts"}

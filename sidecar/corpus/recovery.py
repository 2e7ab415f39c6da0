"""What a snapshot was built from, read back from its own files.

The log and the pairs are read as format 1 has them, array by array, so damage elsewhere does not matter.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any

import marisa_trie
import msgspec
import numpy as np
from numpy.typing import NDArray

from sidecar.corpus.documents import FIELD_START, SPACED
from sidecar.corpus.priors import Pair
from sidecar.corpus.snapshot import Snapshot, read_array
from sidecar.corpus.texts import Logged, Queries
from sidecar.languages.costs import SEEN_ONCE
from sidecar.text.tokens import pieces, script_of

_DAMAGE = (OSError, EOFError, ValueError, KeyError, msgspec.DecodeError)


def log(versions: Iterable[Path]) -> list[Logged]:
    """That of the first version in which it is whole."""
    for version in versions:
        with suppress(*_DAMAGE):
            return list(Queries(*_arrays(version, "queries", Queries._fields)).rows())
    return []


def pairs(versions: Iterable[Path]) -> list[Pair]:
    """The first release put them in a recipe. With none, the changed words teach a build the same slips."""
    for version in versions:
        with suppress(*_DAMAGE):
            origin = msgspec.json.decode((version / "recipe.json").read_bytes(), type=dict[str, Any])
            return msgspec.convert(origin["pairs"], list[Pair])
        with suppress(*_DAMAGE):
            return list(_changed_words(version))
    return []


def documents(snapshot: Snapshot) -> Iterator[list[str]]:
    """Each document's texts. One that a very large snapshot did not keep comes back without punctuation."""
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for text in snapshot.fields.all():
        alike[tuple(piece.lower() for piece in pieces(text) if script_of(piece))].append(text)
    texts = {words: cycle(each) for words, each in alike.items()}
    spellings, stored = list(snapshot.spellings.all()), snapshot.documents

    def field(start: int, end: int) -> str:
        words = [spellings[token] for token in stored.tokens[start:end].tolist()]
        if kept := texts.get(tuple(map(str.lower, words))):
            return next(kept)
        gaps = stored.before[start:end].tolist()
        return "".join(" " * (gap == SPACED) + word for gap, word in zip(gaps, words, strict=True))

    for start, end in pairwise(stored.starts.tolist()):
        openings = start + np.flatnonzero(stored.before[start:end] == FIELD_START)
        yield [field(*span) for span in pairwise([*openings.tolist(), end])]


def _changed_words(version: Path) -> Iterator[Pair]:
    names = "char", "depth", "value_starts", "entry", "cost"
    chars, depths, starts, tokens, costs = (each.tolist() for each in _arrays(version, "priors", names))
    [trie] = _arrays(version, "vocabulary", ["trie"])
    vocabulary, typed = marisa_trie.Trie().frombytes(trie.tobytes()), ""
    for node, (char, depth) in enumerate(zip(chars, depths, strict=True)):
        typed = typed[: depth - 1] + chr(char)
        for value in range(starts[node], starts[node + 1]):
            yield (
                typed,
                vocabulary.restore_key(tokens[value]),
                round(math.exp((SEEN_ONCE - costs[value]) / 10)),
            )


def _arrays(version: Path, part: str, names: Iterable[str]) -> Iterator[NDArray[Any]]:
    checksums = msgspec.json.decode((version / "manifest.json").read_bytes(), type=dict[str, Any])[
        "checksums"
    ]
    return (read_array(version, f"{part}.{name}", checksums) for name in names)

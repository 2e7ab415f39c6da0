"""All that the corrector may ask about an index."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, Protocol

import msgspec

from sidecar.kernels import Ints
from sidecar.languages import Languages
from sidecar.languages.language import Vocabulary

UNKNOWN = -1
"""The token of a word that the corpus lacks."""
NOTHING = -2
"""The entry with no tokens, which a deletion puts in a token's place."""


class Analysis(msgspec.Struct, frozen=True):
    """What the index's analyzers do beyond the standard one, as far as it decides which texts have hits."""

    stems: bool = False
    drops_stop_words: bool = False
    splits_katakana: bool = False
    joins_characters: bool = False
    """Han characters are indexed in words or pairs, so a search cannot ask for any stretch of them."""
    strips_html: bool = False
    synonyms: tuple[tuple[str, ...], ...] = ()
    """Each a term, and then those that it finds too. A snapshot keeps them in its arrays, and not here."""


class Facts(msgspec.Struct, frozen=True):
    documents: int
    tokens: int
    """In the documents and the log."""
    languages: tuple[str, ...]
    analysis: Analysis


class Gap(IntEnum):
    """What stands before a token in a document."""

    NONE = 0
    SPACE = 1
    """Or punctuation."""
    FIELD_START = 2
    APART = 3
    """Other tokens do, between it and the one that was asked about."""


class Evidence(NamedTuple):
    """How well the documents bear a list of tokens out. All but `support` is of the one that fits best."""

    support: int
    """How many hold all the tokens. Counting stops at a few dozen."""
    length: int
    edges: int | None
    """If it has the tokens in a row, the smaller of the gaps before and after them."""
    gaps: list[int]
    """By token, the gap between it and the one before."""
    forms: list[int]
    """By token, the document's token with the same stem."""


class Filling(NamedTuple):
    """A document that holds the rest of a query has other tokens in place of its tokens `start` to `end`."""

    start: int
    end: int
    tokens: list[int]
    fluency: int
    """The query's log-probability with them, in tenths."""


class Graph(NamedTuple):
    """A lattice as arrays. Each span of the query has a group of options, and the groups are in order."""

    first: int
    last: int
    """The offsets at which all paths start and end."""
    start: Ints
    following: Ints
    """Where the next span starts."""
    first_option: Ints
    option_count: Ints
    width: Ints
    """How many of the best paths so far may take one of its options."""
    entry: Ints
    """By option, as are the next two."""
    cost: Ints
    is_edit: Ints


class Corpus(Vocabulary, Protocol):
    @property
    def facts(self) -> Facts: ...

    @property
    def languages(self) -> Languages: ...

    def warm_up(self) -> None:
        """Run the kernels that a made-up query may not reach."""

    def tokens_of(self, entry: int) -> list[int]: ...

    def holds(self, token: int) -> bool:
        """Whether a text with this token can have hits. The query log adds tokens that cannot."""

    def is_stop_word(self, token: int) -> bool: ...

    def has_phrase(self, tokens: Sequence[int]) -> bool:
        """Whether the documents, and not only the log, have an n-gram of the language model."""

    def is_synonym(self, text: str) -> bool:
        """Whether the index's synonym rules name it. So it may have hits, and tells of no document."""

    def completions(self, start: str) -> list[int]:
        """Some of the held tokens that begin so, in lower case."""

    def count(self, tokens: Sequence[int], most: int) -> int:
        """How many documents have the tokens in a row, up to `most`. A long search may end too low."""

    def evidence(self, tokens: Sequence[int], changed: int | None = None) -> Evidence:
        """Few long documents are read. Among them are those with the most tokens around the `changed` one."""

    def log_probability(self, token: int) -> float: ...

    def log_probabilities(self, tokens: Sequence[int], unseen: Sequence[range] = ()) -> list[float]:
        """Of each token after those before it, as if the `unseen` n-grams were not. `UNKNOWN` scores 0."""

    def log_share_of_unknown(self) -> float:
        """What to add to an unknown token's log-probability in the language, for its probability here."""

    def longest_ngrams(self, tokens: Sequence[int]) -> list[int]:
        """By token, the length of the longest n-gram that the language model has from there on."""

    def fillings(self, tokens: Sequence[int], slack: int) -> tuple[list[Filling], list[list[int]]]:
        """What documents that lack at most `slack` tokens have instead, and their fields of like length."""

    def best_paths(self, graph: Graph, limit: int, margin: float, held: bool) -> list[list[tuple[int, int]]]:
        """The likeliest edited paths, as groups with their options. If `held`, some document holds each.

        A path that falls `margin` nats behind the best is dropped.
        """

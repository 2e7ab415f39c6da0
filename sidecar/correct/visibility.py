"""A snapshot holds every tenant's documents, and a caller may see only some.

So an answer names its premises: what it took the caller to be able to see. The hook tests each as the caller,
and asks again with those that failed. What only hidden documents hold then counts as absent.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from sidecar.correct.suggestion import Suggestion


class Trigger(Enum):
    """Which searches are corrected. In order, from the narrowest."""

    ZERO_HITS = "zero-hits"
    ALL_WORDS = "all-words"
    """Also those with a word that stands in no document that the caller can see."""
    FEW_HITS = "few-hits"
    """Also those with a word whose fix has far more hits for the caller."""


class Prefixes(Enum):
    """Which words of a search also find the words that begin with them."""

    NONE = "none"
    LAST = "last"
    ANY = "any"


class Reach(NamedTuple):
    """What a search matches besides the documents' own words."""

    prefixes: Prefixes = Prefixes.NONE
    only_prefixes: bool = False
    """No clause takes the last word for a whole one."""
    lenient: bool = False
    """A word may match by a synonym, an n-gram or fuzziness, or not be needed."""


class Premise(NamedTuple):
    """The caller can see a document that has all the words of `text`."""

    text: str
    word: str = ""
    """The document has this one letter for letter."""
    in_a_row: bool = False
    documents: int = 1
    """The caller can see at least so many such documents."""

    @property
    def key(self) -> str:
        return f"{self.in_a_row:d}\t{self.documents}\t{self.word}\t{self.text}"

    @classmethod
    def of(cls, key: str) -> Premise:
        in_a_row, documents, word, text = key.split("\t", 3)
        return cls(text, word, in_a_row == "1", int(documents))


@dataclass(frozen=True, slots=True)
class Visibility:
    """What is known of a caller whose search came back without what was typed."""

    failed: Collection[str] = ()
    """The keys of the premises that do not hold."""
    sees_no_typed_word: bool = False
    """As when a search for any of the words finds nothing."""
    reach: Reach = Reach()  # noqa: RUF009
    trigger: Trigger = Trigger.ZERO_HITS
    """A wider one only if the search had hits."""

    def hides(self, premise: Premise) -> bool:
        return premise.key in self.failed


class Offer(NamedTuple):
    suggestion: Suggestion
    premises: Sequence[Premise]
    """It is shown only if all of these hold."""
    instead_of: Sequence[Premise] = ()
    """If the search had hits, the typed words that it mends. It is shown only if none of these holds."""


class Answer(NamedTuple):
    offers: list[Offer]
    premises: list[Premise]
    """The others on which the offers, their scores or the silence rest."""
    near_miss: tuple[str, float] | None = None
    """The best candidate and its score, if it fell a little short. Only the audit may see it."""

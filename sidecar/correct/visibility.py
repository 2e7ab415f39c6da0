"""A snapshot holds every tenant's documents, and a caller may see only some.

So an answer names its premises: what it took the caller to be able to see. The hook tests each as the caller,
and asks again with those that failed. What only hidden documents hold then counts as absent.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sidecar.correct.suggestion import Suggestion


class Premise(NamedTuple):
    """The caller can see a document that has all the words of `text`."""

    text: str
    word: str = ""
    """The document has this one letter for letter."""
    in_a_row: bool = False

    @property
    def key(self) -> str:
        return f"{self.in_a_row:d}\t{self.word}\t{self.text}"


@dataclass(frozen=True, slots=True)
class Visibility:
    """What is known of a caller whose search came back without what was typed."""

    failed: Collection[str] = ()
    """The keys of the premises that do not hold."""
    sees_no_typed_word: bool = False
    """As when a search for any of the words finds nothing."""

    def hides(self, premise: Premise) -> bool:
        return premise.key in self.failed


class Offer(NamedTuple):
    suggestion: Suggestion
    premises: Sequence[Premise]
    """It is shown only if all of these hold."""


class Answer(NamedTuple):
    offers: list[Offer]
    premises: list[Premise]
    """The others on which the offers, their scores or the silence rest."""
    near_miss: tuple[str, float] | None = None
    """The best candidate and its score, if it fell a little short. Only the audit may see it."""

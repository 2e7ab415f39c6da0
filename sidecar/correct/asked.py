"""One text to correct, which may be tried whole and in parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from sidecar.correct.any_word import combined
from sidecar.correct.rules import Rules
from sidecar.correct.suggestion import MAX_QUERY_LENGTH, Matching, Policy
from sidecar.correct.visibility import Answer, Visibility
from sidecar.text.tokens import Span, Token, tokenize

if TYPE_CHECKING:
    from sidecar.correct.corrector import Corrector


@dataclass(frozen=True)
class Asked:
    corrector: Corrector
    text: str
    matching: Matching
    rules: Rules
    policy: Policy

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.text) if len(self.text) <= MAX_QUERY_LENGTH else []

    def answer(
        self,
        visibility: Visibility | None,
        part: list[Token] | None = None,
        only: Sequence[Span] | None = None,
    ) -> Answer:
        """For some of the tokens, or all. Each edit must touch one of the spans in `only`, if it is given."""
        correction = self.corrector.correction(self.text, self.matching, self.rules, visibility, part, only)
        return correction.answer(self.policy)

    def joined(self, parts: Sequence[Answer], *tried: Answer) -> Answer:
        """The answers for parts that do not overlap, as one. It also rests on those `tried` in vain."""
        offers = combined(
            self.text, [one.offers for one in parts if one.offers], self.corrector.least(self.policy)
        )
        premises = [premise for one in (*tried, *parts) for premise in one.premises]
        premises += [premise for one in parts for offer in one.offers for premise in offer.premises]
        return Answer(
            [each for each in offers if not self.rules.forbids(self.text, each.suggestion.text)], premises
        )

"""Correct a query that found nothing. `Correction` has the steps."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sidecar.corpus.corpus import Corpus
from sidecar.correct.any_word import between_spaces
from sidecar.correct.asked import Asked
from sidecar.correct.correction import Correction
from sidecar.correct.despite_hits import answer_despite_hits
from sidecar.correct.guard import Protection, protected_spans
from sidecar.correct.hit_check import HitCheck, NoHitCheck
from sidecar.correct.pinned import pinned_answer
from sidecar.correct.propose import Proposers
from sidecar.correct.propose.lattice import Lattice
from sidecar.correct.rank import TREES, scored, trees
from sidecar.correct.rank.letters import spelling_log_probability
from sidecar.correct.reach import answer_within_reach
from sidecar.correct.rules import NO_RULES, Rules
from sidecar.correct.suggestion import MAX_QUERY_LENGTH, Matching, Policy, Suggestion
from sidecar.correct.suspects import Suspects
from sidecar.correct.visibility import Answer, Trigger, Visibility
from sidecar.kernels import compile_kernels
from sidecar.text.scripts import Script
from sidecar.text.tokens import Span, Token, tokenize

if TYPE_CHECKING:
    from sidecar.models.models import Models


class Corrector:
    """For any number of threads."""

    def __init__(self, corpus: Corpus, models: Models | None = None, *, hit_check: bool = True) -> None:
        self.corpus, self.models, self._proposers = corpus, models, Proposers(corpus)
        self._check = HitCheck if hit_check else NoHitCheck
        self.forest = trees.shipped()[1]
        """The ranker's trees. A site's tuning puts its own in their place."""
        self.suspects = Suspects(self)

    def warm_up(self) -> None:
        """Compile the kernels and load the word lists, so that no query waits for either."""
        compile_kernels()
        corpus, languages = self.corpus, self.corpus.languages
        for script in Script:
            languages.log_probability("a", script)
        languages.is_common("")
        spelling_log_probability("a", languages)
        scored({}, (TREES,), self.forest)
        corpus.warm_up()
        # Between them these reach the other kernels, whatever the index holds.
        for text in ("篮牙耳机 wirelesmouse", "移動届 きーぼーど プリンタ"):
            self.correct(text)

    def has_hits(self, text: str) -> bool:
        """Whether one document holds all the words: the corpus, standing in for the engine."""
        entries = self.entries(tokenize(text[:MAX_QUERY_LENGTH]))
        return all(map(self.corpus.holds, entries)) and self.corpus.evidence(entries).support > 0

    def correct(
        self,
        text: str,
        *,
        matching: Matching = Matching.ALL_WORDS,
        rules: Rules = NO_RULES,
        policy: Policy = Policy.BALANCED,
    ) -> list[Suggestion]:
        """At most three suggestions, best first. Each has hits in the corpus, unless it is pinned."""
        return [offer.suggestion for offer in self.answer(text, matching, rules, policy).offers]

    def rescue(
        self, text: str, *, rules: Rules = NO_RULES, policy: Policy = Policy.BALANCED
    ) -> list[Suggestion]:
        """What a search for all the words would be offered, with the corpus standing in for the engine."""
        found = self.correct(text, rules=rules, policy=policy)
        if found and self.has_hits(text):
            # A document can hold every character of 蓝牙机耳, and still not its words.
            return [each for each in found if each.reason in ("swap", "missing")]
        return [each for each in found if self.has_hits(each.text)]

    def answer(
        self,
        text: str,
        matching: Matching = Matching.ALL_WORDS,
        rules: Rules = NO_RULES,
        policy: Policy = Policy.BALANCED,
        visibility: Visibility | None = None,
    ) -> Answer:
        """As `correct`, with the premises."""
        if pinned := pinned_answer(self, text, matching, rules, policy, visibility):
            return pinned
        asked = Asked(self, text, matching, rules, policy)
        if visibility and visibility.trigger is not Trigger.ZERO_HITS:
            return answer_despite_hits(asked, visibility)
        if matching is not Matching.ANY_WORD:
            return answer_within_reach(asked, visibility) if visibility else asked.answer(None)
        whole = asked.answer(visibility)
        if whole.offers or len(words := between_spaces(text, asked.tokens)) < 2:
            return whole
        return asked.joined([asked.answer(visibility, word) for word in words], whole)

    def entries(self, tokens: list[Token]) -> list[int]:
        """Each token's number in the corpus, or that of a word with its stem."""
        return [arc.entry for arc in self._proposers.as_typed(tokens)]

    def least(self, policy: Policy) -> float:
        """The score that a first suggestion needs."""
        return self._check(in_a_row=False).threshold(policy)

    def correction(
        self,
        text: str,
        matching: Matching = Matching.ALL_WORDS,
        rules: Rules = NO_RULES,
        visibility: Visibility | None = None,
        part: list[Token] | None = None,
        only: Sequence[Span] | None = None,
    ) -> Correction:
        text = text if len(text) <= MAX_QUERY_LENGTH else ""
        tokens, languages = tokenize(text), self.corpus.languages
        listed = [(span, Protection.FIXED) for span in rules.whitelist.spans(tokens)]
        lattice = Lattice(text, part or tokens, [*protected_spans(text, rules.codes), *listed], languages)
        check = self._check(in_a_row=matching is Matching.PHRASE)
        return Correction(
            self.corpus, self._proposers, self.models, self.forest, lattice, check, rules, visibility, only
        )

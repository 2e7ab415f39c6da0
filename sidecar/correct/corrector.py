"""Correct a query that found nothing: guard, propose, rank, decide."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np

from sidecar.corpus.documents import SPACED, holding
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.candidate import Candidate, make_candidate
from sidecar.correct.consult import MOST_JUDGED, is_settled, judged
from sidecar.correct.decide import decide
from sidecar.correct.evidence import evidence_for
from sidecar.correct.features import Comparison, Features
from sidecar.correct.guard import identifier_spans
from sidecar.correct.lattice import Lattice, Path
from sidecar.correct.propose import Proposer
from sidecar.correct.rank import factors
from sidecar.correct.rules import NO_RULES, Rules
from sidecar.correct.suggestion import MAX_QUERY_LENGTH, Matching, Policy, Suggestion, Verdict
from sidecar.kernels import compile_kernels
from sidecar.text import general
from sidecar.text.tokens import Script, Token, tokenize

if TYPE_CHECKING:
    from sidecar.models.models import Models

LOW_RISK = 0.97
"""The score from which a suggestion made of common words may replace the query."""
_REAL_WORD = -14.0
_FORBIDDEN = "the pair is blocked, or it holds a never-suggest word"


class Corrector:
    """For any number of threads."""

    def __init__(self, snapshot: Snapshot, models: "Models | None" = None) -> None:
        self.snapshot, self.models = snapshot, models
        self._proposer = Proposer(snapshot)

    def warm_up(self) -> None:
        """Compile the kernels and load the word lists, so that no query waits for either."""
        compile_kernels()
        languages = self.snapshot.facts.languages
        for script in Script:
            general.token_log_probability("a", script, languages)
        for language in languages:
            general.word_list(language)
        # Between them these reach every kernel, whatever the index holds.
        held = self.snapshot.spellings.at(int(self.snapshot.documents.tokens[-1]))
        for text in (held, "篮牙耳机 wirelesmouse", "移動届 きーぼーど プリンタ"):
            tokens = tokenize(text)
            lattice = Lattice(text, tokens, [], languages)
            Comparison(self.snapshot, lattice, self._proposer.as_typed(tokens), Matching.ALL_WORDS)
            self.has_hits(text)
            self.correct(text, matching=Matching.ANY_WORD)

    def has_hits(self, text: str) -> bool:
        """Whether one document holds all the words: the snapshot, standing in for the engine."""
        entries = [arc.entry for arc in self._proposer.as_typed(tokenize(text[:MAX_QUERY_LENGTH]))]
        return (
            all(map(self.snapshot.holds, entries))
            and len(holding(self.snapshot.documents, np.array(entries, np.int32), 1)) > 0
        )

    def correct(
        self,
        text: str,
        *,
        matching: Matching = Matching.ALL_WORDS,
        rules: Rules = NO_RULES,
        policy: Policy = Policy.BALANCED,
    ) -> list[Suggestion]:
        """At most three suggestions, best first. Each has hits in the snapshot, unless it is pinned."""
        if pinned := rules.pinned(text, self.snapshot.facts.languages):
            return [] if rules.forbids(text, pinned.text) else [pinned]
        decisions = decide(text, self.candidates(text, matching, rules), policy, matching)
        return [
            Suggestion(each.text, score, each.reason, each.edits, each.words, self._is_low_risk(each, score))
            for each, _, score, _ in takewhile(lambda decision: not decision.objection, decisions)
        ]

    def rescue(
        self, text: str, *, rules: Rules = NO_RULES, policy: Policy = Policy.BALANCED
    ) -> list[Suggestion]:
        """What a search for all the words would be offered, with the snapshot standing in for the engine."""
        found = self.correct(text, rules=rules, policy=policy)
        if found and self.has_hits(text):
            # A document can hold every character of 蓝牙机耳, and still not its words.
            return [each for each in found if each.reason in ("swap", "missing")]
        return [each for each in found if self.has_hits(each.text)]

    def explain(
        self,
        text: str,
        *,
        matching: Matching = Matching.ALL_WORDS,
        rules: Rules = NO_RULES,
        policy: Policy = Policy.BALANCED,
    ) -> list[Verdict]:
        """Why each candidate won or lost in `correct`, and those that the lists ruled out."""
        verdicts = [
            Verdict(
                each.text, score, each.reason, not objection, objection or "it is sure enough", factors(f)
            )
            for each, f, score, objection in decide(
                text, self.candidates(text, matching, rules), policy, matching
            )
        ]
        if pinned := rules.pinned(text, self.snapshot.facts.languages):
            shown = not rules.forbids(text, pinned.text)
            verdicts = [
                Verdict(
                    pinned.text, pinned.score, pinned.reason, shown, "it is pinned" if shown else _FORBIDDEN
                ),
                *(
                    replace(each, shown=False, why="a pin comes first")
                    for each in verdicts
                    if each.text != pinned.text
                ),
            ]
        ranked = {each.text for each in verdicts}
        for each, features, score, _ in decide(text, self.candidates(text, matching), policy, matching):
            if each.text not in ranked:
                why = _FORBIDDEN if rules.forbids(text, each.text) else "it changes a whitelisted term"
                verdicts.append(Verdict(each.text, score, each.reason, False, why, factors(features)))
        return verdicts

    def candidates(
        self, text: str, matching: Matching = Matching.ALL_WORDS, rules: Rules = NO_RULES
    ) -> list[tuple[Candidate, Features]]:
        """All that the ranker gets to see."""
        tokens = tokenize(text) if len(text) <= MAX_QUERY_LENGTH else []
        if not tokens:
            return []
        typed = self._proposer.as_typed(tokens)
        if self._is_spelt_right(tokens, typed, matching):
            return []
        protected = [*identifier_spans(text, self._is_word), *rules.whitelist.spans(tokens)]
        lattice = Lattice(text, tokens, protected, self.snapshot.facts.languages)
        seen = {tuple([arc.entry for arc in typed])}
        comparison = cache(lambda: Comparison(self.snapshot, lattice, typed, matching))

        def measured(paths: Iterable[Path]) -> Iterator[tuple[Candidate, Features]]:
            for path in paths:
                if (entries := tuple([arc.entry for arc in path])) in seen:
                    continue
                seen.add(entries)
                candidate = make_candidate(self.snapshot, text, path, matching)
                if candidate and not rules.forbids(text, candidate.text):
                    yield candidate, comparison().features(candidate)

        # All paths come first, as proposing them counts the rivals that each is measured by.
        found = list(measured(list(self._proposer.paths(lattice, typed, matching))))
        if self.models is None or is_settled(found):
            return found
        texts = [proposal.text for proposal in self.models.propose(text)[:MOST_JUDGED]]
        found += measured(self._proposer.paths_to(lattice, typed, texts, matching))
        return judged(self.models, text, found)

    def _is_low_risk(self, candidate: Candidate, score: float) -> bool:
        languages = self.snapshot.facts.languages
        return score >= LOW_RISK and all(general.is_common(word, languages) for word in candidate.words)

    def _is_word(self, word: str) -> bool:
        word, languages = word.lower(), self.snapshot.facts.languages
        return (
            word in self.snapshot.token_ids
            or general.token_log_probability(word, Script.LATIN, languages) > _REAL_WORD
        )

    def _is_spelt_right(self, tokens: list[Token], typed: Path, matching: Matching) -> bool:
        """Whether a document has the text as typed, so that it was a filter that emptied the page."""
        if not all(self.snapshot.holds(arc.entry) for arc in typed):
            return False
        evidence = evidence_for(self.snapshot.documents, [arc.entry for arc in typed])
        return evidence.support > 0 and all(
            link <= SPACED
            for link, before, token in zip(evidence.links[1:], tokens, tokens[1:], strict=False)
            if matching is Matching.PHRASE
            or (before.end == token.start and Script.LATIN not in (before.script, token.script))
        )

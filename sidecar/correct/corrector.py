"""Correct a query that found nothing: guard, propose, rank, decide."""

import numpy as np

from sidecar.corpus.documents import GLUED, SPACED, holding
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.candidate import Candidate, make_candidate
from sidecar.correct.decide import decide
from sidecar.correct.evidence import evidence_for
from sidecar.correct.features import Comparison, Features
from sidecar.correct.guard import identifier_spans
from sidecar.correct.lattice import Lattice, Path
from sidecar.correct.propose import Proposer
from sidecar.correct.rank import logit
from sidecar.correct.rules import NO_RULES, Rules
from sidecar.correct.suggestion import MAX_QUERY_LENGTH, Matching, Suggestion
from sidecar.kernels import compile_kernels
from sidecar.text import general
from sidecar.text.tokens import Script, Token, tokenize

_REAL_WORD = -14.0


class Corrector:
    """Not for use from two threads at once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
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
            Comparison(self.snapshot, tokens, self._proposer.as_typed(tokens))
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
        self, text: str, *, matching: Matching = Matching.ALL_WORDS, rules: Rules = NO_RULES
    ) -> list[Suggestion]:
        """At most three suggestions, best first, each with hits in the snapshot."""
        if pinned := rules.pinned(text):
            return [] if rules.forbids(text, pinned.text) else [pinned]
        candidates = self.candidates(text, matching, rules)
        return decide([(logit(features), candidate) for candidate, features in candidates])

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
        found: list[Candidate] = []
        seen = {tuple(arc.entry for arc in typed)}
        for path in self._proposer.paths(Lattice(text, tokens, protected), typed, matching):
            if (entries := tuple(arc.entry for arc in path)) in seen:
                continue
            seen.add(entries)
            candidate = make_candidate(self.snapshot, text, path)
            if candidate is None or rules.forbids(text, candidate.text):
                continue
            if matching is Matching.PHRASE and candidate.evidence.edges < GLUED:
                continue
            found.append(candidate)
        if not found:
            return []
        comparison = Comparison(self.snapshot, tokens, typed)
        return [(candidate, comparison.features(candidate)) for candidate in found]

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

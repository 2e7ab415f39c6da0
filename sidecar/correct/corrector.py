"""Correct a query that found nothing: guard, propose, rank, decide."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np

from sidecar.corpus.documents import SPACED, holding
from sidecar.corpus.ngrams import UNKNOWN
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.candidate import Candidate, make_candidate
from sidecar.correct.consult import MOST_JUDGED, is_settled, judged
from sidecar.correct.decide import THRESHOLDS, decide
from sidecar.correct.evidence import evidence_for
from sidecar.correct.features import Comparison, Features
from sidecar.correct.guard import Span, identifier_spans
from sidecar.correct.lattice import Lattice, Path
from sidecar.correct.premises import TypedPhrases, premises_of
from sidecar.correct.propose import Proposer
from sidecar.correct.quantities import touches_quantity
from sidecar.correct.rank import factors
from sidecar.correct.rules import NO_RULES, Rules
from sidecar.correct.suggestion import MAX_QUERY_LENGTH, Matching, Policy, Suggestion, Verdict, apply_edits
from sidecar.correct.visibility import Answer, Offer, Premise, Visibility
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
            self.correct(text)
            self.answer(text, Matching.ANY_WORD, visibility=Visibility())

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
        return [offer.suggestion for offer in self.answer(text, matching, rules, policy).offers]

    def answer(
        self,
        text: str,
        matching: Matching = Matching.ALL_WORDS,
        rules: Rules = NO_RULES,
        policy: Policy = Policy.BALANCED,
        visibility: Visibility | None = None,
    ) -> Answer:
        """As `correct`, with the premises. With no `visibility`, the caller sees every document."""
        if pinned := rules.pinned(text, self.snapshot.facts.languages):
            premises = [Premise("", word) for word in pinned.words or [""]]
            barred = rules.forbids(text, pinned.text) or (visibility and any(map(visibility.hides, premises)))
            return Answer([] if barred else [Offer(pinned, premises)], [])
        tokens, protected = self._read(text, rules)

        def answer(part: list[Token]) -> Answer:
            return self._answer(
                Lattice(text, part, protected, self.snapshot.facts.languages),
                matching,
                rules,
                policy,
                visibility,
            )

        whole = answer(tokens) if tokens else Answer([], [])
        if whole.offers or matching is not Matching.ANY_WORD or len(words := _spaced(text, tokens)) < 2:
            return whole
        # No document need hold two of the words, so each is corrected by itself.
        each = [answer(word) for word in words]
        offers = _combined(text, [one.offers for one in each if one.offers], THRESHOLDS[policy])
        premises = [*whole.premises, *(p for one in each for p in one.premises)]
        premises += [p for one in each for offer in one.offers for p in offer.premises]
        return Answer([offer for offer in offers if not rules.forbids(text, offer.suggestion.text)], premises)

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
        """All that the ranker gets to see of the query as a whole."""
        tokens, protected = self._read(text, rules)
        lattice = Lattice(text, tokens, protected, self.snapshot.facts.languages)
        typed = self._proposer.as_typed(tokens)
        if not tokens or self._is_spelt_right(tokens, typed, matching):
            return []
        comparison = cache(lambda: Comparison(self.snapshot, lattice, typed, matching))
        return self._candidates(lattice, typed, matching, rules, Visibility(), comparison)

    def _read(self, text: str, rules: Rules) -> tuple[list[Token], list[Span]]:
        """The tokens, and the spans that must stay as typed."""
        if len(text) > MAX_QUERY_LENGTH:
            return [], []
        tokens = tokenize(text)
        return tokens, [*identifier_spans(text, self._is_word), *rules.whitelist.spans(tokens)]

    def _answer(
        self,
        lattice: Lattice,
        matching: Matching,
        rules: Rules,
        policy: Policy,
        visibility: Visibility | None,
    ) -> Answer:
        typed = self._proposer.as_typed(lattice.tokens)
        if visibility is None and self._is_spelt_right(lattice.tokens, typed, matching):
            return Answer([], [])
        phrases = TypedPhrases(self.snapshot, lattice, typed, visibility or Visibility())
        typed = [
            arc._replace(entry=UNKNOWN) if range(i, i + 1) in phrases.hidden else arc
            for i, arc in enumerate(typed)
        ]
        comparison = cache(lambda: Comparison(self.snapshot, lattice, typed, matching, phrases.hidden))
        found = self._candidates(lattice, typed, matching, rules, visibility or Visibility(), comparison)
        decisions = list(decide(lattice.text, found, policy, matching))
        offers = [
            Offer(
                Suggestion(
                    each.text,
                    score,
                    each.reason,
                    each.edits,
                    each.words,
                    self._is_low_risk(lattice, each, score),
                ),
                each.premises,
            )
            for each, _, score, _ in takewhile(lambda decision: not decision.objection, decisions)
        ]
        if visibility is None:
            return Answer(offers, [])
        return Answer(offers, list(premises_of(found, decisions, THRESHOLDS[policy], phrases, comparison)))

    def _candidates(
        self,
        lattice: Lattice,
        typed: Path,
        matching: Matching,
        rules: Rules,
        visibility: Visibility,
        comparison: Callable[[], Comparison],
    ) -> list[tuple[Candidate, Features]]:
        text, seen = lattice.text, {tuple([arc.entry for arc in typed])}

        def measured(paths: Iterable[Path]) -> Iterator[tuple[Candidate, Features]]:
            for path in paths:
                if (entries := tuple([arc.entry for arc in path])) in seen:
                    continue
                seen.add(entries)
                candidate = make_candidate(self.snapshot, text, path, matching, visibility)
                if candidate and not rules.forbids(text, candidate.text):
                    yield candidate, comparison().features(candidate)

        # All paths come first, as proposing them counts the rivals that each is measured by.
        found = list(measured(list(self._proposer.paths(lattice, typed, matching, len(visibility.failed)))))
        if self.models is None or is_settled(found) or not lattice.is_whole:
            return found
        texts = [proposal.text for proposal in self.models.propose(text)[:MOST_JUDGED]]
        found += measured(self._proposer.paths_to(lattice, typed, texts, matching))
        return judged(self.models, text, found)

    def _is_low_risk(self, lattice: Lattice, candidate: Candidate, score: float) -> bool:
        languages = self.snapshot.facts.languages
        return (
            score >= LOW_RISK
            and all(general.is_common(word, languages) for word in candidate.words)
            and all(lattice.is_free(edit.start, edit.end) for edit in candidate.edits)
            and not touches_quantity(lattice.text, candidate.text, languages)
        )

    def _is_word(self, word: str) -> bool:
        """By the general word lists alone, since the snapshot would tell of hidden documents."""
        return (
            general.token_log_probability(word.lower(), Script.LATIN, self.snapshot.facts.languages)
            > _REAL_WORD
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


def _spaced(text: str, tokens: list[Token]) -> list[list[Token]]:
    """The tokens of each stretch between spaces."""
    words: list[list[Token]] = []
    for token in tokens:
        if not words or any(map(str.isspace, text[words[-1][-1].end : token.start])):
            words.append([])
        words[-1].append(token)
    return words


def _combined(text: str, by_word: list[list[Offer]], least: float) -> list[Offer]:
    """One offer with the surest fixes of several words, for as long as all together are sure enough."""
    if len(by_word) < 2:
        return by_word[0] if by_word else []
    chosen, score = [], 1.0
    for offer in sorted([offers[0] for offers in by_word], key=lambda each: -each.suggestion.score):
        if score * offer.suggestion.score >= least:
            chosen.append(offer)
            score *= offer.suggestion.score
    fixes = [offer.suggestion for offer in chosen]
    edits = tuple(sorted([edit for fix in fixes for edit in fix.edits], key=lambda edit: edit.start))
    words = tuple(dict.fromkeys(word for fix in fixes for word in fix.words))
    low_risk = score >= LOW_RISK and all(fix.low_risk for fix in fixes)
    suggestion = Suggestion(apply_edits(text, edits), score, fixes[-1].reason, edits, words, low_risk)
    return [Offer(suggestion, [premise for offer in chosen for premise in offer.premises])]

"""Why a query that got no suggestion finds nothing: a likely cause, from the snapshot and word lists."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from sidecar.correct.corrector import Corrector
from sidecar.correct.explain import Verdict, verdicts_of
from sidecar.correct.guard import Protection, protected_spans
from sidecar.correct.rules import Rules
from sidecar.correct.suggestion import Codes, Policy
from sidecar.correct.visibility import Visibility
from sidecar.errors import UserError
from sidecar.languages import languages_of
from sidecar.quality.journal import searches
from sidecar.quality.store import DAY, JournalStore
from sidecar.text.tokens import Span, tokenize

MAX_QUERIES = 200
"""How many of the busiest queries are looked into."""
_POSSIBLE, _SURE = 0.1, 0.8
"""The scores from which a candidate points to a misspelling: for the whole query, and for a word alone."""
_NO_VOWEL = re.compile("[b-df-hj-np-tv-xz]{6,}")
_KINDS = {
    "misspelling": ("Misspelling", "Pin the right correction if the query is busy."),
    "wording": ("Other wording", "Add a synonym to the index. No speller can help."),
    "missing": ("Missing content", "Add the document or product. No speller can help."),
    "filtered": ("Filtered out", "The words match, so look at the search's filters and fields."),
    "unknown": ("Unknown", "Build a snapshot of the index."),
}


class Diagnosis(NamedTuple):
    cause: str
    evidence: str


class Remaining(msgspec.Struct):
    index: str
    text: str
    count: int
    evidence: str


class Cause(msgspec.Struct):
    name: str
    title: str
    advice: str
    searches: int
    queries: list[Remaining]


class Causes(msgspec.Struct):
    searches: int
    causes: list[Cause]


IndexQuery = tuple[str, str]
"""An index and a text."""


def unrescued(store: JournalStore, days: int, index: str) -> Counter[IndexQuery]:
    if days < 1:
        raise UserError("the causes cover 1 day or more")
    since = (time.time() // DAY + 1 - days) * DAY  # as the report counts days
    spellings: dict[IndexQuery, Counter[str]] = defaultdict(Counter)
    for each in searches(store, days, index):
        if each.typed and not each.offers and each.time >= since:
            # Width stays, as it may be why the search finds nothing.
            spellings[each.index, " ".join(each.typed.lower().split())][each.typed] += 1
    return Counter({(name, own.most_common(1)[0][0]): own.total() for (name, _), own in spellings.items()})


def busiest(queries: Counter[IndexQuery]) -> list[IndexQuery]:
    return [query for query, _ in queries.most_common(MAX_QUERIES)]


def grouped(queries: Counter[IndexQuery], diagnoses: dict[IndexQuery, Diagnosis]) -> Causes:
    causes = []
    for name, (title, advice) in _KINDS.items():
        found = [
            Remaining(*query, queries[query], evidence)
            for query, (cause, evidence) in diagnoses.items()
            if cause == name
        ]
        if found:
            causes.append(Cause(name, title, advice, sum(each.count for each in found), found))
    return Causes(queries.total(), sorted(causes, key=lambda cause: -cause.searches))


def verdicts(
    correctors: Sequence[Corrector],
    rules: Rules,
    policy: Policy,
    text: str,
    visibility: Visibility | None = None,
) -> list[Verdict]:
    """The candidates of all the correctors, with those that are shown first."""
    found = [
        each for corrector in correctors for each in verdicts_of(corrector, text, rules, policy, visibility)
    ]
    best: dict[str, Verdict] = {}
    for verdict in sorted(found, key=lambda each: (not each.shown, -each.score)):
        best.setdefault(verdict.text, verdict)
    return list(best.values())


def diagnose(correctors: Sequence[Corrector], rules: Rules, text: str) -> Diagnosis:
    def found(words: Iterable[str]) -> bool:
        return any(corrector.has_hits(" ".join(words)) for corrector in correctors)

    if not (tokens := tokenize(text)):
        return Diagnosis("missing", "it holds no word")
    offered = [each for corrector in correctors for each in corrector.rescue(text, rules=rules)]
    if offered:
        return Diagnosis("misspelling", f"“{offered[0].text}” is likely, but was not shown")
    if found([text]):
        return Diagnosis("filtered", "a document holds all these words")
    languages = languages_of(
        tuple(sorted({code for each in correctors for code in each.corpus.facts.languages}))
    )
    spans = [(tokens[word[0]].start, tokens[word[-1]].end) for word in languages.words(tokens)]
    words = [text[start:end] for start, end in spans]
    absent = [i for i, word in enumerate(words) if not found([word])]
    listed = list(rules.whitelist.spans(tokens))
    odd = [words[i] for i in absent if not (languages.is_common(words[i]) or _overlaps(spans[i], listed))]
    if evidence := _misspelt(correctors, rules, text, odd):
        return Diagnosis("misspelling", evidence)
    codes = [span for span, level in protected_spans(text) if level > Protection.MENDABLE]
    for i in absent:
        if _overlaps(spans[i], [*codes, *listed]):
            return Diagnosis("missing", f"no document has the name or code “{words[i]}”")
    if odd:
        return Diagnosis("missing", f"no document mentions “{odd[-1]}”, or a word that it may be a slip for")
    # The last word names the product. If the index has it, another word is probably a missing synonym.
    rest = [word for i, word in enumerate(words) if i not in absent]
    if absent and len(words) - 1 not in absent and found(rest):
        return Diagnosis("wording", f"“{' '.join(rest)}” has hits, but no document says “{words[absent[0]]}”")
    if absent:
        return Diagnosis("missing", f"no document mentions “{words[absent[-1]]}”")
    return Diagnosis("missing", "each word has hits, but no document holds them all")


def _misspelt(correctors: Sequence[Corrector], rules: Rules, text: str, odd: list[str]) -> str:
    """The evidence, if there is any. `odd` words are neither common nor in the index, as a brand is too."""

    def best(typed: str, codes: Codes, least: float) -> Verdict | None:
        found = [
            Verdict(each.candidate.text, each.score, "", not each.objection, "")
            for corrector in correctors
            for each in corrector.correction(typed, rules=replace(rules, codes=codes)).decisions(
                Policy.BALANCED
            )
        ]
        return max((each for each in found if each.score >= least), key=lambda e: e.score, default=None)

    near, as_code = (best(text, codes, _POSSIBLE) for codes in (rules.codes, Codes.SUGGEST))
    if as_code and as_code.shown and not (near and near.shown):
        return f"“{as_code.text}” is likely, and `--codes suggest` would show it"
    if near := near or as_code:
        return f"“{near.text}” is possible, but not sure enough"
    for word in odd:
        if word != text and (alone := best(word, Codes.SUGGEST, _SURE)):
            return f"“{word}” is likely “{alone.text}”, though no document has that with the other words"
        if _NO_VOWEL.fullmatch(word):
            return f"“{word}” is in no document, and is no word"
    return ""


def _overlaps(span: Span, others: Sequence[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)
